import { Failed } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { basename, join } from "../base/path.ts";
import type { Engine } from "../store/engine.ts";
import { checkHealth, type Health } from "../store/health.ts";
import { History } from "../store/history.ts";
import { HISTORY_FILE, SqliteEngine } from "../store/sqlite.ts";
import { explainSqliteError } from "../store/sqlite-file.ts";
import { findRepository, isTracked } from "../workspace/git.ts";
import { dataFolder, makePrivateFolder, privateFolder, workspaceKey } from "../workspace/paths.ts";
import type { Project } from "./project.ts";

/** The history, made if there is none. A run stops once its workspace or its history is no longer where it was. */
export async function openHistory(project: Project): Promise<History> {
  const { root } = project;
  const shared = await sharedEngine(project);
  if (shared) return History.open(shared, inPlace(root));
  const folder = madeFolder(root);
  const open = (folder: string, scope?: string): Promise<History> => {
    const engine = new SqliteEngine(folder, scope);
    return History.open(engine, inPlace(root, engine.place));
  };
  if (!oldFolder(project)) return open(folder, workspaceKey(root));

  using lock = Deno.openSync(join(folder, "move.lock"), { create: true, write: true });
  await lock.lock(true);
  await using opened = new AsyncDisposableStack();
  const history = opened.use(await open(folder, workspaceKey(root)));
  const old = oldFolder(project);
  if (old && !await (await import("../store/move.ts")).moveHistory(old, history)) return await open(old);
  opened.move();
  return history;
}

/** The history, if there is one, for reading. Nothing is created or moved. */
export async function readHistory(project: Project): Promise<History | undefined> {
  const shared = await sharedEngine(project);
  if (shared) return History.read(shared);
  const [old, folder] = [oldFolder(project), privateFolder(project.root)];
  const unmoved = old && await History.read(new SqliteEngine(old));
  return unmoved ||
    entryAt(join(folder, HISTORY_FILE)) && History.read(new SqliteEngine(folder, workspaceKey(project.root)));
}

/** `.ivralo/`, where a repository's history is still there. One that git tracks may be a stranger's. */
function oldFolder({ root, emit }: Project): string | undefined {
  const folder = dataFolder(root);
  const path = join(folder, HISTORY_FILE);
  const repository = entryAt(path) && findRepository(root);
  if (!repository) return undefined;
  if (!isTracked(repository, path, `${path}-wal`, `${path}-journal`)) return folder;
  emit({
    type: "warning",
    text: `${path} is not used, because git tracks it. If it is yours, \`git rm --cached\` it.`,
  });
}

/** Gives a check that throws once one of the paths is not the file or folder that it is now. */
function inPlace(...paths: string[]): () => void {
  const inodes = paths.map((path) => entryAt(path)?.ino);
  return () => {
    const gone = paths.find((path, i) => entryAt(path)?.ino !== inodes[i]);
    if (gone) throw new Failed("NOT_FOUND", `${gone} has been moved or deleted, so the run was stopped.`);
  };
}

/** Undefined where there is no history yet. One that is damaged, newer or out of reach throws a `Failed`. */
export async function historyHealth(project: Project, limitMs: number): Promise<Health | undefined> {
  await using history = await readHistory(project);
  return history && await checkHealth(history, limitMs);
}

async function sharedEngine(project: Project): Promise<Engine | undefined> {
  const database = await project.database();
  if (!database) return undefined;
  const { PostgresEngine } = await import("../store/postgres.ts");
  const { USER, USERNAME, LOGNAME } = project.environment;
  const login = USER || USERNAME || LOGNAME || (await import("node:os")).userInfo().username;
  return new PostgresEngine(database.url, database.project ?? basename(project.root), login);
}

function madeFolder(root: string): string {
  try {
    return makePrivateFolder(root);
  } catch (error) {
    throw explainSqliteError(privateFolder(root), error);
  }
}
