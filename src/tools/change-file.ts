// What `write_file` and `edit_file` share: the checks before a change, its diff, and the write.
import { sha256 } from "../base/bytes.ts";
import { Failed, failureOf } from "../base/errors.ts";
import { entryAt, replaceFile } from "../base/files.ts";
import { basename, dirname } from "../base/path.ts";
import { MASK } from "../base/secrets.ts";
import { lineNumber } from "../base/text.ts";
import type { Source } from "../record/schema.ts";
import { resolvePath, workspacePath } from "../workspace/paths.ts";
import { narrowed, type Splice, splicedBytes, splicedText, unifiedDiff } from "../workspace/splice.ts";
import { hasForeignBytes, readTextFile, type TextFile, withLf } from "../workspace/text-file.ts";
import { type Edit, splicesFor } from "./find-old-text.ts";
import type { Caller, ToolContext, ToolResult } from "./tool.ts";

export interface Change {
  diff: string;
  /** Makes exactly this change, or none. */
  apply(): Promise<ToolResult>;
}

interface Target {
  path: string;
  file: string;
  /** Absent for a new file. */
  old?: TextFile;
}

export async function rewrite(path: string, content: string, context: ToolContext): Promise<Change> {
  const target = entryAt(path)
    ? await read(path, context)
    : { path, file: workspacePath(context.root, path) };
  const { file, old }: Target = target;
  const before = old?.text ?? "";
  const { unread } = knownOf(file, context.fileCalls);
  if (before && unread) throw notRead(file, unread);
  // A file with no line end has no style to keep.
  const insert = (before.includes("\n") ? withLf(content) : content).toWellFormed();
  if (insert.split("\n").some((line) => line.includes(MASK) && !before.includes(line))) throw maskRefused();
  return change(target, [{ start: 0, end: before.length, insert }], `${old ? "Wrote" : "Created"} ${file}.`);
}

export async function replace(path: string, edit: Edit, context: ToolContext): Promise<Change> {
  const target = await read(path, context);
  const { file, old: { text } } = target;
  const splices = splicesFor(edit, text, file);
  if (edit.new_text.split(MASK).length > edit.old_text.split(MASK).length) throw maskRefused();
  if (edit.new_text === edit.old_text) {
    throw new Failed("INVALID_ARGUMENT", "new_text is the same as old_text, so nothing would change.");
  }
  const place = splices.length > 1
    ? `in ${splices.length} places`
    : `at line ${lineNumber(text, splices[0]!.start)}`;
  return change(target, splices, `Edited ${file} ${place}.`);
}

async function read(path: string, { root, fileCalls }: ToolContext): Promise<Required<Target>> {
  const file = workspacePath(root, path);
  const old = readTextFile(path, file);
  const { hash } = knownOf(file, fileCalls);
  if (hash && hash !== await sha256(old.bytes)) throw changedSince(file, "you read it");
  return { path, file, old };
}

function change(target: Target, wanted: Splice[], done: string): Change {
  const { path, file, old = { bytes: new Uint8Array(), text: "" } } = target;
  const splices = wanted.map((splice) => narrowed(old.text, splice));
  if (splices.some(({ insert }) => /[\x80-\uffff]/.test(insert)) && hasForeignBytes(old)) {
    throw new Failed(
      "INVALID_ARGUMENT",
      `${file} is not UTF-8, so only ASCII can be written into it. ` +
        "Use edit_file on the text between the \ufffd marks, or convert the file first, as with iconv.",
    );
  }
  const after = splicedText(old.text, splices);
  const isSame = target.old !== undefined && after === old.text;
  const diff = isSame ? "" : unifiedDiff(file, old.text, withLf(after));
  return {
    diff,
    async apply() {
      const bytes = splicedBytes(old, splices);
      const source = { file, hash: await sha256(bytes) };
      // Nothing is awaited from this check to the write, so no other member comes between them.
      if (!isAsItWas(target)) throw changedSince(file, "this call was made");
      if (isSame) return { output: `${file} has this text already. Its line ends stay as they are.`, source };
      const isShared = (entryAt(path)?.nlink ?? 1) > 1;
      save(path, file, bytes);
      return {
        output: isShared ? `${done}\n[Its other hard links keep the old content.]` : done,
        diff,
        source,
      };
    },
  };
}

function isAsItWas({ path, old }: Target): boolean {
  const now = entryAt(path);
  // A link put in since would lead somewhere that the policy has not judged.
  if (resolvePath(path, ".") !== path) return false;
  if (!old || !now) return !old && !now;
  if (!now.isFile || now.size !== old.bytes.length) return false;
  return Deno.readFileSync(path).every((byte, i) => byte === old.bytes[i]);
}

function notRead(file: string, line: number): Failed {
  const advice = line > 1 ? `Read on with from_line ${line}` : "Read it";
  return new Failed(
    "CONFLICT",
    `${file} exists, and you have not read it all. ${advice}, then write it. To change a part, use edit_file.`,
  );
}

function changedSince(file: string, when: string): Failed {
  return new Failed("CONFLICT", `${file} has changed since ${when}. Read it again, then redo your change.`, {
    stale: true,
  });
}

function maskRefused(): Failed {
  return new Failed(
    "REFUSED_BY_POLICY",
    `rule masked-value: this would write ${MASK} in place of the real value. Use edit_file on the text around it.`,
  );
}

/** What a member knows of a file. */
interface Known {
  /** As the member last read or changed it. Absent where it has done neither. */
  hash?: string;
  /** The first line that it has not been shown. Absent where it knows them all. */
  unread?: number;
}

function knownOf(file: string, fileCalls: Caller["fileCalls"]): Known {
  let hash: string | undefined;
  let pages: Source[] = [];
  for (const { name, source } of fileCalls) {
    if (source?.file !== file) continue;
    // An edit shows nothing new, and moves the lines of the pages that were read.
    if (name === "edit_file") pages = firstUnread(pages) ? [] : pages;
    else if (source.hash === hash) pages.push(source);
    else pages = [source];
    hash = source.hash;
  }
  return { hash, unread: firstUnread(pages) };
}

function firstUnread(pages: Source[]): number | undefined {
  let next = 1;
  for (const { line = 1, part } of pages.toSorted((a, b) => (a.line ?? 1) - (b.line ?? 1))) {
    if (!part) return undefined;
    if (line <= next) next = Math.max(next, line + part.lines);
    if (next > part.of) return undefined;
  }
  return next;
}

function save(path: string, name: string, bytes: Uint8Array): void {
  try {
    makeFolder(dirname(path));
    replaceFile(path, [bytes]);
  } catch (error) {
    const { code, message } = failureOf(error);
    const cause = message.replace(/ \(os error.*/s, "");
    throw new Failed(
      code === "INTERNAL" ? "UNAVAILABLE" : code,
      `Cannot write ${name}: ${cause}. Nothing changed.`,
    );
  }
}

function makeFolder(path: string): void {
  const entry = entryAt(path);
  if (entry?.isDirectory) return;
  if (entry) throw new Failed("INVALID_ARGUMENT", `${basename(path)} is a file, not a folder`);
  makeFolder(dirname(path));
  Deno.mkdirSync(path, { recursive: true });
}
