// Taking a run's changes back, or bringing them back after that. Only a path that is exactly as the run or the
// undo left it is touched, so all that gets overwritten has a saved copy.
import { attempt, failureOf, isPermitted } from "../base/errors.ts";
import { entryAt, replaceFile } from "../base/files.ts";
import { dirname, join } from "../base/path.ts";
import { foldersAbove, parse, type State, stateAt } from "./state.ts";
import type { Store, StoredRun, Transition } from "./store.ts";

/** From what is there now to what will be. */
export interface Restore extends Transition {
  seq: number;
}

export type KeptReason = "changed" | "changed-during" | "no-copy" | "made-unsaved" | "blocked" | "link";

export interface UndoPlan {
  run: StoredRun;
  /** In order of path, so a folder comes before what it holds. */
  restores: Restore[];
  kept: { path: string; reason: KeptReason }[];
}

const isSaved = (state: State): boolean => !["ignored", "unsaved"].includes(parse(state).kind);
const isFolder = (state: State): boolean => parse(state).kind === "folder";

export async function planUndo(store: Store, run: StoredRun): Promise<UndoPlan> {
  const restores = new Map<string, Restore>();
  const kept: UndoPlan["kept"] = [];
  for (const [path, own] of Map.groupBy(store.transitions(run.id), ({ path }) => path)) {
    // What came before the last was built on by somebody else.
    const { seq, before, after, undone } = own.at(-1)!;
    if (run.isUndone && !undone) continue;
    const [from, to] = run.isUndone ? [before, after] : [after, before];
    if (!isSaved(from) || !isSaved(to)) {
      const name = from === "ignored" || to === "ignored" ? `${path}/` : path;
      kept.push({ path: name, reason: isSaved(to) ? "made-unsaved" : "no-copy" });
      continue;
    }
    const now = await stateAt(store.root, path);
    // An undo that was cut short may have removed the one, and not yet written the other.
    const isAsLeft = now === from || now === "absent" && undone && !run.isUndone;
    if (now === to) continue;
    if (!isAsLeft) {
      if (!isFolder(from) || to !== "absent") kept.push({ path, reason: "changed" });
    } else if (parse(to).kind === "link" && !isPermitted({ name: "write" })) {
      kept.push({ path, reason: "link" });
    } else {
      restores.set(path, { seq, path, before: now, after: to, step: null });
      if (own.length > 1 && !run.isUndone) kept.push({ path, reason: "changed-during" });
    }
  }
  kept.push(...dropBlocked(store.root, restores).map((path) => ({ path, reason: "blocked" as const })));
  return { run, restores: [...restores.values()], kept };
}

/** Takes out the restores that something which stays is in the way of, and gives those worth naming. */
function dropBlocked(root: string, restores: Map<string, Restore>): string[] {
  const blocked: string[] = [];
  for (const { path, before, after } of [...restores.values()].reverse()) {
    if (!isFolder(before) || isFolder(after)) continue;
    const isEmptied = attempt(() =>
      [...Deno.readDirSync(join(root, path))].every(({ name }) =>
        restores.get(`${path}/${name}`)?.after === "absent"
      )
    );
    if (isEmptied) continue;
    restores.delete(path);
    if (after !== "absent") blocked.push(path);
  }
  // Nothing is written through a link, which could lead out of the workspace.
  const willBeFolder = (path: string): boolean =>
    restores.has(path) ? isFolder(restores.get(path)!.after) : entryAt(join(root, path))?.isDirectory ?? true;
  for (const { path, after } of restores.values()) {
    const isInside = !path.split("/").includes("..");
    if (isInside && (after === "absent" || foldersAbove(path).every(willBeFolder))) continue;
    restores.delete(path);
    blocked.push(path);
  }
  return blocked;
}

/** Gives what could not be done. Then the run keeps its state, so that the same command goes on with the rest. */
export async function applyUndo(store: Store, { run, restores }: UndoPlan): Promise<Map<string, string>> {
  store.transaction(() => {
    for (const { seq } of restores) store.execute("update changes set undone = 1 where seq = ?", seq);
  });
  const errors = new Map<string, string>();
  async function each(list: Restore[], work: (path: string, restore: Restore) => unknown): Promise<void> {
    for (const restore of list) {
      const { path } = restore;
      if ([...foldersAbove(path), path].some((place) => errors.has(place))) continue;
      await Promise.try(work, join(store.root, path), restore)
        .catch((error) => errors.set(path, failureOf(error).message));
    }
  }
  const innermostFirst = restores.toReversed();
  await each(restores.filter(({ before }) => isFolder(before)), (path) => setMode(path, 0o700));
  await each(innermostFirst.filter(mustMakeWay), (path) => Deno.removeSync(path));
  await each(restores, (path, { after }) => create(store, path, after));
  await each(innermostFirst, (path, { after }) => {
    const wanted = parse(after);
    if ("mode" in wanted) setMode(path, wanted.mode);
  });
  if (errors.size > 0) return errors;
  store.transaction(() => {
    if (run.isUndone) store.execute("update changes set undone = 0 where run = ?", run.id);
    store.execute(
      "update runs set undone = ?, undone_at = ? where id = ?",
      +!run.isUndone,
      Date.now(),
      run.id,
    );
  });
  return errors;
}

/** A file that may be written is replaced in one step, and a folder that stays only gets its mode. */
function mustMakeWay({ before, after }: Restore): boolean {
  const [old, { kind }] = [parse(before), parse(after)];
  if (old.kind === "file") return kind !== "file" || !(old.mode & 0o200);
  return old.kind === "link" || old.kind === "folder" && kind !== "folder";
}

async function create(store: Store, path: string, state: State): Promise<void> {
  const wanted = parse(state);
  if (wanted.kind === "absent") return;
  Deno.mkdirSync(wanted.kind === "folder" ? path : dirname(path), { recursive: true });
  if (wanted.kind === "link") Deno.symlinkSync(wanted.target, path);
  if (wanted.kind === "file") replaceFile(path, [await store.content(wanted.hash)], 0o600);
}

function setMode(path: string, mode: number): void {
  if (Deno.build.os !== "windows") Deno.chmodSync(path, mode);
}
