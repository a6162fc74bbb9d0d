// What `write_file` and `edit_file` share: the checks before a change, its diff, and the write.
import { sha256 } from "../base/bytes.ts";
import { attempt, Failed, failureOf } from "../base/errors.ts";
import { entryAt, replaceFile } from "../base/files.ts";
import { basename, dirname } from "../base/path.ts";
import { MASK } from "../base/secrets.ts";
import { countLineFeeds, lineNumber } from "../base/text.ts";
import { MASKED_VALUE } from "../policy/action.ts";
import { refusal } from "../policy/decide.ts";
import type { Source } from "../record/schema.ts";
import { privateFolder, resolvePath, workspacePath } from "../workspace/paths.ts";
import { narrowed, type Splice, splicedBytes, splicedText, unifiedDiff } from "../workspace/splice.ts";
import { hasForeignBytes, readTextFile, type TextFile, withLf } from "../workspace/text-file.ts";
import { type Edit, splicesFor } from "./find-old-text.ts";
import type { Caller, ToolContext, ToolResult } from "./tool.ts";

export interface Change {
  diff: string;
  /** Makes exactly this change. Undefined where the file is no longer as it was, so that nothing was done. */
  apply(): Promise<ToolResult | undefined>;
}

interface Target {
  path: string;
  file: string;
  /** Absent for a new file. */
  old?: TextFile;
  /** Somebody else has changed it since the member last saw it. */
  isStale?: boolean;
}

const MAX_ATTEMPTS = 100;

/**
 * Makes a change, and works it out anew if another member or process gets to the file first. With the diff that
 * the user has `approved`, it must still take out and put in the same lines.
 */
export async function applyChange(
  file: string,
  workOut: () => Promise<Change>,
  approved?: Change,
): Promise<ToolResult> {
  const linesOf = ({ diff }: Change): string | undefined => diff.match(/^[-+].*/gm)?.join("\n");
  for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
    const change = await workOut();
    if (approved && linesOf(change) !== linesOf(approved)) break;
    const result = await change.apply();
    if (result) return result;
  }
  throw changedSince(file, "this call was made");
}

export async function rewrite(path: string, content: string, context: ToolContext): Promise<Change> {
  const target = entryAt(path)
    ? await read(path, context)
    : { path, file: workspacePath(context.root, path) };
  const { file, old, isStale }: Target = target;
  if (isStale) throw changedSince(file, "you read it");
  const before = old?.text ?? "";
  const { unread } = knownOf(file, context.fileCalls);
  if (before && unread) throw notRead(file, unread);
  // A file with no line end has no style to keep.
  const insert = (before.includes("\n") ? withLf(content) : content).toWellFormed();
  if (insert.split("\n").some((line) => line.includes(MASK) && !before.includes(line))) throw maskRefused();
  const done = `${old ? "Wrote" : "Created"} ${file}.`;
  return change(target, [{ start: 0, end: before.length, insert }], done, context);
}

export async function replace(path: string, edit: Edit, context: ToolContext): Promise<Change> {
  const target = await read(path, context);
  const { file, old: { text } } = target;
  const splices = splicesIn(target, edit);
  if (edit.new_text.split(MASK).length > edit.old_text.split(MASK).length) throw maskRefused();
  if (edit.new_text === edit.old_text) {
    throw new Failed("INVALID_ARGUMENT", "new_text is the same as old_text, so nothing would change.");
  }
  const place = splices.length > 1
    ? `in ${splices.length} places`
    : `at line ${lineNumber(text, splices[0]!.start)}`;
  return change(target, splices, `Edited ${file} ${place}.`, context);
}

/** A miss in a file that somebody else has changed is most likely for that reason. */
function splicesIn({ file, old, isStale }: Required<Target>, edit: Edit): Splice[] {
  try {
    return splicesFor(edit, old.text, file);
  } catch (error) {
    throw isStale ? changedSince(file, "you read it") : error;
  }
}

async function read(path: string, { root, fileCalls }: ToolContext): Promise<Required<Target>> {
  const file = workspacePath(root, path);
  const old = readTextFile(path, file);
  const { hash } = knownOf(file, fileCalls);
  return { path, file, old, isStale: hash !== undefined && hash !== await sha256(old.bytes) };
}

function change(target: Target, wanted: Splice[], done: string, { root, signal }: ToolContext): Change {
  const { path, file, old = { bytes: new Uint8Array(), text: "" }, isStale } = target;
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
      // The member has not seen what the others wrote, so it may not replace the whole file.
      const part = isStale ? { lines: 0, of: countLineFeeds(after) + 1 } : undefined;
      const source = { file, part, hash: await sha256(bytes) };
      using _lock = await lockFolder(dirname(path), signal);
      signal.throwIfAborted();
      // A link put in since would lead somewhere that the policy has not judged.
      if (resolvePath(path, ".") !== path) throw changedSince(file, "this call was made");
      if (!isAsItWas(target)) return undefined;
      if (isSame) return { output: `${file} has this text already. Its line ends stay as they are.`, source };
      const isShared = (entryAt(path)?.nlink ?? 1) > 1;
      save(target, bytes, root);
      const remarks = [
        ...isStale ? ["[Other parts of it have changed since you read it.]"] : [],
        ...isShared ? ["[Its other hard links keep the old content.]"] : [],
      ];
      return { output: [done, ...remarks].join("\n"), diff, source };
    },
  };
}

const LOCK_TIMEOUT_MS = 10_000;
const LOCK_RETRY_MS = 2;

/**
 * Keeps other ivralo processes from writing in a folder. The lock is on the folder, since a write replaces the
 * file, and it ends with the process. One that cannot be had, as on Windows, is done without.
 */
async function lockFolder(path: string, signal: AbortSignal): Promise<Disposable | undefined> {
  const folder = attempt(() => Deno.openSync(path));
  const deadline = performance.now() + LOCK_TIMEOUT_MS;
  while (
    attempt(() => folder?.tryLockSync(true)) === false && performance.now() < deadline && !signal.aborted
  ) {
    await new Promise((wake) => setTimeout(wake, LOCK_RETRY_MS));
  }
  return folder;
}

function isAsItWas({ path, old }: Target): boolean {
  const now = entryAt(path);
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
  const { code, message } = refusal(MASKED_VALUE);
  return new Failed(code, message);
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
    if (name === "edit_file") pages = source.part || firstUnread(pages) ? [] : pages;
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

function save({ path, file }: Target, bytes: Uint8Array, root: string): void {
  try {
    // The workspace itself is never made anew: it may have been moved.
    Deno.statSync(root);
    makeFolder(dirname(path));
    if (!replaceOutOfSight(path, bytes, root)) replaceFile(path, [bytes]);
  } catch (error) {
    const { code, message } = failureOf(error);
    const cause = message.replace(/ \(os error.*/s, "");
    throw new Failed(
      code === "INTERNAL" ? "UNAVAILABLE" : code,
      `Cannot write ${file}: ${cause}. Nothing changed.`,
    );
  }
}

/** With the copy in the private folder, a kill leaves nothing in the workspace. False where that cannot be. */
function replaceOutOfSight(path: string, bytes: Uint8Array, root: string): boolean {
  return attempt(() => {
    const scratch = privateFolder(root);
    // A new file may take its group from the folder that it is made in.
    if (Deno.statSync(scratch).gid !== entryAt(dirname(path))?.gid) return false;
    replaceFile(path, [bytes], undefined, scratch);
    return true;
  }) ?? false;
}

function makeFolder(path: string): void {
  const entry = entryAt(path);
  if (entry?.isDirectory) return;
  if (entry) throw new Failed("INVALID_ARGUMENT", `${basename(path)} is a file, not a folder`);
  makeFolder(dirname(path));
  Deno.mkdirSync(path, { recursive: true });
}
