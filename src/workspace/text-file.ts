import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { attempt, Failed, failureOf } from "../base/errors.ts";
import { basename, dirname } from "../base/path.ts";
import { fold } from "../base/text.ts";

const MAX_FILE_BYTES = 256 * 2 ** 20;

/** The start of a file says whether the rest is worth reading. */
const HEAD_BYTES = 32 * 1024;

/** Nearly every file fits, so a search of thousands asks for no memory to read them into. */
const buffer = new Uint8Array(2 ** 20);

export interface TextFile {
  bytes: Uint8Array<ArrayBuffer>;
  /** Without a BOM, and with LF for CRLF. */
  text: string;
}

/** `name` is the path as the model knows it. */
export function readTextFile(path: string, name: string): TextFile {
  const info = existing(path, name);
  if (info.isDirectory) throw new Failed("INVALID_ARGUMENT", `${name} is a folder. Use list_files.`);
  // Opening a pipe would wait for ever.
  if (!info.isFile) throw new Failed("INVALID_ARGUMENT", `${name} is a pipe, socket or device, not a file.`);
  const read = readUnlessBinary(path, name);
  if (read) return { bytes: read.bytes.slice(), text: withLf(read.text) };
  throw new Failed(
    "INVALID_ARGUMENT",
    `${name} is binary (${info.size} bytes), or UTF-16 without a byte order mark. Look at it with the shell.`,
  );
}

/** The text of what is known to be a regular file, with its line ends as they are. Undefined if it is binary. */
export function readText(path: string, name: string): string | undefined {
  return readUnlessBinary(path, name)?.text;
}

/** A file may be binary, closed to us, or gone by now. */
export function textIfAny(path: string, file: string): string {
  return attempt(() => readText(path, file)) ?? "";
}

/** The next call may overwrite the bytes. */
function readUnlessBinary(path: string, name: string): TextFile | undefined {
  using file = Deno.openSync(path);
  const head = decoded(filled(file, 0, HEAD_BYTES));
  if (head.text.includes("\0")) return undefined;
  if (head.bytes.length < HEAD_BYTES) return head;
  const bytes = filled(file, HEAD_BYTES, buffer.length);
  if (bytes.length < buffer.length) return decoded(bytes);
  if (file.statSync().size <= MAX_FILE_BYTES) return decoded(Deno.readFileSync(path));
  throw new Failed("RESOURCE_EXHAUSTED", `${name} is over 256 MiB. Use the shell to read a part of it.`);
}

/** Reads on into the buffer, and gives all that it then holds. */
function filled(file: Deno.FsFile, from: number, to: number): Uint8Array<ArrayBuffer> {
  for (let read; from < to && (read = file.readSync(buffer.subarray(from, to)));) from += read;
  return buffer.subarray(0, from);
}

function decoded(bytes: Uint8Array<ArrayBuffer>): TextFile {
  return { bytes, text: legacyHookDecode(bytes) };
}

/** What is at `path`. Where there is nothing, the failure names a neighbour that may have been meant. */
export function existing(path: string, name: string): Deno.FileInfo {
  try {
    return Deno.statSync(path);
  } catch (error) {
    if (failureOf(error).code !== "NOT_FOUND") throw error;
    const similar = similarName(path);
    const hint = similar ? `Did you mean ${similar}?` : "Use list_files to see what there is.";
    throw new Failed("NOT_FOUND", `There is no ${name}. ${hint}`);
  }
}

function similarName(path: string): string | undefined {
  const stem = (name: string): string => fold(name.trim()).replace(/(?<=.)\.\w+$/, "");
  const names = attempt(() => Array.from(Deno.readDirSync(dirname(path)), ({ name }) => name));
  return names?.sort().find((name) => stem(name) === stem(basename(path)));
}

/** Whether `text` has U+FFFD in place of bytes that are not UTF-8, as those of a Latin-1 file are not. */
export function hasForeignBytes({ bytes, text }: TextFile): boolean {
  if (!text.includes("\ufffd")) return false;
  const strict = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true });
  return attempt(() => strict.decode(bytes)) === undefined;
}

export function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
