import assert from "node:assert/strict";
import { join } from "node:path";
import { fillHistory } from "../scripts/bench/fill-history.ts";
import { sampleRun, writeRun } from "../scripts/bench/sample-run.ts";
import { totalsOf } from "../src/record/summary.ts";
import { Sql } from "../src/store/engine.ts";
import { History } from "../src/store/history.ts";
import { SqliteEngine } from "../src/store/sqlite.ts";
import { renderRuns } from "../src/views/terminal/lists.ts";
import { style } from "../src/views/terminal/style.ts";
import { makeDataFolder } from "../src/workspace/paths.ts";
import { tempProject } from "./support/project.ts";

Deno.test("runs and sessions are tables, in which recorded text stays text", async () => {
  await using project = await tempProject();
  {
    await using history = await History.open(new SqliteEngine(makeDataFolder(project.root)));
    const add = async (digit: string, session: string, prompt: string, changes = {}) => {
      const run = await sampleRun({ session, prompt, startedAt: Date.UTC(2030, 0, Number(digit), 9, 5) });
      await writeRun(history.writer(), { ...run, id: digit.repeat(32), ...changes });
    };
    await add("1", "日本語", "Two\nlines \x1b[2J", { status: "failed" });
    await add("2", "default", "long ".repeat(50));
    await add("3", "default", "Again", { replayOf: "2".repeat(32) });
  }
  const print = (...args: string[]) => project.ivralo(args, { env: { TZ: "UTC" } });
  assert.deepEqual((await print("runs", "--all")).stdout.split("\n"), [
    "run       started           session  outcome  took  cost     members  request",
    "33333333  2030-01-03 09:05  default  ok       3.6s  $0.0100  lead     (replay of 22222222) Again",
    `22222222  2030-01-02 09:05  default  ok       3.6s  $0.0100  lead     ${"long ".repeat(9)}long…`,
    "11111111  2030-01-01 09:05  日本語   failed   3.6s  $0.0100  lead     Two lines \\x1b[2J",
    "",
  ]);
  assert.match((await print("sessions")).stdout, /\ndefault {2}2 {5}\$0\.0200 {2}2030-01-03 09:05 {2}long /);
  assert.deepEqual((await project.json(["sessions"]))[1], {
    name: "日本語",
    first_request: "Two\nlines \x1b[2J",
    runs: 1,
    cost_usd: 0.01,
    cost_incomplete: false,
    last_used_at: "2030-01-01T09:05:00.000Z",
  });

  const listed = async (...flags: string[]) =>
    (await project.json(["runs", ...flags])).map(({ id }) => id[0]);
  assert.deepEqual(await listed(), ["3", "2"]);
  assert.deepEqual(await listed("-s", "日本語"), ["1"]);
  assert.deepEqual(await listed("--failed"), []);
  assert.deepEqual(await listed("--failed", "--all"), ["1"]);
  assert.match(
    (await print("runs", "--failed")).stderr,
    /No run of the session "default" has failed\. .*--all/,
  );
});

Deno.test("lists stop at 20 runs and 50 sessions, unless -n says otherwise", async () => {
  await using project = await tempProject();
  await fillHistory(project.root, 1200);
  assert.equal((await project.json(["runs"])).length, 20);
  const all = await project.json(["runs", "--all", "-n", "5000"]);
  assert.equal(new Set(all.map(({ id }) => id)).size, 1200);
  const { stdout, stderr } = await project.ivralo(["sessions"]);
  assert.equal(stdout.trimEnd().split("\n").length, 51);
  assert.match(stderr, /older sessions: -n 500/);
  assert.equal((await project.json(["sessions", "-n", "500"])).length, 201);
});

Deno.test("wrong flags and an empty history get a message, and nothing is made", async () => {
  await using project = await tempProject();
  const cases: [string, number, RegExp][] = [
    ["sessions", 0, /no runs here yet/],
    ["runs -s nobody", 2, /no session "nobody"/],
    ["runs -n 0", 2, /whole number from 1/],
    ["runs --all -s default", 2, /either --all or -s/],
  ];
  for (const [line, status, message] of cases) {
    const { code, stdout, stderr } = await project.ivralo(line.split(" "));
    assert.match(stderr, message);
    assert.deepEqual([code, stdout], [status, ""]);
  }
  assert.deepEqual([await project.json(["runs"]), await project.json(["sessions"])], [[], []]);
  assert.equal(await project.exists(".ivralo"), false);
});

Deno.test("no everyday query reads or sorts a whole table", async () => {
  await using project = await tempProject();
  await fillHistory(project.root, 12);
  const engine = new SqliteEngine(join(project.root, ".ivralo"));
  await using history = await History.open(engine);
  const { query } = engine;
  const statements: Sql[] = [];
  Object.assign(engine, { query: (statement: Sql) => (statements.push(statement), query(statement)) });

  for (const session of [undefined, "default"]) {
    for (const failed of [false, true]) await history.runs({ session, failed, limit: 20 });
  }
  await history.sessions(50);
  const [id] = await history.idsStartingWith("");
  await history.thread(await writeRun(history.writer(), await sampleRun({ follows: id })));

  assert.ok(statements.length > 20);
  for (const { text, values } of statements) {
    const plan = await query<{ detail: string }>(new Sql(`explain query plan ${text}`, values));
    const lines = plan.map(({ detail }) => detail).join("\n");
    assert.doesNotMatch(lines, /SCAN ivralo_|AUTOMATIC/, text);
    // These two sort only what a limit or a chain has picked.
    if (!/recursive|as newest/.test(text)) assert.doesNotMatch(lines, /TEMP B-TREE/, text);
    if (text.includes("'failed'")) assert.match(lines, /ivralo_failures_by/, text);
  }
});

Deno.test("a list of runs fits a narrow terminal, whatever the team and the session", async () => {
  const run = await sampleRun({ session: "a long name ".repeat(5), prompt: "Fix the failing test" });
  const totals = { ...totalsOf(run), members: ["lead", "researcher", "coder", "reviewer"] };
  const rows = (withSession, width) =>
    renderRuns([{ ...run, totals }], withSession, style(false, width)).split("\n");
  assert.match(rows(false, 80)[1], /lead \+3 +Fix the failing test$/);
  for (const width of [40, 80, 100]) assert.ok(rows(true, width).every((row) => row.length <= width));
});
