import { UsageError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { join } from "../../base/path.ts";
import { removeCheckpoints } from "../../checkpoints/store.ts";
import { noSuchSession } from "../../session/find-run.ts";
import { openHistory, readHistory } from "../../session/history.ts";
import type { Project } from "../../session/project.ts";
import { planPruning, prune as pruneRuns, type Pruning, type Selection } from "../../store/prune.ts";
import { localTime, plural, shortId, size } from "../../views/format.ts";
import { jsonText } from "../../views/json.ts";
import { table } from "../../views/terminal/lists.ts";
import { inert } from "../../views/terminal/text.ts";
import { dataFolder, privateFolder } from "../../workspace/paths.ts";
import type { CommonFlags } from "../command.ts";
import { openProject } from "../events.ts";
import { stdout } from "../output.ts";
import { EXPORTS_FOLDER } from "../write-out.ts";

type PruneFlags = CommonFlags & { olderThan?: number; yes?: boolean };

const MAX_SESSIONS_SHOWN = 20;

export async function prune(flags: PruneFlags): Promise<void> {
  const { olderThan, session, yes = false } = flags;
  if (olderThan === undefined && session === undefined) {
    throw new UsageError("Say what should go: --older-than 30d, -s NAME, or both.");
  }
  const project = openProject(flags);
  const selection = { session, startedBefore: olderThan === undefined ? undefined : Date.now() - olderThan };
  const planned = await plan(project, selection);
  const removed = yes && planned.going.length > 0 ? await remove(project, selection) : undefined;
  const { going, kept } = removed ?? planned;

  const exports = exportsOf(going, project.root);
  if (flags.json) {
    const runs = going.map(({ id, session }) => ({ id, session }));
    return stdout.line(
      jsonText({ removed: removed !== undefined, runs, kept, exports, freed_bytes: removed?.freed ?? 0 }),
    );
  }
  if (going.length > 0) showSessions(going);
  if (kept.running > 0) stdout.line(`Keeping ${plural(kept.running, "run")} still going on.`);
  if (kept.followed > 0) {
    stdout.line(
      `Keeping ${plural(kept.followed, "run")} that a kept run follows: its requests build on them.`,
    );
  }
  const runs = plural(going.length, "run");
  if (going.length === 0) stdout.line("There is nothing to remove.");
  else if (!removed) stdout.line(`${runs} would go. Nothing was changed: add --yes to go ahead.`);
  else stdout.line(`Removed ${runs}${removed.freed > 0 ? `, which freed ${size(removed.freed)}` : ""}.`);
  if (exports.length === 0) return;
  stdout.line("These exports hold some of those runs. They stay until you delete them:");
  for (const path of exports) stdout.line(`  ${inert(path)}`);
}

/** Every format names each of its runs by the start of its id. */
function exportsOf(runs: Pruning["going"], root: string): string[] {
  const folder = join(dataFolder(root), EXPORTS_FOLDER);
  if (runs.length === 0 || !entryAt(folder)?.isDirectory) return [];
  const ids = new Set(runs.map(({ id }) => shortId(id)));
  return [...Deno.readDirSync(folder)].filter(({ isFile }) => isFile).map(({ name }) => join(folder, name))
    .sort()
    .filter((path) => Deno.readTextFileSync(path).matchAll(/\b[0-9a-f]{8}/g).some(([id]) => ids.has(id)));
}

async function plan(project: Project, selection: Selection): Promise<Pruning> {
  const { session } = selection;
  await using history = await readHistory(project);
  if (session !== undefined && !(await history?.runs({ session, limit: 1 }))?.length) {
    throw noSuchSession(session);
  }
  return history ? await planPruning(history, selection) : { going: [], kept: { running: 0, followed: 0 } };
}

async function remove(project: Project, selection: Selection): Promise<Pruning & { freed: number }> {
  await using history = await openHistory(project);
  const before = await history.engine.size();
  // The search index holds words of the pruned runs, and is built again when it is needed.
  using _ = { [Symbol.dispose]: () => removeIndex(privateFolder(project.root)) };
  const pruning = await pruneRuns(history, selection);
  const freed = await removeCheckpoints(project.root, pruning.going.map(({ id }) => id));
  return { ...pruning, freed: freed + Math.max(0, before - await history.engine.size()) };
}

function removeIndex(folder: string): void {
  for (const { name, isDirectory } of entryAt(folder) ? Deno.readDirSync(folder) : []) {
    if (name.startsWith("index.db") && !isDirectory) Deno.removeSync(join(folder, name));
  }
}

function showSessions(going: Pruning["going"]): void {
  const sessions = [...Map.groupBy(going, ({ session }) => session)];
  const rows = sessions.slice(0, MAX_SESSIONS_SHOWN).map(([name, runs]) => [
    name,
    String(runs.length),
    localTime(runs.at(-1)!.started_at),
    localTime(runs[0]!.started_at),
  ]);
  stdout.line(table(["session", "runs", "from", "to"], rows, stdout.style));
  if (sessions.length > rows.length) {
    stdout.line(`and ${plural(sessions.length - rows.length, "more session")}`);
  }
}
