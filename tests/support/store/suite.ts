// What history promises on any database. tests/store_test.ts runs it on SQLite, and the real suite on PostgreSQL.
import { type Sample, sampleRun, writeRun } from "../../../scripts/bench/sample-run.ts";
import type { Run } from "../../../src/record/schema.ts";
import { type Engine, Sql } from "../../../src/store/engine.ts";
import { History } from "../../../src/store/history.ts";

/** Gives the way to connect to a new, empty database. */
export type NewDatabase = (cleanup: AsyncDisposableStack) => Promise<() => Engine>;

export type Store = Awaited<ReturnType<typeof newStore>>;
export type StoreTest = (name: string, check: (store: Store) => Promise<void>) => void;

export function storeTest(database: string, newDatabase: NewDatabase): StoreTest {
  return (name, check) =>
    Deno.test(`${database}: ${name}`, async () => {
      await using cleanup = new AsyncDisposableStack();
      await check(await newStore(cleanup, await newDatabase(cleanup)));
    });
}

export async function newStore(cleanup: AsyncDisposableStack, connect: () => Engine) {
  const open = async () => cleanup.use(await History.open(connect()));
  const history = await open();
  const { engine } = history;

  /** Leaves a run in its command. `die` does what the end of its process would. */
  async function begin(sample?: Sample) {
    const whole = await sampleRun(sample);
    const [lead, asked, call] = whole.steps;
    const steps = [{ ...lead, endedAt: null }, asked, { ...call, endedAt: null }];
    const run = { ...whole, status: "running", endedAt: null, answer: null, steps } as Run;
    const own = await open();
    const hold = own.engine.hold.bind(own.engine);
    const holds = cleanup.use(new AsyncDisposableStack());
    const die = () => holds.disposeAsync();
    own.engine.hold = async (...args) => (holds.defer(await hold(...args)), die);
    const writer = own.writer();
    await writeRun(writer, run);
    return { run, whole, writer, die };
  }

  return {
    connect,
    open,
    history,
    begin,
    add: async (sample?: Sample, changes: Partial<Run> = {}) =>
      writeRun(history.writer(), { ...await sampleRun(sample), ...changes }),
    execute: (statement: string) => engine.query<Record<string, unknown>>(new Sql(statement)),
    count: async (table: string) => (await engine.query(new Sql(`select 1 from ${table}`))).length,
  };
}

export const ids = (runs: { id: string }[]) => runs.map(({ id }) => id);

/** Text that does not compress. */
export function noise(length: number) {
  const parts = Array.from({ length: Math.ceil(length / 32) }, () => crypto.randomUUID().replaceAll("-", ""));
  return parts.join("").slice(0, length);
}
