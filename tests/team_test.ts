import assert from "node:assert/strict";
import { join } from "node:path";
import { calls, fails, says, scriptedModel, together } from "./support/model.ts";
import { finished, tempProject, until } from "./support/project.ts";
import { delegates, scriptedTeam, systemOf, taskOf, toolsOf } from "./support/team.ts";

const config = (value: unknown) => ({ "ivralo.json": JSON.stringify(value) });
const toolSteps = (run) => run.steps.filter(({ kind }) => kind === "tool");

Deno.test("two delegated tasks overlap, and the record names the member of each call", async () => {
  await using project = await tempProject({ "a.txt": "apple\n", "b.txt": "birch\n" });
  // Neither member gets a reply until both have asked.
  const both = Promise.withResolvers<void>();
  let asked = 0;
  const reads = (path) => async () => {
    if (++asked === 2) both.resolve();
    await both.promise;
    return calls("read_file", { path });
  };
  await using model = scriptedTeam({
    "go": [together(delegates("researcher", "A"), delegates("reviewer", "B")), says("done")],
    "A": [reads("a.txt"), says("an apple")],
    "B": [reads("b.txt"), says("a birch")],
  });
  const run = await project.json(["run", "go"], { env: model.env });
  assert.deepEqual(model.toolResults(), ["an apple", "a birch"]);
  const reading = toolSteps(run).filter(({ name }) => name === "read_file");
  assert.deepEqual(reading.map(({ member, args }) => `${member} ${args.path}`).sort(), [
    "researcher a.txt",
    "reviewer b.txt",
  ]);
  assert.deepEqual((await project.json(["runs"]))[0].members, ["lead", "researcher", "reviewer"]);
  const researcher = toolsOf(model.requests.find((request) => taskOf(request) === "A")!);
  assert.deepEqual(["read_url", "shell", "delegate"].map((tool) => researcher.includes(tool)), [
    true,
    false,
    false,
  ]);
});

Deno.test("the first request is under 6 KB, and the same in another workspace under other flags", async () => {
  await using project = await tempProject();
  await using other = await tempProject();
  const [first] = (await project.run([says("ok")])).requests;
  assert.ok(first.raw.length < 6000, `${first.raw.length} bytes`);
  assert.deepEqual((await other.run([says("ok")], ["--yes"])).requests[0].body, first.body);
});

Deno.test("a member of ivralo.json has its own model, instructions and tools, and no others", async () => {
  await using project = await tempProject(
    config({ team: { poet: { instructions: "Rhyme.", model: "openai/bard", tools: ["grep"] } } }),
  );
  const script = [
    delegates("poet", "ode"),
    calls("write_file", { path: "x", content: "" }),
    says("O"),
    says("ok"),
  ];
  const { requests } = await project.run(script, ["--yes", "--trust"]);
  assert.deepEqual(requests.map(({ body }) => body.model), ["scripted", "bard", "bard", "scripted"]);
  assert.match(systemOf(requests[1]), /^Rhyme\./);
  assert.deepEqual(toolsOf(requests[1]), ["grep"]);
  assert.match(requests[2].body.messages.at(-1).content, /^INVALID_ARGUMENT: You have no tool "write_file"/);
  assert.equal(await project.exists("x"), false);
});

Deno.test("an unknown member, tool or model in ivralo.json is named with its file and key", async () => {
  await using project = await tempProject();
  for (
    const [team, message] of [
      [{ reveiwer: { tools: ["grep"] } }, /ivralo\.json: team\.reveiwer: there is no such member/],
      [{ coder: { tools: ["gerp"] } }, /ivralo\.json: team\.coder\.tools: there is no tool "gerp"/],
      [{ coder: { model: "gpt-5" } }, /ivralo\.json: team\.coder\.model: "gpt-5" is not PROVIDER\/NAME/],
    ]
  ) {
    await project.write("ivralo.json", JSON.stringify({ team }));
    const { code, stderr } = await project.run([], ["--trust"]);
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
});

Deno.test("--read-only refuses a write that the lead delegates", async () => {
  await using project = await tempProject();
  const write = calls("write_file", { path: "x", content: "x" });
  await project.run([delegates("coder", "write"), write, says("no"), says("no")], ["--read-only", "--yes"]);
  assert.deepEqual((await project.json(["trace"])).failures, { REFUSED_BY_POLICY: 1 });
  assert.equal(await project.exists("x"), false);
});

Deno.test("a task cannot be handed on for ever", async () => {
  await using project = await tempProject(config({ team: { coder: { tools: ["delegate"] } } }));
  await using model = scriptedModel(({ body }) =>
    body.messages.length > 2 ? says("done") : delegates("coder", "you do it")
  );
  const run = await project.json(["run", "go"], { env: model.env });
  assert.deepEqual([run.status, run.failures, model.requests.length], ["ok", { RESOURCE_EXHAUSTED: 1 }, 8]);
});

Deno.test("--max-steps counts the whole team and its retries, and is one failure", async () => {
  await using project = await tempProject();
  let n = 0;
  await using model = scriptedModel((request) => {
    if (taskOf(request) === "go") return together(delegates("coder", "A"), delegates("coder", "B"));
    return ++n <= 2
      ? Response.json({}, { status: 503, headers: { "retry-after": "0" } })
      : calls("list_files", { glob: `${n}` });
  });
  const run = await project.json(["run", "--max-steps", "8", "go"], { env: model.env });
  assert.equal(model.requests.length, 8);
  assert.deepEqual([run.status, run.failures], ["failed", { UNAVAILABLE: 2, RESOURCE_EXHAUSTED: 1 }]);
});

Deno.test("Ctrl-C ends a member that waits to retry and one that waits for a reply", async () => {
  await using project = await tempProject();
  await using model = scriptedTeam({
    "go": [together(delegates("coder", "A"), delegates("coder", "B"))],
    "A": [Response.json({}, { status: 429, headers: { "retry-after": "50" } })],
    "B": [new Response(new ReadableStream())],
  });
  const child = project.spawn(["run", "go"], { env: model.env });
  await until(async () =>
    model.requests.length === 3 && (await project.json(["trace"])).failures.RATE_LIMITED
  );
  child.kill("SIGINT");
  assert.equal((await finished(child)).code, 130);
  const run = await project.json(["trace"]);
  assert.deepEqual([run.status, run.failures], ["cancelled", { CANCELLED: 2, RATE_LIMITED: 1 }]);
  assert.ok(run.steps.every(({ duration_ms }) => duration_ms !== null));
});

Deno.test("a member's failure goes back to the lead, and counts once", async () => {
  await using project = await tempProject();
  const { code, stderr, toolResults } = await project.run([
    delegates("coder", "A"),
    fails(401, {}),
    says("It failed."),
  ]);
  assert.match(toolResults()[0], /^UNAUTHENTICATED/);
  assert.match(stderr, /delegate coder: A +failed UNAUTHENTICATED\n +\S.*Set a valid OPENAI_API_KEY/);
  assert.deepEqual([code, (await project.json(["trace"])).failures], [0, { UNAUTHENTICATED: 1 }]);
});

Deno.test("AGENTS.md reaches every member, however it was saved, and no known secret does", async () => {
  const secret = "sk-planted-0123456789abcdef";
  const utf16 = new Uint8Array(
    Uint16Array.from(`\ufeffUse ışık.\r\nKey ${secret}\r\n`, (c) => c.charCodeAt(0)).buffer,
  );
  await using project = await tempProject({ "agents.MD": utf16 });
  const { requests } = await project.run(
    [delegates("coder", "A"), says("a"), says("b")],
    [`about ${secret}`],
    {
      env: { MY_TOKEN: secret },
      input: `piped ${secret}`,
    },
  );
  for (const request of requests) {
    assert.match(systemOf(request), /Use ışık\.\nKey \[masked/);
    assert.ok(!JSON.stringify(request.body).includes(secret));
  }
  assert.match((await project.json(["trace"])).prompt, /^about \[masked[^]*piped \[masked/);
});

Deno.test("instructions are the user's, then the project's from its top down to the current folder", async () => {
  await using project = await tempProject({
    "../home/.config/ivralo/AGENTS.md": "rule-own",
    "AGENTS.md": "rule-top",
    "CLAUDE.md": "rule-shadowed",
    "a/CLAUDE.md": "rule-a",
    "a/b/agents.md": "rule-b",
    "c/AGENTS.md": "rule-aside",
  });
  await new Deno.Command("git", { args: ["init", "--quiet", project.root] }).output();
  const { requests } = await project.run([says("ok")], [], { cwd: join(project.root, "a/b") });
  const { content } = requests[0].body.messages[0];
  assert.deepEqual(content.match(/rule-\w+/g), ["rule-own", "rule-top", "rule-a", "rule-b"]);
  assert.match(content, /from a\/CLAUDE\.md:/);
});

Deno.test("AGENTS.md is cut at its limit, and not followed out of the workspace or to a secret", async () => {
  await using project = await tempProject({ "AGENTS.md": "rule\n".repeat(200_000), ".env": "A=hidden\n" });
  const long = await project.run([says("ok")]);
  assert.match(long.stderr, /AGENTS\.md is long/);
  assert.ok(systemOf(long.requests[0]).length < 34_000);

  await project.write("../outside.md", "hidden");
  for (const target of ["../outside.md", ".env"]) {
    await Deno.remove(join(project.root, "AGENTS.md"));
    await Deno.symlink(target, join(project.root, "AGENTS.md"));
    const { requests, stderr } = await project.run([says("ok")]);
    assert.doesNotMatch(systemOf(requests[0]), /hidden/);
    assert.match(stderr, /AGENTS\.md is not given to the model: it is a link/);
  }
});

Deno.test("verify", async (t) => {
  await using project = await tempProject(config({ verify: "echo checked; test -f good" }));
  const writes = (path) => calls("write_file", { path, content: "x" });
  async function run(script, flags = ["--yes"]) {
    const result = await project.run(script, ["--trust", ...flags]);
    const trace = await project.json(["trace"]);
    return { ...result, trace, checks: toolSteps(trace).filter(({ name }) => name === "verify") };
  }

  await t.step("does not run where nothing was edited", async () => {
    assert.deepEqual((await run([calls("shell", { command: "ls" }), says("ok")])).checks, []);
    assert.deepEqual((await run([writes("refused"), says("ok")], [])).checks, []);
  });
  await t.step("fails the run the third time, after a command that may have edited", async () => {
    const { code, stdout, trace } = await run([
      calls("shell", { command: "touch a" }),
      ...Array(3).fill(says("ok")),
    ]);
    assert.deepEqual([code, stdout, trace.failures], [1, "", { VERIFICATION_FAILED: 3 }]);
  });
  await t.step("goes back to the lead after a member's edit", async () => {
    const script = [
      delegates("coder", "A"),
      writes("bad"),
      says("a"),
      says("early"),
      writes("good"),
      says("done"),
    ];
    const { stdout, requests, checks } = await run(script);
    assert.match(requests[4].body.messages.at(-1).content, /VERIFICATION_FAILED: .*\nchecked/);
    assert.deepEqual(checks.map(({ parent, failure }) => [parent, failure?.code]), [
      [1, "VERIFICATION_FAILED"],
      [1, undefined],
    ]);
    assert.equal(stdout, "done\n");
  });
});
