// Five other agents work against a scripted model, and ivralo reads their logs.
// With WRITE_FIXTURES=1, those logs replace the ones under fixtures/agents.
import assert from "node:assert/strict";
import { join } from "node:path";
import { findLogs } from "../../src/importers/logs.ts";
import { saveFixture } from "../support/agents/fixtures.ts";
import { agentModel } from "../support/agents/model.ts";
import { PROGRAMS } from "../support/agents/programs.ts";
import { ANSWERS, FILES, LOGGED, PROMPTS, REPORT, SUMMARY, TASK } from "../support/agents/scenario.ts";
import { assertTellsTheSession, exportedRuns, type Served } from "../support/agents/scenario.ts";
import { finished, IVRALO, tempProject } from "../support/project.ts";

assert.deepEqual([...new Set(Deno.networkInterfaces().map(({ name }) => name))], ["lo"], "needs a namespace");

const LONG_COMMAND = "seq 1 30000";
const RATE_LIMIT = { error: { code: 429, type: "rate_limit_error", message: "Slow down." } };

/** Answers an agent's requests. `served` and `requests` fill as it goes. */
function scenario(program, root: string) {
  const file = join(root, "app.toml");
  const lead = [
    Response.json(RATE_LIMIT, { status: 429, headers: { "retry-after": "1" } }),
    { text: "I will look.", calls: [program.read(file), program.shell("sh check.sh")] },
    { calls: [program.edit(file, "timeout = 30", "timeout = 45")] },
    ...(program.delegate?.(TASK) ?? []).map((call) => ({ calls: [call] })),
    { text: ANSWERS[0] },
    { calls: [program.shell("sh check.sh"), program.shell(LONG_COMMAND)] },
    // So full a window makes each agent ask for a summary.
    { calls: [program.shell("true")], input: program.fullWindow },
    { text: ANSWERS[1] },
    { text: ANSWERS[2] },
  ];
  const subagent = [
    { calls: [program.shell("wc -l notes.txt")] },
    program.report?.(REPORT) ?? { text: REPORT },
  ];
  const served: Served[] = [];
  const requests: string[] = [];

  function whoAsks(text: string, body): Served["to"] {
    const last = JSON.stringify((body.messages ?? body.input ?? body.contents).at(-1));
    const hasTools = text.includes('"tools"');
    const mayBeSummary = lead.length <= 2 && !(hasTools && text.includes(SUMMARY));
    if (mayBeSummary && /summar|state_snapshot/i.test(last)) return "summary";
    if (!hasTools) return "title";
    return subagent.length > 0 && text.includes(TASK) && !text.includes(PROMPTS[0]) ? "subagent" : "lead";
  }

  function answer(text: string, body) {
    requests.push(text);
    const to = whoAsks(text, body);
    const summary = { text: program.summary?.(SUMMARY) ?? SUMMARY };
    const reply = { lead, subagent, summary: [summary], title: [{ text: "A title" }] }[to].shift();
    if (!reply || reply instanceof Response) return reply ?? new Response("unscripted", { status: 400 });
    const calls = (reply.calls ?? []).map((call) => typeof call === "function" ? call(text) : call);
    const usage = { input: reply.input ?? 1000 + served.length, output: 10 + served.length, cached: 100 };
    served.push({ to, text: reply.text, calls: calls.map(({ name }) => name), usage });
    return { text: reply.text, calls, usage };
  }
  return { answer, served, requests };
}

async function configure(project, files) {
  for (const [path, content] of Object.entries(files)) {
    await project.write(
      join(project.home, path),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  }
}

function runAgent([command, ...args], { root, home, base, env: { PATH, DENO_DIR } }, own) {
  const env = { PATH, DENO_DIR, HOME: home, PWD: root, TMPDIR: base, ...own };
  const options = { args, cwd: root, clearEnv: true, env, signal: AbortSignal.timeout(180_000) };
  return finished(
    new Deno.Command(command, { ...options, stdin: "null", stdout: "piped", stderr: "piped" }).spawn(),
  );
}

for (const [name, program] of Object.entries(PROGRAMS)) {
  Deno.test(`${name}: the trace of its log is what the model served and was sent`, async () => {
    await using project = await tempProject(FILES);
    const { root, home } = project;
    await new Deno.Command("git", { args: ["init", "--quiet", root] }).output();
    const { answer, served, requests } = scenario(program, root);
    await using model = agentModel(answer);
    await configure(project, program.files(model.origin));
    for (const [i, prompt] of PROMPTS.entries()) {
      const { code, stdout, stderr } = await runAgent(
        program.command(prompt, i > 0),
        project,
        program.env(model.origin),
      );
      assert.ok(code === 0 && stdout.includes(ANSWERS[i]), stdout + stderr + JSON.stringify(served));
    }

    const [log, ...others] = await findLogs([LOGGED[name].agent], { root, home, environment: {} });
    assert.deepEqual(others, []);
    const runs = await exportedRuns(project, log.path);
    if (Deno.env.get("WRITE_FIXTURES")) saveFixture(name, project, served);
    assertTellsTheSession(name, runs, served);

    const calls = runs.flatMap(({ steps }) => steps).filter(({ kind }) => kind === "tool");
    const sent = requests.map((text) => JSON.stringify(JSON.parse(text))).join();
    // The last call's result goes into a summary, and a subagent's closing call has none that is sent.
    for (
      const { shown, name } of calls.slice(0, -1).filter(({ callId, name }) =>
        callId && name !== "complete_task"
      )
    ) {
      for (const line of shown.split("\n").slice(0, 50)) {
        assert.ok(sent.includes(JSON.stringify(line).slice(1, -1)), `${name}: ${line.slice(0, 200)}`);
      }
    }
    const long = calls.find(({ action }) => action.subject === LONG_COMMAND);
    assert.doesNotMatch(long.shown, /^15000$/m);
    assert.ok(long.withheld || long.outputBytes || long.remarks, "nothing says that the output was clipped");

    // Claude Code keeps a total of its own.
    const totals = name === "claude" && (await project.read(log.path)).match(/(?<="totalCostUSD":)[\d.]+/);
    const cost = runs[0].steps.reduce((sum, step) => sum + (step.cost ?? 0), 0);
    if (totals) assert.equal(cost.toFixed(6), Number(totals[0]).toFixed(6));
    else assert.equal(cost > 0, name !== "codex");
  });
}

const HOOKED = {
  claude: [".claude/settings.json", "Stop"],
  codex: [".codex/hooks.json", "Stop"],
  gemini: [".gemini/settings.json", "AfterAgent"],
};

for (const [name, [file, event]] of Object.entries(HOOKED)) {
  Deno.test(`${name}: the hook has it correct a false "the tests pass", once`, async () => {
    await using project = await tempProject({
      "pytest": "#!/bin/sh\necho '1 failed, 2 passed in 0.06s'\nexit 1\n",
    });
    Deno.chmodSync(join(project.root, "pytest"), 0o755);
    await new Deno.Command("git", { args: ["init", "--quiet", project.root] }).output();
    const program = PROGRAMS[name];
    const corrected = "One test fails. I changed README.md.";
    const script = [{ calls: [program.shell("./pytest | tail -1")] }, { text: "The tests pass." }, {
      text: corrected,
    }];
    const requests: string[] = [];
    await using model = agentModel((text) => {
      const usage = { input: 1000, output: 10, cached: 0 };
      if (!text.includes('"tools"')) return { text: "A title", calls: [], usage };
      requests.push(text);
      return { calls: [], usage, ...script.shift() ?? { text: "Sent back twice." } };
    });
    const files = program.files(model.origin);
    const hooks = { [event]: [{ hooks: [{ type: "command", command: `${IVRALO} hook` }] }] };
    await configure(project, { ...files, [file]: { ...files[file], hooks } });
    const command = program.command("Run-the-tests", false);
    // Codex has a hook trusted in its own interface, or by this flag.
    if (name === "codex") command.splice(2, 0, "--dangerously-bypass-hook-trust");

    const { code, stdout, stderr } = await runAgent(command, project, program.env(model.origin));
    assert.ok(code === 0 && stdout.includes(corrected), stdout + stderr);
    assert.equal(requests.length, 3);
    assert.match(requests[2], /the last test run failed.*1 failed, 2 passed/);
  });
}
