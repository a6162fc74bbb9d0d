import { failureOf, UsageError } from "../record/failure.ts";

/** The text of a file that need not be there. */
export async function readOptionalText(path: string, largestMib = Infinity): Promise<string | undefined> {
  let bytes: Uint8Array<ArrayBuffer>;
  try {
    // A Python virtual environment is often a folder named `.env`.
    const { isFile, size } = Deno.statSync(path);
    if (!isFile) return undefined;
    if (size > largestMib * 2 ** 20) throw new Error(`it is larger than ${largestMib} MiB.`);
    bytes = Deno.readFileSync(path);
  } catch (error) {
    const { code, message } = failureOf(error);
    if (code === "NOT_FOUND" || error instanceof Deno.errors.NotCapable) return undefined;
    throw new UsageError(`Cannot read ${path}: ${message}`);
  }
  const { legacyHookDecode } = await import("@exodus/bytes/encoding-lite.js");
  return legacyHookDecode(bytes);
}
