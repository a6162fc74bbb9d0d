import assert from "node:assert/strict";
import { sampleRun, writeRun } from "../../../scripts/bench/sample-run.ts";
import type { RunFilter } from "../../../src/store/history.ts";
import { ids, noise, type StoreTest } from "./suite.ts";

export function testListing(test: StoreTest) {
  test("runs are listed newest first, by session, failure and kind", async ({ history, add, begin }) => {
    const ok = await add();
    const failed = await add({}, { status: "failed" });
    const other = await add({ session: "it's ? $1 %" }, { status: "failed" });
    const replay = await add({}, { replayOf: ok.id });
    const cancelled = await add({}, { status: "cancelled" });
    const { run: running } = await begin();
    const expect = async (filter: RunFilter, ...runs: { id: string }[]) =>
      assert.deepEqual(ids(await history.runs(filter)), ids(runs));

    await expect({}, running, cancelled, replay, other, failed, ok);
    await expect({ limit: 2 }, running, cancelled);
    await expect({ session: other.session }, other);
    await expect({ session: "DEFAULT" });
    await expect({ failed: true, limit: 2 }, other, failed);
    await expect({ session: "default", withoutReplays: true }, running, cancelled, failed, ok);
  });

  test("a session has its first request, its count, its cost and its last use", async ({ history, add }) => {
    const prompt = noise(300);
    await add({ session: "çalışma", prompt, startedAt: 1000 });
    await add({ session: "side", prompt: "aside", startedAt: 2000 });
    const mixed = await sampleRun({ session: "çalışma", startedAt: 3000 });
    Object.assign(mixed.steps[1], { cost: null });
    Object.assign(mixed.steps[3], { cost: "local" });
    await writeRun(history.writer(), mixed);

    const cost = { usd: 0.01, unpriced: false, local: false };
    const mixedCost = { usd: 0.01, unpriced: true, local: true };
    assert.deepEqual(await history.sessions(5), [
      { name: "çalışma", firstRequest: prompt, runs: 2, cost: mixedCost, lastUsedAt: 3000 },
      { name: "side", firstRequest: "aside", runs: 1, cost, lastUsedAt: 2000 },
    ]);
    assert.equal((await history.sessions(1)).length, 1);
  });

  test("a step that is written again is paid for once", async ({ history, begin }) => {
    const { whole, writer } = await begin();
    for (const step of whole.steps) await writer.step(step);
    await writer.end(whole);
    assert.equal((await history.runs({}))[0].totals.cost.usd, 0.01);
  });

  test("an id is found by its start", async ({ history, add }) => {
    const all = ["aaaaaaa9f", "aaaaaaaa0", "aaaaaaaaf", "aaaaaaab0"].map((start) =>
      start.padEnd(32, start[8])
    );
    for (const id of all) await add({}, { id });
    assert.deepEqual(await history.idsStartingWith("aaaaaaaa"), all.slice(1, 3));
    assert.deepEqual(await history.idsStartingWith(all[3]), [all[3]]);
    assert.deepEqual(await history.idsStartingWith("bbbbbbbb"), []);
  });

  test("a reader can take up where it left off", async ({ history, add }) => {
    const runs = [await add(), await add(), await add()];
    const page = await history.runsAfter(0, 2);
    const rest = await history.runsAfter(page[1].seq, 2);
    assert.deepEqual([...page, ...rest].map(({ run }) => run), runs);
  });
}
