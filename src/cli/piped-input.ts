import { UsageError } from "../base/errors.ts";
import { Alarm } from "../base/time.ts";
import { stderr } from "./output.ts";

const NOTICE_AFTER_MS = 1000;
const TIMEOUT_MS = 5000;
const MAX_BYTES = 16 * 2 ** 20;

/** What was piped in. Unless `isExpected`, a pipe that stays silent is taken for one that was left open. */
export async function pipedInput(isExpected: boolean): Promise<string> {
  if (!isExpected && Deno.stdin.isTerminal()) return "";
  const notice = new Alarm(NOTICE_AFTER_MS, () => stderr.line("Waiting for piped input…"));
  const silence = Promise.withResolvers<"silent">();
  const timeout = isExpected ? undefined : new Alarm(TIMEOUT_MS, () => silence.resolve("silent"));
  const parts: Uint8Array<ArrayBuffer>[] = [];
  try {
    for (let total = 0;;) {
      const buffer = new Uint8Array(65_536);
      const read = await Promise.race([Deno.stdin.read(buffer), silence.promise]);
      if (read === null) break;
      if (read === "silent") {
        stderr.line(
          "No input came, so the task goes without. To wait for a slow pipe, add - after the task.",
        );
        break;
      }
      timeout?.stop();
      parts.push(buffer.slice(0, read));
      total += read;
      if (total > MAX_BYTES) {
        throw new UsageError("The piped input is over 16 MiB. Save it, and name the file in the task.");
      }
    }
  } finally {
    notice.stop();
    timeout?.stop();
  }
  if (parts.length === 0) return "";
  const { legacyHookDecode } = await import("@exodus/bytes/encoding-lite.js");
  return legacyHookDecode(await new Blob(parts).bytes());
}
