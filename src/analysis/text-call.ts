const WRAPPER = /^(?:<tool_calls?>|<\|?(?:python_tag|function_call)\|?>|\[TOOL_CALLS\]|```\w*)?\s*/;

/**
 * Whether a reply is a tool call that came as text, so that nothing ran. A reply that only quotes
 * one among its own words is not.
 */
export function isCallInText(text: string, toolNames: string[]): boolean {
  const reply = text.trim();
  const tagged = reply.match(/(?:^|\n)<(?:tool_call>|function=)[^`]*$/)?.[0];
  const call = tagged ?? reply.replace(WRAPPER, "");
  if (!tagged && !/^[[{][^]*[\]}]\s*(```)?$/.test(call)) return false;
  const name = call.match(/"(?:name|tool|function)"\s*:\s*"([\w-]+)"|<function=([\w-]+)/);
  return toolNames.includes(name?.[1] ?? name?.[2] ?? "");
}
