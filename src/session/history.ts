import { entryAt } from "../base/files.ts";
import { basename, join } from "../base/path.ts";
import type { Engine } from "../store/engine.ts";
import type { Health } from "../store/health.ts";
import { History } from "../store/history.ts";
import { HISTORY_FILE, SqliteEngine } from "../store/sqlite.ts";
import { explainSqliteError } from "../store/sqlite-file.ts";
import { dataFolder, makeDataFolder } from "../workspace/paths.ts";
import type { Project } from "./project.ts";

/** The history, made if there is none. */
export async function openHistory(project: Project): Promise<History> {
  return History.open(await sharedEngine(project) ?? new SqliteEngine(madeFolder(project.root)));
}

/** The history, if there is one, for reading. Nothing is created. */
export async function readHistory(project: Project): Promise<History | undefined> {
  const engine = await sharedEngine(project) ?? existingEngine(dataFolder(project.root));
  return engine && History.read(engine);
}

/** Undefined where there is no history yet. One that is damaged, newer or out of reach throws a `Failed`. */
export async function historyHealth(project: Project, limitMs: number): Promise<Health | undefined> {
  await using history = await readHistory(project);
  return history && await (await import("../store/health.ts")).checkHealth(history, limitMs);
}

async function sharedEngine(project: Project): Promise<Engine | undefined> {
  const database = await project.database();
  if (!database) return undefined;
  const { PostgresEngine } = await import("../store/postgres.ts");
  const { USER, USERNAME, LOGNAME } = project.environment;
  const login = USER || USERNAME || LOGNAME || (await import("node:os")).userInfo().username;
  return new PostgresEngine(database.url, database.project ?? basename(project.root), login);
}

function existingEngine(folder: string): Engine | undefined {
  return entryAt(join(folder, HISTORY_FILE)) && new SqliteEngine(folder);
}

function madeFolder(root: string): string {
  try {
    return makeDataFolder(root);
  } catch (error) {
    throw explainSqliteError(dataFolder(root), error);
  }
}
