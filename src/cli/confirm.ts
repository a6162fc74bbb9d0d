import { stderr } from "./output.ts";

/** Whether somebody is there to answer a question. */
export function isAttended(): boolean {
  return Deno.stdin.isTerminal() && stderr.isTerminal;
}

/** Asks on standard error, and reads one line. Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  stderr.write(`${question} [y/N] `);
  const line = new Uint8Array(1024);
  const length = await Deno.stdin.read(line) ?? 0;
  return /^y(es)?$/i.test(new TextDecoder().decode(line.subarray(0, length)).trim());
}
