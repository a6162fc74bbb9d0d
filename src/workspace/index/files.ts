// The workspace's part of the index: passages of its text files.
import type { DatabaseSync } from "node:sqlite";
import { attempt } from "../../base/errors.ts";
import { excerpt, linesOf } from "../../base/text.ts";
import { textIfAny } from "../text-file.ts";
import { type Scope, walk, type WalkedFile } from "../walk.ts";
import { entryRemover, inBatches, PLACE_BITS, withIndex } from "./database.ts";
import { marksIn, matchExpression, type Query, termMaker } from "./words.ts";

const MAX_FILE_BYTES = 2 ** 20;
/** A longer line is minified code or data. */
const MAX_LINE_LENGTH = 5000;
const MAX_SHOWN_WIDTH = 300;
const PASSAGE = { minLines: 8, maxLines: 24, maxCharacters: 1500 };
const MAX_FROM_ONE_FILE = 3;
/** A file written this lately may be written again without its times changing. */
const UNSETTLED_MS = 2000;
const NAME_WEIGHT = 2;

interface Passage {
  file: string;
  firstLine: number;
  lines: string[];
}

type FileRow = { id: number; file: string; stamp: string };

/** Brings the index up to date, and gives the passages that match best, the best first. */
export async function searchFiles(scope: Scope, query: Query, limit: number): Promise<Passage[]> {
  const present = new Map((await Array.fromAsync(walk(scope))).flat().map((each) => [each.file, each]));
  const ranked = await withIndex(scope.root, scope.yieldTurn, async (db) => {
    await refresh(db, present, scope);
    return db.prepare(`
      select file, entry & ${2 ** PLACE_BITS - 1} as place from (
        select rowid as entry, bm25(passages, ${NAME_WEIGHT}, 1) as score
        from passages where passages match ? order by score limit ?
      ) join files on id = entry >> ${PLACE_BITS} order by score, entry
    `).all(matchExpression(query, "OR"), limit * 10) as { file: string; place: number }[];
  });
  const byFile = Map.groupBy(ranked, ({ file }) => file);
  // So that one file cannot crowd out the rest, its further passages come last.
  const isExtra = (hit: typeof ranked[number]): number =>
    Number(byFile.get(hit.file)!.indexOf(hit) >= MAX_FROM_ONE_FILE);
  return ranked.toSorted((a, b) => isExtra(a) - isExtra(b)).slice(0, limit).flatMap(({ file, place }) => {
    const walked = present.get(file);
    const passage = walked && passagesOf(walked)[place];
    const shown = (line: string): string =>
      excerpt(line, marksIn(line, query).next().value?.start ?? 0, MAX_SHOWN_WIDTH);
    return passage ? [{ ...passage, lines: passage.lines.map(shown) }] : [];
  });
}

/** The text files that `searchFiles` leaves out for their size. */
export async function tooLargeFiles(scope: Scope): Promise<string[]> {
  const isTooLarge = ({ path }: WalkedFile): boolean =>
    attempt(() => Deno.statSync(path).size > MAX_FILE_BYTES && startsAsText(path)) ?? false;
  const folders = await Array.fromAsync(walk(scope), (files) => files.filter(isTooLarge));
  return folders.flat().map(({ file }) => file);
}

function startsAsText(path: string): boolean {
  using file = Deno.openSync(path);
  const head = new Uint8Array(1024);
  return !head.subarray(0, file.readSync(head) ?? 0).includes(0);
}

async function refresh(
  db: DatabaseSync,
  present: Map<string, WalkedFile>,
  { yieldTurn }: Scope,
): Promise<void> {
  const stamps = new Map<string, string>();
  for (const { file, path } of present.values()) {
    const stamp = stampOf(path);
    if (stamp !== undefined) stamps.set(file, stamp);
    await yieldTurn("looking for changed files");
  }
  const rows = db.prepare("select id, file, stamp from files").all() as FileRow[];
  const isCurrent = ({ file, stamp }: FileRow): boolean => stamp !== "" && stamps.get(file) === stamp;
  const stale = rows.filter((row) => !isCurrent(row));
  // What is left in `stamps` is yet to be indexed.
  for (const { file } of rows.filter(isCurrent)) stamps.delete(file);

  const removePassages = entryRemover(db, "passages");
  const removeFile = db.prepare("delete from files where id = ?");
  await inBatches(db, stale, ({ id }) => {
    removePassages(id);
    removeFile.run(id);
    return yieldTurn("removing changed files from the index");
  });

  const addFile = db.prepare("insert into files (file, stamp) values (?, ?)");
  const addPassage = db.prepare(
    `insert into passages (rowid, name, terms) values ((? << ${PLACE_BITS}) + ?, ?, ?)`,
  );
  const terms = termMaker(looksLikeKey);
  let done = 0;
  await inBatches(db, stamps, ([file, stamp]) => {
    const id = addFile.run(file, stamp).lastInsertRowid;
    const name = terms(file.split("/").slice(-2).join(" "));
    passagesOf(present.get(file)!).forEach(({ lines }, place) => {
      addPassage.run(
        id,
        place,
        name,
        terms(lines.filter((line) => line.length <= MAX_LINE_LENGTH).join("\n")),
      );
    });
    return yieldTurn(`indexing the workspace: ${++done} of ${stamps.size} files`);
  });
}

/** What changes when a file does. Empty where that cannot be relied on; undefined for a file to leave out. */
function stampOf(path: string): string | undefined {
  const info = attempt(() => Deno.statSync(path));
  if (!info || info.size > MAX_FILE_BYTES) return undefined;
  const { size, mtime, ctime, ino } = info;
  // A copy may set `mtime` back, and Deno gives `ctime` in whole seconds.
  const isUnsettled = [mtime, ctime].some((time) => Math.abs(Date.now() - Number(time)) < UNSETTLED_MS);
  return isUnsettled ? "" : `${size} ${Number(mtime)} ${Number(ctime)} ${ino}`;
}

/** Keys, tokens and hashes are no use as words, and a key should not outlive its file in the index. */
function looksLikeKey(word: string): boolean {
  return word.length >= 12 && /\d{6}|\d[a-z]+\d|^[a-z\d]{48}/i.test(word);
}

/** A file cut into passages, at an empty line where there is one. */
function passagesOf({ file, path }: WalkedFile): Passage[] {
  const passages: Passage[] = [];
  let [number, size] = [0, 0];
  let open: string[] | undefined;
  for (const line of linesOf(textIfAny(path, file))) {
    number++;
    const isEmpty = line.trim() === "";
    if (isEmpty && (!open || open.length >= PASSAGE.minLines)) {
      open = undefined;
      continue;
    }
    if (!open) {
      [open, size] = [[], 0];
      passages.push({ file, firstLine: number, lines: open });
    }
    size += line.length;
    if (open.push(line) === PASSAGE.maxLines || size >= PASSAGE.maxCharacters) open = undefined;
  }
  return passages;
}
