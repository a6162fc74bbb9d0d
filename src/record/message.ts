import type { Call, Reply } from "./schema.ts";

export interface CallResult {
  call: Call;
  text: string;
  failed: boolean;
}

/**
 * A conversation in no provider's format. A message is never changed once made, since its encoded
 * form is cached. `model` names who wrote the reply, or the calls that the results answer.
 */
export type Message = Readonly<
  | { role: "system"; text: string }
  | { role: "user"; text: string }
  | { role: "assistant"; model: string; reply: Reply }
  | { role: "tool"; model: string; results: CallResult[] }
>;
