// `--from` and `--flagged`: other agents' sessions of a workspace, found in a temporary home.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { installFixture } from "./support/agents/fixtures.ts";
import { ANSWERS, PROMPTS } from "./support/agents/scenario.ts";
import { says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { TOKENS } from "./support/tokens.ts";

const AGENTS = ["claude", "codex", "pi", "opencode", "gemini"];

interface Turn {
  /** On the first of January 2026. */
  hour: number;
  prompt: string;
  /** What `npm test` printed. With null, the log ends in that call. */
  output?: string | null;
  answer?: string;
}

/** Writes a session of Claude Code's, last changed half an hour after its last turn began. */
function claudeLog(project, sessionId: string, turns: Turn[], cwd = project.root) {
  const at = (hour: number, minute = 0) => new Date(Date.UTC(2026, 0, 1, hour, minute));
  let parentUuid: string | null = null;
  const lines = turns.flatMap(({ hour, prompt, output = "ok", answer = "Done." }) => {
    const call = { type: "tool_use", id: `call-${hour}`, name: "Bash", input: { command: "npm test" } };
    const isError = output?.startsWith("Exit code");
    const contents = [
      prompt,
      [call],
      [{ type: "tool_result", tool_use_id: call.id, content: output, is_error: isError }],
      [{ type: "text", text: answer }],
    ];
    return contents.slice(0, output === null ? 2 : 4).map((content, i) => {
      const [uuid, role] = [`${hour}-${i}`, i % 2 ? "assistant" : "user"];
      const reply = {
        id: uuid,
        model: "claude-sonnet-4-5",
        usage: { input_tokens: 1000, output_tokens: 100 },
      };
      const message = { role, content, ...i % 2 ? reply : {} };
      const record = { parentUuid, type: role, uuid, sessionId, cwd, timestamp: at(hour, i), message };
      parentUuid = uuid;
      return JSON.stringify(record);
    });
  });
  const path = join(project.home, ".claude/projects", cwd.replace(/[^a-z0-9]/gi, "-"), `${sessionId}.jsonl`);
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, lines.join("\n"));
  Deno.utimeSync(path, new Date(), at(turns.at(-1)!.hour, 30));
  return path;
}

const prompts = async (project, line: string) =>
  (await project.json(line.split(" "))).map(({ prompt }) => prompt);

for (const agent of AGENTS) {
  Deno.test(`--from ${agent}: every reading command shows its session, and an id needs no --from`, async () => {
    await using project = await tempProject();
    for (const each of AGENTS) installFixture(each, project);
    const from = (...args: string[]) => project.json([...args, "--from", agent]);

    const [session, ...others] = await from("sessions");
    assert.deepEqual([session.origin.agent, session.first_request, session.runs, others], [
      agent,
      PROMPTS[0],
      3,
      [],
    ]);
    const runs = await from("runs");
    assert.deepEqual(runs.map(({ answer }) => answer), ANSWERS.toReversed());
    assert.deepEqual(await from("runs", "-s", session.name.slice(0, 8)), runs);
    assert.equal((await from("trace")).id, runs[0].id);
    assert.equal((await from("why")).run, runs[0].id);

    const id = runs[1].id.slice(0, 8);
    assert.equal((await project.json(["trace", id, "--step", "1"])).answer, ANSWERS[1]);
    assert.equal((await project.json(["why", "7", "--run", id])).claims[0].verdict, "found");
    assert.deepEqual((await from("diff", id, "last")).runs, [runs[1], runs[0]]);
    for (const args of [["--from", agent], [session.name, "--from", agent], [id]]) {
      const { stdout } = await project.ivralo(["export", ...args, "--format", "json", "--out", "-"]);
      assert.deepEqual(JSON.parse(stdout).runs.map(({ prompt }) => prompt), PROMPTS);
    }
    assert.deepEqual((await from("search", "checks", "passed")).map(({ id }) => id), [runs[1].id]);
  });
}

Deno.test("--from all lists every agent by name, and neither it nor the logs are written to", async () => {
  await using project = await tempProject();
  const logs = AGENTS.flatMap((agent) => installFixture(agent, project).paths);
  const state = () =>
    logs.map((path) => [Deno.statSync(path).mtime, [...Deno.readDirSync(dirname(path))].length]);
  const before = state();
  for (const line of ["sessions", "runs", "search timeout"]) {
    const { stdout } = await project.ivralo([...line.split(" "), "--from", "all"]);
    for (const agent of AGENTS) assert.ok(stdout.includes(`  ${agent}  `), stdout);
  }
  assert.deepEqual(state(), before);
  assert.deepEqual(globSync("*", { cwd: join(project.root, ".ivralo") }).sort(), [
    "index.db",
    "index.db.lock",
  ]);
});

Deno.test("runs are listed newest first across sessions, a fork's copies once, and no other workspace's", async () => {
  await using project = await tempProject();
  const [one, two, three, four] = [1, 2, 3, 4].map((hour) => ({ hour, prompt: `turn ${hour}` }));
  claudeLog(project, "aa11", [one, four]);
  claudeLog(project, "aa22", [one, two]);
  claudeLog(project, "bb33", [{ ...three, output: null }]);
  claudeLog(project, "cc44", [{ hour: 5, prompt: "turn elsewhere" }], `${project.root}-2`);
  assert.deepEqual(await prompts(project, "runs --from claude --all"), [
    "turn 4",
    "turn 3",
    "turn 2",
    "turn 1",
  ]);
  assert.deepEqual(await prompts(project, "runs --from claude --all -n 2"), ["turn 4", "turn 3"]);
  assert.deepEqual(await prompts(project, "runs --from claude"), ["turn 4", "turn 1"]);
  assert.deepEqual(await prompts(project, "runs --from claude -s aa2"), ["turn 2", "turn 1"]);
  assert.deepEqual(await prompts(project, "runs --from all --failed"), ["turn 3"]);
  assert.equal((await project.json(["search", "turn", "--from", "claude"])).length, 4);
  assert.equal((await project.json(["search", "turn", "--from", "claude", "-s", "aa2"])).length, 2);

  const [session] = await project.json(["sessions", "--from", "claude", "-n", "1"]);
  assert.deepEqual([session.name, session.cost_usd], ["aa11", 4 * (1000 * 3 + 100 * 15) / 1e6]);
  for (const [name, message] of [["aa", /ids of 2 sessions/], ["cc44", /`ivralo sessions --from claude`/]]) {
    const { code, stderr } = await project.ivralo(["trace", "--from", "claude", "-s", name]);
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
});

Deno.test("a list reads no more logs than it needs, and a damaged one hides no other", async () => {
  await using project = await tempProject();
  const { log } = installFixture("opencode", project);
  Deno.writeFileSync(log, Deno.readFileSync(log).fill(0xff, 100));
  claudeLog(project, "a", [{ hour: 1, prompt: "first" }]);
  const { code, stdout, stderr } = await project.ivralo(["sessions", "--from", "all"]);
  assert.match(stderr, /Cannot read opencode's logs/);
  assert.match(stdout, /first/);
  assert.equal(code, 0);

  // Only reading this log shows that its turn is later than the file's time says.
  Deno.utimeSync(claudeLog(project, "b", [{ hour: 9, prompt: "unread" }]), 0, 1);
  assert.deepEqual(await prompts(project, "runs --from claude --all -n 1"), ["first"]);
  assert.deepEqual(await prompts(project, "runs --from claude --all -n 2"), ["unread", "first"]);
});

Deno.test("with no history, the message names the agents that have worked here", async () => {
  await using project = await tempProject();
  const said = async (line: string) => (await project.ivralo(line.split(" "))).stderr;
  assert.doesNotMatch(await said("trace"), /--from/);
  assert.match(await said("runs --from all"), /No log of .* has a session/);
  installFixture("pi", project);
  for (const line of ["trace", "why", "export", "runs", "sessions", "search word", "trace --from codex"]) {
    assert.match(await said(line), /pi has worked here: try `ivralo trace --from pi`/);
  }
  installFixture("gemini", project);
  assert.match(await said("trace"), /pi and Gemini CLI have worked here: try `ivralo trace --from all`/);
});

Deno.test("a run of ours can be compared with another agent's, and stays the last", async () => {
  await using project = await tempProject();
  await project.run([says("Ours.")]);
  claudeLog(project, "a", [{ hour: 1, prompt: "theirs" }]);
  const { id } = await project.json(["trace"]);
  const { runs } = await project.json(["diff", id, "last", "--from", "claude"]);
  assert.deepEqual(runs.map(({ answer }) => answer), ["Ours.", "Done."]);
  assert.deepEqual(await prompts(project, "runs --all"), ["the task"]);
  assert.equal((await project.json(["search", "theirs", "--from", "all"])).length, 1);
  assert.deepEqual(await project.json(["search", "theirs"]), []);
});

Deno.test("no view shows a log's secrets, and the index does not hold them", async () => {
  const [token, password] = [TOKENS.github, "zebracrossingpassword"];
  await using project = await tempProject({ ".env": `DB_PASSWORD=${password}\n` });
  const text = `leak ${token} ${password}`;
  claudeLog(project, "a", [1, 2].map((hour) => ({ hour, prompt: text, output: text, answer: text })));
  const lines = ["sessions", "runs", "trace", "trace --request last", "trace --out -", "why", "search leak"];
  for (const line of [...lines, "diff last last", "export --no-redact --format json --out -"]) {
    const json = /--out/.test(line) || /--request/.test(line) ? [] : ["--json"];
    const { stdout, stderr } = await project.ivralo([...line.split(" "), ...json, "--from", "claude"]);
    assert.match(stdout, /leak/, stderr);
    assert.ok(!stdout.includes(token) && !stdout.includes(password), line);
  }
  const index = await project.read(".ivralo/index.db");
  assert.deepEqual([index.includes("leak"), index.includes("ebracrossing")], [true, false]);
});

Deno.test("search follows logs that grow, change and go", async () => {
  await using project = await tempProject();
  const found = async (word: string) => (await project.json(["search", word, "--from", "claude"])).length;
  claudeLog(project, "other", [{ hour: 0, prompt: "quince" }]);
  claudeLog(project, "a", [{ hour: 1, prompt: "apple" }]);
  assert.deepEqual([await found("apple"), await found("pear")], [1, 0]);
  const log = claudeLog(project, "a", [{ hour: 1, prompt: "plum" }, { hour: 2, prompt: "pear" }]);
  assert.deepEqual([await found("apple"), await found("pear")], [0, 1]);
  Deno.removeSync(log);
  assert.deepEqual([await found("pear"), await found("quince")], [0, 1]);
});

Deno.test("--flagged audits all of another agent's sessions, and gives each claim", async () => {
  await using project = await tempProject();
  const failing = { output: "Exit code 1\n1 failed, 2 passed", answer: "All tests pass." };
  claudeLog(project, "a", [{ hour: 1, prompt: "false", ...failing }]);
  claudeLog(project, "b", [{
    hour: 2,
    prompt: "made up",
    answer: `The output says "the server refused ${TOKENS.github} at once".`,
  }]);
  claudeLog(project, "c", [{ hour: 3, prompt: "true", output: "3 passed", answer: "All tests pass." }]);
  assert.deepEqual(await prompts(project, "runs --from claude --flagged"), ["made up", "false"]);
  const [run] = await project.json(["runs", "--from", "all", "--flagged", "-s", "a"]);
  assert.deepEqual(run.unsupported, (await project.json(["why", "--run", run.id])).claims);

  const { stdout } = await project.ivralo(["runs", "--from", "all", "--flagged"]);
  assert.match(
    stdout,
    /made up\n.*server refused[^]* false\n {4}"All tests pass", but the last test run failed/,
  );
  assert.ok(!stdout.includes(TOKENS.github));
  const said = async (...args) =>
    (await project.ivralo(["runs", "--from", "all", "--flagged", ...args])).stderr;
  assert.match(await said("-n", "1"), /Older runs are flagged too/);
  assert.match(await said("-s", "c"), /No run of the session "c" has made an unsupported claim/);
});

Deno.test("--flagged lists our own runs, of the last session or of all", async () => {
  await using project = await tempProject();
  await project.run([says("The tests pass.")], ["-s", "old"]);
  await project.run([says("Hello.")], ["-s", "new"]);
  assert.deepEqual(await project.json(["runs", "--flagged"]), []);
  const runs = await project.json(["runs", "--flagged", "--all"]);
  assert.deepEqual(runs.map(({ session, unsupported }) => [session, unsupported.length]), [["old", 1]]);
});

Deno.test("what a log lacks is said plainly", async () => {
  await using project = await tempProject();
  claudeLog(project, "a", [{ hour: 1, prompt: "first", output: null }, { hour: 2, prompt: "second" }]);
  const { id } = await project.json(["trace", "--from", "claude"]);
  const { stdout } = await project.ivralo(["trace", id, "--request", "1"]);
  assert.match(stdout, /not recorded in claude's log/);
  assert.match((await project.ivralo(["trace", id, "--out", "-"])).stdout, /log, so its system prompt/);
  assert.match(stdout, /INTERRUPTED: The log/);
  assert.doesNotMatch(stdout, /ivralo was stopped/);
  for (
    const args of [["trace", id, "--request", "1", "--raw"], ["replay", id], ["replay", id, "--offline"]]
  ) {
    const { code, stderr } = await project.ivralo(args);
    assert.match(stderr, /not recorded in claude's log|A log lacks/);
    assert.equal(code, 2);
  }
});
