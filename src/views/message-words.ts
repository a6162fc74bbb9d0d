import { asText } from "./format.ts";

/** A message in any provider's format, as something to read. */
export interface MessageWords {
  role: string;
  text: string;
  bytes: number;
}

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;

export function messageWords(message: unknown): MessageWords {
  const fields = isFields(message) ? message : {};
  return {
    role: asText(fields.role ?? fields.type ?? "message"),
    text: partText(message),
    bytes: new TextEncoder().encode(JSON.stringify(message)).length,
  };
}

/** The formats nest their parts differently, but name them alike. */
export function partText(part: unknown): string {
  if (Array.isArray(part)) return part.map(partText).filter(Boolean).join("\n");
  if (!isFields(part)) return asText(part ?? "");
  const callArguments = part.arguments ?? part.input;
  if (part.name && callArguments !== undefined) return `calls ${asText(part.name)} ${asText(callArguments)}`;
  const reasoning = partText(part.thinking ?? part.reasoning_content ?? part.reasoning ?? part.summary);
  return partText([
    reasoning && `(reasoning) ${reasoning}`,
    part.text ?? part.content ?? part.output,
    part.tool_calls ?? part.function,
  ]);
}
