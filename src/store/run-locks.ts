// A run is going on while a file named for it is locked. The system drops the lock when its process
// dies, however it dies.
import { attempt } from "../record/failure.ts";
import { join } from "../record/path.ts";
import type { Release } from "./engine.ts";

const LOCK_NAME = /^[0-9a-f]{32}\.lock$/;

/** Call it with the database's write lock, or another's new file could be removed before it is locked. */
export function lockRun(folder: string, runId: string): Release {
  removeStaleLocks(folder);
  const path = join(folder, `${runId}.lock`);
  const lock = Deno.openSync(path, { createNew: true, write: true });
  lock.lockSync(true);
  return () => {
    lock.close();
    discard(path);
  };
}

export function isRunLocked(folder: string, runId: string): boolean {
  return isLocked(folder, `${runId}.lock`);
}

/** As for `lockRun`, call it with the write lock. */
export function removeStaleLocks(folder: string): void {
  for (const { name } of Deno.readDirSync(folder)) {
    if (LOCK_NAME.test(name) && !isLocked(folder, name)) discard(join(folder, name));
  }
}

function isLocked(folder: string, name: string): boolean {
  const path = join(folder, name);
  try {
    if (!LOCK_NAME.test(name) || !Deno.lstatSync(path).isFile) return false;
    using lock = Deno.openSync(path);
    return !lock.tryLockSync(false);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return false;
    throw error;
  }
}

/** Another process may be first. A file that is not locked does no harm in any case. */
function discard(path: string): void {
  attempt(() => Deno.removeSync(path));
}
