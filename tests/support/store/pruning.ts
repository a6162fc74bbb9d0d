import assert from "node:assert/strict";
import * as fc from "fast-check";
import type { Run } from "../../../src/record/schema.ts";
import { planPruning, prune } from "../../../src/store/prune.ts";
import { ids, noise, type StoreTest } from "./suite.ts";

export function testPruning(test: StoreTest) {
  test("whatever is pruned, the rest is whole and nothing else is left", async ({ history, add, count }) => {
    const outputs = Array.from({ length: 4 }, () => noise(300));
    const [session, time] = [fc.constantFrom("a", "b"), fc.integer({ min: 0, max: 5 })];
    const sample = fc.record({ session, startedAt: time, output: fc.constantFrom(...outputs) });
    const samples = fc.array(fc.tuple(sample, fc.option(fc.nat(), { freq: 2 })), { maxLength: 6 });
    const selection = fc.record({ session, startedBefore: time }, { requiredKeys: [] });

    const property = fc.asyncProperty(samples, selection, async (samples, selection) => {
      await prune(history, {});
      const runs: Run[] = [];
      for (const [sample, before] of samples) {
        runs.push(
          await add({ ...sample, follows: before !== null && runs[before % runs.length]?.id || null }),
        );
      }
      const stays = (run: Run): boolean =>
        run.session !== (selection.session ?? run.session) ||
        run.startedAt >= (selection.startedBefore ?? Infinity) ||
        runs.some((later) => later.follows === run.id && stays(later));
      const staying = runs.filter(stays);

      const planned = await planPruning(history, selection);
      assert.equal(await count("ivralo_runs"), runs.length);
      assert.deepEqual(await prune(history, selection), planned);
      assert.deepEqual((await history.runsAfter(0, 10)).map(({ run }) => run), staying);
      const used = new Set(samples.filter((_, i) => stays(runs[i])).map(([{ output }]) => output));
      assert.equal(await count("ivralo_texts"), used.size);
      assert.deepEqual(
        (await history.sessions(5)).map(({ name, runs, cost }) => [name, runs, Math.round(cost.usd * 100)]),
        [...Map.groupBy(staying.toReversed(), ({ session }) => session)]
          .map(([name, { length }]) => [name, length, length]),
      );
    });
    await fc.assert(property, { seed: 11, numRuns: 25 });
  });

  test("prune keeps a run that is going on, with what it builds on", async ({ history, add, begin }) => {
    const output = noise(300);
    const followed = await add();
    const old = await add({ output });
    const { whole, writer } = await begin({ follows: followed.id, output });
    // The step no longer shows the text, but its writer will not store it again.
    await writer.step({ ...whole.steps[2], output: "", shown: "" } as Run["steps"][number]);

    const { going, kept } = await prune(history, {});
    assert.deepEqual([ids(going), kept], [[old.id], { running: 1, followed: 1 }]);
    await writer.end(whole);
    assert.deepEqual(await history.run(whole.id), whole);
  });

  test("prune removes an interrupted run with its steps", async ({ history, begin, count }) => {
    await (await begin({ output: noise(300) })).die();
    await prune(history, {});
    for (const table of ["runs", "steps", "texts", "sessions"]) {
      assert.equal(await count(`ivralo_${table}`), 0);
    }
  });

  test("a run that is pruned while it is being read is gone, not damaged", async (store) => {
    const run = await store.add({ output: noise(300) });
    const reader = await store.open();
    const { query } = reader.engine;
    Object.assign(reader.engine, {
      async query(statement) {
        if (statement.text.includes("ivralo_texts")) await prune(store.history, {});
        return query(statement);
      },
    });
    assert.equal(await reader.run(run.id), undefined);
  });

  test("a pruned run's place in the order is not used again", async ({ history, add }) => {
    await add();
    const [{ seq }] = await history.runsAfter(0, 1);
    await prune(history, {});
    const next = await add();
    assert.deepEqual((await history.runsAfter(seq, 1)).map(({ run }) => run), [next]);
  });
}
