import assert from "node:assert/strict";
import * as fc from "fast-check";
import { sampleRun, writeRun } from "../../../scripts/bench/sample-run.ts";
import { INTERRUPTED } from "../../../src/record/recorder.ts";
import { summarise } from "../../../src/record/summary.ts";
import { checkHealth } from "../../../src/store/health.ts";
import { History } from "../../../src/store/history.ts";
import { ids, noise, type StoreTest } from "./suite.ts";

const AWKWARD = [
  "\0",
  "\ud800",
  "\udfff",
  "\ufeff",
  "§",
  "§0",
  "\x1f",
  "\\",
  '"',
  "'",
  "?",
  "$1",
  "\r\n",
  "😀",
];
const piece = fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: "binary", maxLength: 4 }));
/** On both sides of the length at which a text is stored apart. */
const text = fc.tuple(fc.array(piece, { maxLength: 6 }), fc.constantFrom(1, 1, 30, 300))
  .map(([pieces, times]) => pieces.join("").repeat(times));
const args = fc.dictionary(
  fc.oneof(text, fc.constant("__proto__")),
  fc.oneof(text, fc.array(text, { maxLength: 3 }), fc.jsonValue({ maxDepth: 3 })),
  { maxKeys: 4 },
).map((value) => JSON.parse(JSON.stringify(value)));

export function testKeeping(test: StoreTest) {
  test("any text comes back as it went in, from an open run and from an ended one", async ({ history }) => {
    const property = fc.asyncProperty(text, text, text, args, async (prompt, output, answer, args) => {
      const run = { ...await sampleRun({ prompt, output }), answer };
      Object.assign(run.steps[2], { args });
      const open = { ...run, status: "running" as const, endedAt: null, answer: null };
      const writer = history.writer();
      await writeRun(writer, open);
      const whileOpen = await history.run(run.id);
      await writer.end(run);
      assert.deepEqual(whileOpen, open);
      assert.deepEqual(await history.run(run.id), run);
      assert.deepEqual(await history.runs({ limit: 1 }), [summarise(run)]);
    });
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });

  test("large content is kept whole, and once for all the steps and runs that have it", async (store) => {
    const output = `\0${noise(4 * 2 ** 20)}\ud800`;
    const runs = [await store.add({ output }), await store.add({ output, session: "other" })];
    for (const run of runs) assert.deepEqual(await store.history.run(run.id), run);
    assert.equal(await store.count("ivralo_texts"), 1);
    assert.ok(await store.history.engine.size() < output.length);
  });

  test("a step may hold more long texts than fit in a statement", async ({ history }) => {
    const run = await sampleRun();
    Object.assign(run.steps[2], { args: Array.from({ length: 1100 }, (_, i) => `§${i}`) });
    await writeRun(history.writer(), run);
    assert.deepEqual(await history.run(run.id), run);
  });

  test("a run shows as running while it is held, and then as interrupted", async ({ history, begin }) => {
    const { run, die } = await begin();
    assert.deepEqual(await history.run(run.id), run);
    assert.deepEqual(await history.runs({ failed: true }), []);
    await die();
    const found = (await history.run(run.id))!;
    assert.equal(found.status, "interrupted");
    assert.deepEqual(found.steps.map(({ failure }) => failure), [
      { ...INTERRUPTED, from: 3 },
      null,
      INTERRUPTED,
    ]);
    const [{ status, totals }] = await history.runs({ failed: true });
    assert.deepEqual([status, totals.failures], ["interrupted", [["INTERRUPTED", 1]]]);
    assert.equal((await history.sessions(1))[0].cost.usd, 0.005);
  });

  test("32 writers at once lose nothing", async ({ history, connect }) => {
    const output = noise(1000);
    const runs = await Promise.all(Array.from({ length: 32 }, () => sampleRun({ output })));
    // Two SQLite connections in one thread would wait for each other for ever. Processes are tested apart.
    await Promise.all(runs.map(async (run) => {
      await using own = history.engine.kind === "sqlite" ? undefined : await History.open(connect());
      await writeRun((own ?? history).writer(), run);
    }));
    for (const run of runs) assert.deepEqual(await history.run(run.id), run);
    const [session] = await history.sessions(1);
    assert.deepEqual([session.runs, session.cost.usd.toFixed(2)], [32, "0.32"]);
  });

  test("a thread has the runs that a run follows, and no sibling", async ({ history, add }) => {
    const first = await add();
    await add({ follows: first.id });
    const second = await add({ follows: first.id });
    const run = await add({ follows: second.id });
    assert.deepEqual(await history.thread(run), { run, earlier: [first, second] });
  });

  test("a run cannot follow one that is gone, but a replay can", async ({ history, add }) => {
    const follows = "0".repeat(32);
    await assert.rejects(add({ follows }), { code: "CONFLICT" });
    const replay = await add({ follows }, { replayOf: "1".repeat(32) });
    assert.deepEqual(ids(await history.runs({})), [replay.id]);
    assert.deepEqual((await history.thread(replay)).earlier, []);
  });

  test("a newer format is refused, for reading and for writing", async ({ connect, execute, add, count }) => {
    await add();
    await execute("update ivralo_format set version = 3");
    for (const open of [History.read, History.open]) {
      await assert.rejects(open(connect()), /has format 3.*left untouched: upgrade ivralo/);
    }
    assert.deepEqual([(await execute("select version from ivralo_format"))[0].version], [3]);
    assert.equal(await count("ivralo_runs"), 1);
  });

  test("the health check passes a sound history, and finds a lost text", async ({ history, add, execute }) => {
    const run = await add({ output: noise(300) });
    const { format, runs, isFullyChecked, bytes } = await checkHealth(history, 60_000);
    assert.deepEqual([format, runs, isFullyChecked, bytes > 0], [2, 1, true, true]);
    assert.equal((await checkHealth(history, 0)).isFullyChecked, false);
    await execute("delete from ivralo_texts");
    await assert.rejects(checkHealth(history, 60_000), { code: "PARSE_ERROR", message: /damaged/ });
    await assert.rejects(history.run(run.id), { code: "PARSE_ERROR" });
  });

  test("no run is built on a damaged text", async ({ add, execute }) => {
    const output = noise(300);
    await add({ output });
    await execute("update ivralo_texts set body = substr(body, 1, length(body) - 4)");
    await assert.rejects(add({ output }), { code: "PARSE_ERROR" });
  });
}
