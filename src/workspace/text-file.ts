import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { Failed } from "../record/failure.ts";

const LARGEST_FILE_BYTES = 256 * 2 ** 20;

export interface TextFile {
  bytes: Uint8Array<ArrayBuffer>;
  text: string;
}

/** `name` is the path as the model knows it. */
export function readTextFile(path: string, name: string): TextFile {
  let info: Deno.FileInfo;
  try {
    info = Deno.statSync(path);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new Failed("NOT_FOUND", `There is no file ${name}. Use list_files to see what there is.`);
  }
  if (!info.isFile) {
    throw new Failed("INVALID_ARGUMENT", `${name} is not a file. Use list_files for a folder.`);
  }
  if (info.size > LARGEST_FILE_BYTES) {
    throw new Failed(
      "RESOURCE_EXHAUSTED",
      `${name} has ${info.size} bytes. Use the shell to read a part of it.`,
    );
  }
  const bytes = Deno.readFileSync(path);
  const text = legacyHookDecode(bytes);
  if (text.includes("\0")) throw new Failed("INVALID_ARGUMENT", `${name} is not a text file.`);
  return { bytes, text };
}

export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}
