import { join } from "node:path";
import { History } from "../../store/history.ts";
import { HISTORY_FILE, sqliteEngine } from "../../store/sqlite.ts";
import { dataFolder, entryAt, makeDataFolder } from "../../workspace/root.ts";
import type { Project } from "../project.ts";

/** The history, made if there is none. */
export function openHistory({ root }: Project): Promise<History> {
  return History.open(sqliteEngine(makeDataFolder(root)));
}

/** The history, if there is one. Nothing is created. */
export async function readHistory({ root }: Project): Promise<History | undefined> {
  const folder = dataFolder(root);
  return entryAt(join(folder, HISTORY_FILE)) && await History.open(sqliteEngine(folder));
}
