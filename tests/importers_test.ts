// Other agents' logs as runs. The fixtures are from the real agents: see tests/real/agents_test.ts.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import * as fc from "fast-check";
import { AGENTS, findLogs, logAt, readRuns } from "../src/importers/logs.ts";
import { contextAt } from "../src/record/context.ts";
import { exportText, parseExport } from "../src/record/export-file.ts";
import { modelSteps, threadIn } from "../src/record/thread.ts";
import { installFixture } from "./support/agents/fixtures.ts";
import { ANSWERS, assertTellsTheSession, exportedRuns, LOGGED, PROMPTS } from "./support/agents/scenario.ts";
import { tempProject } from "./support/project.ts";
import { TOKENS } from "./support/tokens.ts";

const NAMES = Object.keys(LOGGED);
const OF_LINES = NAMES.filter((name) => name !== "opencode");

const runsAt = async (path, root = "/app") => await readRuns((await logAt(path))!, root);
const jsonl = (records) => records.map((record) => JSON.stringify(record)).join("\n");
const linesOf = (path) => Deno.readTextFileSync(path).trim().split("\n");
const callsOf = (run) => run.steps.filter(({ kind }) => kind === "tool");

/** The runs pass an export's validation, and each request's messages are as providers want them. */
function assertSound(runs) {
  if (runs.length > 0) parseExport([...exportText({ run: runs.at(-1), runs })].join(""), "the export");
  for (const run of runs) {
    const thread = threadIn({ run, runs });
    for (const step of modelSteps(run)) {
      const messages = contextAt(thread, step);
      assert.deepEqual(messages.slice(0, 2).map(({ role }) => role), ["system", "user"]);
      const asked = messages.flatMap(({ reply }) => reply?.calls.map(({ id }) => id) ?? []);
      assert.deepEqual(messages.flatMap(({ results }) => results?.map(({ call }) => call.id) ?? []), asked);
      assert.equal(new Set(asked).size, asked.length);
    }
  }
}

for (const name of NAMES) {
  Deno.test(`${name}: a log's path stands for its last turn, and its files are left as they are`, async () => {
    await using project = await tempProject();
    const { log, served } = installFixture(name, project);
    const state = () =>
      globSync(".*/**", { cwd: project.home }).map((
        path,
      ) => [path, Deno.statSync(join(project.home, path)).mtime]);
    const before = state();

    const runs = await exportedRuns(project, log);
    assertTellsTheSession(name, runs, served);
    assertSound(runs);
    const { stdout } = await project.ivralo(["trace", log]);
    assert.match(stdout, new RegExp(`from ${LOGGED[name].agent}[^]*${ANSWERS[2]}`));
    const request = await project.ivralo(["trace", log, "--request", "last"]);
    assert.match(request.stdout, /The limit was raised[^]*What-is-left/);
    assert.doesNotMatch(request.stdout, /timeout is too short/);
    for (
      const args of [["diff", log, "session.json"], ["export", log, "--out", "-"], ["why", "--run", log]]
    ) {
      assert.doesNotMatch((await project.ivralo(args)).stderr, /ivralo:/);
    }
    assert.deepEqual(state(), before);

    // The second turn's figure is traced to the command that printed it.
    await project.write("second.json", [...exportText({ run: runs[1], runs })].join(""));
    const { claims: [claim] } = await project.json(["why", "--run", "second.json"]);
    assert.deepEqual([claim.verdict, claim.sources[0].text.replace("Output: ", "")], [
      "found",
      "7 checks passed",
    ]);
  });
}

for (const name of OF_LINES) {
  Deno.test(`${name}: a log is read as far as it goes, wherever it ends`, async () => {
    await using project = await tempProject();
    const { log } = installFixture(name, project);
    const ids = (await runsAt(log)).map(({ id }) => id);
    const lines = linesOf(log);
    const outcomes = new Set();
    for (let n = lines.findIndex((line) => line.includes(`"${PROMPTS[0]}"`)) + 3; n < lines.length; n++) {
      await project.write(log, [...lines.slice(0, n), lines[n].slice(0, lines[n].length / 2)].join("\n"));
      const runs = await runsAt(log);
      assertSound(runs);
      assert.deepEqual(runs.map(({ id }) => id), ids.slice(0, runs.length));
      if (runs[0]) outcomes.add(runs[0].status === "ok" ? "answered" : "open");
      if (runs[0] && callsOf(runs[0]).some(({ endedAt }) => endedAt === null)) outcomes.add("no result");
    }
    assert.deepEqual([...outcomes].sort(), ["answered", "no result", "open"]);
  });

  Deno.test(`${name}: a BOM, CRLF, empty lines and unknown records change nothing`, async () => {
    await using project = await tempProject();
    const { log } = installFixture(name, project);
    const clean = await runsAt(log);
    await project.write(log, `\ufeff${linesOf(log).join('\r\n\r\n{"type":"from-the-future"}\r\n[1]\r\n')}`);
    assert.deepEqual(await runsAt(log), clean);
  });

  Deno.test(`${name}: whatever stands in a log's fields, its runs are valid`, async () => {
    await using project = await tempProject();
    const { log } = installFixture(name, project);
    const [lines, found] = [linesOf(log), (await logAt(log))!];
    const odd = fc.constantFrom(undefined, null, -1, 0.5, 1e300, "", "../x", true, [], [null], {}, {
      toString: 1,
    });
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(fc.integer({ min: 5, max: 200 }), odd), { minLength: 1, maxLength: 6 }),
        async (damages) => {
          let seen = 0;
          const damaged = (key, value) => {
            seen++;
            const damage = key && damages.find(([every]) => seen % every === 0);
            return damage ? damage[1] : value;
          };
          await project.write(log, jsonl(lines.map((line) => JSON.parse(line, damaged))));
          assertSound(await readRuns(found, project.root));
        },
      ),
      { seed: 14, numRuns: 60 },
    );
  });
}

Deno.test("a workspace's sessions are found newest first, with those of its subfolders and no others", async () => {
  await using project = await tempProject();
  const logs = NAMES.map((name) => installFixture(name, project).log);
  const byAge = logs.filter((path) => !path.endsWith(".db"));
  // opencode's database has the times of its sessions in it.
  byAge.forEach((path, i) => Deno.utimeSync(path, 1000 - i, 1000 - i));
  const found = async (root, home = project.home, environment = {}) =>
    (await findLogs(AGENTS, { root, home, environment })).map(({ path }) => path).toArray();

  const all = [logs.find((path) => path.endsWith(".db")), ...byAge];
  assert.deepEqual(await found(project.root), all);
  assert.deepEqual(await found(project.base), all);
  for (
    const other of [
      project.root.slice(0, -1),
      join(project.root, "src"),
      project.root.replace(/\/(\w+)$/, "-$1"),
    ]
  ) {
    assert.deepEqual(await found(other), []);
  }
  const moved = {
    CLAUDE_CONFIG_DIR: join(project.home, ".claude"),
    CODEX_HOME: join(project.home, ".codex"),
    PI_CODING_AGENT_DIR: join(project.home, ".pi/agent"),
    XDG_DATA_HOME: join(project.home, ".local/share"),
    GEMINI_CLI_HOME: project.home,
  };
  assert.deepEqual(await found(project.root, project.root, moved), all);
});

Deno.test("a file that is no log, and a log with no turn, get a clear message", async () => {
  await using project = await tempProject({
    "notes.txt": "Buy milk.\n",
    "other.jsonl": '{"type":"user","name":"Ada"}\n',
    "broken.db": "SQLite format 3\0 and no more",
    "broken.jsonl.zst": "not compressed",
    "new.jsonl": '{"type":"session","version":3,"id":"a","cwd":"/app"}\n',
  });
  const told = {
    "notes.txt": /notes\.txt is not a JSON export.* nor a session log of Claude Code, Codex/,
    "other.jsonl": /nor a session log/,
    "broken.db": /Cannot read .*broken\.db: the database is damaged/,
    "broken.jsonl.zst": /Cannot read broken\.jsonl\.zst/,
    "new.jsonl": /is a log of pi, but has no turn/,
    "missing.jsonl": /There is no file missing\.jsonl/,
  };
  for (const [file, message] of Object.entries(told)) {
    const { code, stderr } = await project.ivralo(["trace", file]);
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
});

Deno.test("known secrets and those of a known shape are masked in every view", async () => {
  await using project = await tempProject({ ".env": "DB_PASSWORD=correct-horse-4711\n" });
  const { log } = installFixture("claude", project);
  const [token] = Object.values(TOKENS);
  await project.write(
    log,
    (await project.read(log)).replace(/Nothing is left|too short/g, `correct-horse-4711 ${token}`),
  );
  for (const args of [["trace", log, "--full"], ["trace", log, "--json"], ["export", log, "--out", "-"]]) {
    const { stdout } = await project.ivralo(args);
    assert.match(stdout, /masked secret/);
    assert.ok(!stdout.includes("correct-horse") && !stdout.includes(token));
  }
});

/** Claude Code's records, each under the one before unless it says otherwise. */
function claudeLog(start: number, ...records) {
  return jsonl(records.map((record, i) => ({
    parentUuid: i > 0 ? `u${i - 1}` : null,
    uuid: `u${i}`,
    cwd: "/app/src",
    timestamp: new Date(start + i * 1000),
    ...record,
  })));
}
const user = (content, more = {}) => ({ type: "user", message: { content }, ...more });
const assistant = (id, block) => ({ type: "assistant", message: { id, model: "m", content: [block] } });
const saying = (text) => assistant(text, { type: "text", text });
const calling = (id, name, input) => assistant(id, { type: "tool_use", id, name, input });
const result = (id, content, more = {}) => user([{ type: "tool_result", tool_use_id: id, content, ...more }]);

async function runsOf(text: string, name = "log.jsonl") {
  await using project = await tempProject({ [name]: text });
  const runs = await runsAt(join(project.root, name));
  assertSound(runs);
  return runs;
}

Deno.test("Claude Code: only what the user asked begins a turn", async () => {
  const runs = await runsOf(claudeLog(
    1e12,
    user("<command-name>/clear</command-name>"),
    user("<local-command-stdout></local-command-stdout>"),
    user(
      "<command-message>fix</command-message><command-name>/fix</command-name><command-args>it</command-args>",
    ),
    user("Mend what the user names.", { isMeta: true }),
    calling("a", "Edit", { file_path: "../a.txt", old_string: "one", new_string: "two" }),
    result("a", "Done."),
    { type: "attachment", attachment: { type: "queued_command", prompt: "Be brief." } },
    saying("Started."),
    user("<task-notification>It ended.</task-notification>"),
    saying("Mended."),
    user([{ type: "text", text: "<ide_selection>x</ide_selection>" }, { type: "text", text: "Test it." }]),
    calling("b", "Bash", { command: "make" }),
    result("b", "The user doesn't want to proceed with this tool use.", { is_error: true }),
    user("[Request interrupted by user for tool use]"),
    user("Lint it instead.", { parentUuid: "u9" }),
    { ...saying("API Error: 401 bad key"), isApiErrorMessage: true, apiErrorStatus: 401 },
  ));
  assert.deepEqual(
    runs.map(({ prompt, answer, failure, follows }) => [prompt, answer ?? failure.code, follows]),
    [
      ["/fix it", "Mended.", null],
      ["Test it.", "CANCELLED", runs[0].id],
      ["Lint it instead.", "UNAUTHENTICATED", runs[0].id],
    ],
  );
  assert.deepEqual(runs[0].steps.flatMap((step) => step.note ?? step.text ?? step.diff ?? []), [
    "Mend what the user names.",
    "--- a.txt\n+++ a.txt\n@@\n-one\n+two\n",
    "Be brief.",
    "<task-notification>It ended.</task-notification>",
  ]);
  assert.equal(callsOf(runs[1])[0].failure.code, "REFUSED_BY_POLICY");
});

Deno.test("a turn with no end is running while its log is fresh, and interrupted later", async () => {
  const records = [user("Build it."), calling("a", "Bash", { command: "make" })];
  const [fresh] = await runsOf(claudeLog(Date.now() - 5000, ...records));
  const [old] = await runsOf(claudeLog(1e12, ...records));
  assert.deepEqual([fresh.status, fresh.steps[2].failure], ["running", null]);
  assert.deepEqual([old.status, old.steps[2].failure.code, old.id], ["interrupted", "INTERRUPTED", fresh.id]);
});

const item = (payload) => ({ type: "response_item", payload });
const event = (type, more = {}) => ({ type: "event_msg", payload: { type, ...more } });
const codexLog = (meta, ...records) =>
  jsonl([{ type: "session_meta", payload: { cwd: "/app", ...meta } }, ...records]
    .map((record, ordinal) => ({ timestamp: new Date(1e12 + ordinal), ordinal, ...record })));
const codexSays = (text) => item({ type: "message", role: "assistant", content: [{ text }] });

Deno.test("Codex: a command whose output a script did not print supports no claim", async () => {
  const ran = { type: "CommandExecution", id: "exec-1", command: ["bash", "-lc", "make"], exit_code: 0 };
  await using project = await tempProject({
    "log.jsonl": codexLog(
      { id: "a" },
      event("task_started", { turn_id: "b" }),
      event("user_message", { message: "Build it." }),
      item({ type: "custom_tool_call", call_id: "c", name: "exec", input: "await tools.exec_command(make)" }),
      event("item_completed", { item: { ...ran, aggregated_output: "built 417 files\n" } }),
      item({ type: "custom_tool_call_output", call_id: "c", output: "Script completed\nOutput:\n" }),
      event("user_message", { message: "Be brief." }),
      codexSays("It built 417 files."),
      event("task_complete"),
    ),
  });
  const [run, ...others] = await exportedRuns(project, "log.jsonl");
  const { action, output, shown } = callsOf(run)[1];
  assert.deepEqual([action.subject, output, shown, others], ["make", "built 417 files\n", "", []]);
  assert.equal((await project.json(["why", "--run", "log.jsonl"])).claims[0].verdict, "unsupported");
});

Deno.test("Codex: an older log has its tokens counted once, and its statuses and edits read from text", async () => {
  const tokens = (total_tokens) =>
    event("token_count", {
      info: {
        total_token_usage: { total_tokens },
        last_token_usage: { input_tokens: 90, output_tokens: 10 },
      },
    });
  const patch =
    "*** Begin Patch\n*** Update File: a.txt\n@@\n-one\n+two\n*** Add File: b.txt\n+new\n*** End Patch";
  const [run] = await runsOf(codexLog(
    { id: "a" },
    event("user_message", { message: "Mend it." }),
    item({
      type: "function_call",
      call_id: "c",
      name: "shell",
      arguments: '{"command":["bash","-lc","make"]}',
    }),
    item({ type: "custom_tool_call", call_id: "d", name: "apply_patch", input: patch }),
    tokens(100),
    item({
      type: "function_call_output",
      call_id: "c",
      output: '{"output":"no","metadata":{"exit_code":2}}',
    }),
    item({ type: "custom_tool_call_output", call_id: "d", output: "Success." }),
    tokens(100),
    codexSays("Mended."),
    tokens(200),
  ));
  assert.deepEqual(modelSteps(run).map(({ usage }) => usage.input), [90, 90]);
  assert.deepEqual(callsOf(run).map(({ action, exitCode, diff }) => [action.subject, exitCode ?? diff]), [
    ["make", 2],
    ["a.txt", "--- a.txt\n+++ a.txt\n@@\n-one\n+two\n"],
    ["b.txt", "--- b.txt\n+++ b.txt\n@@\n+new\n"],
  ]);
});

Deno.test("Codex: a fork goes on from its parent's file, which may be compressed", async () => {
  await using project = await tempProject();
  const { log } = installFixture("codex", project);
  const [first] = await runsAt(log);
  const records = linesOf(log).map((line) => JSON.parse(line));
  const end = records.find(({ payload }) => payload.type === "task_complete").ordinal + 1;
  await project.write(`${log}.zst`, zstdCompressSync(Deno.readFileSync(log)));
  Deno.removeSync(log);
  const fork = join(dirname(log), "../../../2099/01/01/rollout-2099-fork.jsonl");
  const history_base = { thread_id: records[0].payload.id, end_ordinal_exclusive: end };
  await project.write(
    fork,
    codexLog({ id: "fork", history_base }, event("user_message", { message: "Again." })),
  );
  const runs = await runsAt(fork);
  assert.deepEqual(runs.map(({ prompt, follows }) => [prompt, follows]), [[PROMPTS[0], null], [
    "Again.",
    first.id,
  ]]);
});

Deno.test("pi: a branch follows the turn that it left, and a message sent during a call steers", async () => {
  const record = (id, parentId, at, message) => ({
    type: "message",
    id,
    parentId,
    timestamp: new Date(at),
    message,
  });
  const runs = await runsOf(jsonl([
    { type: "session", version: 3, id: "s", cwd: "/app" },
    record("a", null, 10, { role: "user", content: "One." }),
    record("b", "a", 20, { role: "assistant", content: [{ type: "toolCall", id: "t", name: "ls" }] }),
    record("c", "b", 40, { role: "toolResult", toolCallId: "t", content: "a.txt" }),
    record("d", "c", 41, { role: "user", content: "Quickly.", timestamp: 30 }),
    record("e", "d", 50, { role: "assistant", content: "Done." }),
    record("f", "e", 60, { role: "user", content: "Two." }),
    record("g", "f", 70, { role: "assistant", stopReason: "aborted" }),
    record("h", "e", 80, { role: "user", content: "Three." }),
  ]));
  assert.deepEqual(runs.map(({ prompt, status, follows }) => [prompt, status, follows]), [
    ["One.", "ok", null],
    ["Two.", "cancelled", runs[0].id],
    ["Three.", "interrupted", runs[0].id],
  ]);
  assert.equal(runs[0].steps[3].text, "Quickly.");
});

Deno.test("Gemini CLI: an older log is one document, and a turn that was rewound is followed by none", async () => {
  const header = { sessionId: "s", projectHash: "0" };
  const turn = (
    id,
  ) => [{ id, type: "user", content: id }, { id: `${id}!`, type: "gemini", content: `${id}!` }];
  const document = JSON.stringify({ ...header, messages: turn("One") }, null, 2);
  assert.equal((await runsOf(document, "session.json"))[0].answer, "One!");
  const runs = await runsOf(
    jsonl([header, ...turn("One"), ...turn("Two"), { $rewindTo: "Two" }, ...turn("Three")]),
  );
  assert.deepEqual(runs.map(({ follows }) => follows), [null, runs[0].id, runs[0].id]);
});
