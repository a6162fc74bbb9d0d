/** The marks with which models' own templates open a call. A server that knows the template takes them out. */
const CALL_MARK =
  /^[ \t]*(?:<(?:\w+:)?tool_calls?>|<function_calls?>|<function=|<invoke name=|<\|(?:python_tag|function_call|tool_call)\|>|\[TOOL_CALLS\])/m;
const NAME_KEY = /"(?:name|tool|tool_name|function)"\s*:\s*"([\w-]+)"/;
const ARGUMENTS_KEY = /"(?:arguments|parameters|args|input)"\s*:/;
const ANNOUNCES = /\b(?:I will|I'll|I need to|I am going to|let me|let's)\b/i;
const ILLUSTRATES = /\b(?:example|for instance|looks? like|would|could|format|show)\b/i;

/**
 * Whether a reply is a tool call that came as text, so that nothing ran. A reply that only quotes
 * one among its own words is not.
 */
export function isCallInText(text: string, toolNames: string[]): boolean {
  const reply = (text.split("</think>").at(-1) ?? "").trim();
  const parts = reply.split("```");
  if (parts.some((part, i) => i % 2 === 0 && CALL_MARK.test(part) && !ILLUSTRATES.test(opening(part)))) {
    return true;
  }
  const [words, last] = splitOffLastBlock(reply);
  const isMeant = words === "" || ANNOUNCES.test(words) && !ILLUSTRATES.test(words);
  return isMeant && isCall(last, toolNames);
}

function opening(part: string): string {
  return part.slice(0, part.search(CALL_MARK));
}

/** A reply's words, and the fenced block or the JSON with which it ends. */
function splitOffLastBlock(reply: string): [words: string, block: string] {
  const fence = reply.endsWith("```") ? reply.lastIndexOf("```", reply.length - 6) : -1;
  if (fence >= 0) return [reply.slice(0, fence), reply.slice(fence + 3, -3).replace(/^\w*\n/, "").trim()];
  const json = Math.max(0, reply.search(/^[[{]/m));
  return [reply.slice(0, json), reply.slice(json)];
}

function isCall(block: string, toolNames: string[]): boolean {
  if (block.search(CALL_MARK) === 0) return true;
  const isJson = /^[[{]/.test(block) && /[\]}]$/.test(block) && ARGUMENTS_KEY.test(block);
  const name = isJson ? block.match(NAME_KEY) : block.match(/^\[?([\w-]+)\([^]*\)\]?$/);
  return toolNames.includes(name?.[1] ?? "");
}
