// Killing runs, crowding them and damaging their file: a little in the ordinary suite, a lot in the real ones.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import type { Run } from "../../src/record/schema.ts";
import { History } from "../../src/store/history.ts";
import { SqliteEngine } from "../../src/store/sqlite.ts";
import { calls, type Received, says, scriptedModel } from "./model.ts";
import { finished, tempProject } from "./project.ts";

export type Project = Awaited<ReturnType<typeof tempProject>>;

const CALLS_PER_RUN = 3;
const KILLS_PER_WORKSPACE = 5;
export const RUN = ["run", "--no-sandbox", "--yes"];

/** Has each task run three commands, which print their own name and note it in the file `ran`. */
export function noteCommands({ body: { messages } }: Received) {
  const task = messages.findLastIndex(({ role }) => role === "user");
  const done = messages.slice(task).filter(({ role }) => role === "tool").length;
  const name = `${messages[task].content}.${done}`;
  return done < CALLS_PER_RUN
    ? calls("shell", { command: `echo ${name} >> ran; echo ${name}` })
    : says("done");
}

/** Each call is answered at once by its result, and no result stands alone. */
export function assertWellFormed({ body: { messages } }: Received) {
  let open: string[] = [];
  for (const { role, tool_calls = [], tool_call_id } of messages) {
    assert.equal(open.shift(), role === "tool" ? tool_call_id : undefined);
    if (role !== "tool") open = tool_calls.map(({ id }) => id);
  }
  assert.deepEqual(open, []);
}

/** Checks a copy, so that the next run meets the files as they were left. */
export async function inspectHistory(project: Project): Promise<Run[]> {
  if (!await project.exists(".ivralo/history.db")) return [];
  const copy = await Deno.makeTempDir({ dir: project.base });
  cpSync(join(project.root, ".ivralo"), copy, { recursive: true });
  await using history = await History.read(new SqliteEngine(copy));
  using database = new DatabaseSync(join(copy, "history.db"));
  assert.equal(database.prepare("pragma integrity_check").get()!.integrity_check, "ok");
  return (await history?.runsAfter(0, 1000) ?? []).map(({ run }) => run);
}

/** Every command that ran has a step, and every step that the model heard of is there as it ended. */
export async function assertNothingLost(project: Project, runs: Run[], requests: Received[]) {
  const steps = runs.flatMap(({ steps }) => steps);
  const tools = steps.filter((step) => step.kind === "tool");
  const ran = await project.exists("ran") ? (await project.read("ran")).match(/\S+/g) ?? [] : [];
  for (const name of ran) {
    assert.ok(
      tools.some(({ args }) => JSON.stringify(args).includes(`echo ${name} `)),
      `${name} has no step`,
    );
  }
  for (const { body } of requests) {
    const { role, content } = body.messages.at(-1);
    if (role !== "tool") continue;
    const isIt = ({ shown, endedAt }) => shown === content && endedAt;
    assert.ok(tools.some(isIt), `the result ${content} is missing`);
  }
  assert.ok(steps.filter(({ kind }) => kind === "model").length >= requests.length, "a request is missing");
}

/** Kills `count` runs at seeded moments, and says in what state each one was left. */
export async function killRuns(count: number): Promise<string[]> {
  // A moment is a share of the time that usually passes between one request and the next.
  const moment = fc.record({ after: fc.nat(CALLS_PER_RUN + 1), percent: fc.nat(100) });
  const moments = await fc.sample(fc.noBias(moment), { seed: 3, numRuns: count * 10 });
  const usualMs = new Map<number, number>();
  const states: string[] = [];

  while (states.length < count) {
    await using project = await tempProject();
    let onRequest = () => {};
    await using model = scriptedModel((request) => (onRequest(), noteCommands(request)));

    /** Whether the kill came before the end. */
    const run = async (task: string, kill?: { after: number; percent: number }) => {
      const child = project.spawn([...RUN, "-s", "work", task], { env: model.env });
      let [requests, since, timer] = [0, performance.now(), undefined as number | undefined];
      const arm = () => {
        if (requests !== kill?.after) return;
        timer = setTimeout(() => killUnlessEnded(child), (usualMs.get(requests) ?? 50) * kill.percent / 100);
      };
      const lap = () => {
        usualMs.set(requests++, performance.now() - since);
        since = performance.now();
      };
      arm();
      onRequest = () => (lap(), arm());
      const { signal, code } = await child.status;
      clearTimeout(timer);
      const { stderr } = await finished(child);
      if (!signal) assert.equal(code, 0, stderr);
      if (!signal) lap();
      return signal === "SIGKILL";
    };

    for (const goal = Math.min(count, states.length + KILLS_PER_WORKSPACE); states.length < goal;) {
      const task = `task${moments.length}`;
      if (!await run(task, moments.pop()!)) continue;
      const runs = await inspectHistory(project);
      await assertNothingLost(project, runs, model.requests);
      states.push(stateOf(runs.find(({ prompt }) => prompt === task)));
    }
    await run("last");
    model.requests.forEach(assertWellFormed);
    const listed = (await project.json(["runs", "-n", "1000"])).toReversed();
    assert.ok(listed.every(({ status }) => status === "ok" || status === "interrupted"));
    const tasks = model.requests.at(-1)!.body.messages.filter(({ role }) => role === "user");
    assert.deepEqual(tasks.map(({ content }) => content), listed.map(({ prompt }) => prompt));
  }
  return states;
}

function killUnlessEnded(child: Deno.ChildProcess) {
  try {
    child.kill("SIGKILL");
  } catch {
    // Its status will say that it was not killed.
  }
}

function stateOf(run: Run | undefined) {
  if (!run) return "not begun";
  if (run.status === "ok") return "ended";
  return `in a ${run.steps.findLast(({ endedAt }) => endedAt === null)?.kind ?? "member"} step`;
}

/** Starts `count` first runs together. Each waits at its first request for all the others. */
export async function startTogether(count: number, env = {}) {
  await using project = await tempProject();
  const allHere = Promise.withResolvers<void>();
  await using model = scriptedModel(async (request) => {
    if (model.requests.length >= count) allHere.resolve();
    await allHere.promise;
    return noteCommands(request);
  });
  const tasks = Array.from({ length: count }, (_, i) => `task${i}`);
  const results = await Promise.all(
    tasks.map((task) =>
      project.ivralo([...RUN, task], { env: { ...model.env, ...env } }).finally(allHere.resolve)
    ),
  );
  for (const { code, stderr } of results) assert.equal(code, 0, stderr);

  const { runs } = JSON.parse(
    (await project.ivralo(["export", "--format", "json", "--out", "-"], { env })).stdout,
  );
  assert.deepEqual(runs.map(({ prompt }) => prompt).sort(), tasks.sort());
  for (const { status, steps } of runs) {
    assert.deepEqual([status, steps.length], ["ok", 2 * CALLS_PER_RUN + 2]);
  }
  await assertNothingLost(project, runs, model.requests);
  assert.equal((await project.json(["sessions"], { env }))[0].runs, count);
}
