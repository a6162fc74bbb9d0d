import { stderr } from "./output.ts";
import { nextInput } from "./terminal/input.ts";

/** Shows a prompt and reads a line. Null where none came. */
export type AskLine = (prompt: string, signal?: AbortSignal) => Promise<string | null>;

/** Whether somebody is there to answer a question. */
export function isAttended(): boolean {
  return Deno.stdin.isTerminal() && stderr.isTerminal;
}

/** Leaves the editing of the line to the terminal. */
export const askLine: AskLine = async (prompt, signal) => {
  stderr.write(prompt);
  const line = await nextInput(signal);
  if (line === null) stderr.line("");
  return line;
};

/** Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await askLine(`${question} [y/N] `))?.trim() ?? "");
}
