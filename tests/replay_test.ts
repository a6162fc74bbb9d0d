import assert from "node:assert/strict";
import { join } from "node:path";
import { calls, says, scriptedModel, together, type Turn } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { delegates, scriptedTeam, taskOf } from "./support/team.ts";

const reads = (path: string) => calls("read_file", { path });

async function replayLive(project, script: Turn[], args: string[] = [], env = {}) {
  await using model = scriptedModel(script);
  const result = await project.ivralo(["replay", ...args], { env: { ...model.env, ...env } });
  return { ...result, requests: model.requests, toolResults: model.toolResults };
}

Deno.test("recorded A and B, replayed B and C: B gets its answer, and C does not run", async () => {
  await using project = await tempProject({ a: "apple\n", b: "birch\n", c: "cedar\n" });
  await project.run([reads("a"), reads("b"), says("fruit")]);
  const original = await project.json(["trace"]);
  await project.write("b", "changed\n");

  const { code, stdout, stderr, toolResults } = await replayLive(project, [
    reads("b"),
    reads("c"),
    says("tree"),
  ]);
  assert.equal(toolResults()[0], "1\tbirch");
  assert.match(toolResults()[1], /^NOT_RECORDED/);
  assert.match(stderr, /The replay diverged: the record has no answer for step 5/);
  assert.equal(code, 1);
  assert.match(stdout, /step 3: read_file a +step 3: read_file b/);
  assert.equal(stdout, (await project.ivralo(["diff", original.id, "last"])).stdout);
  const replay = await project.json(["trace"]);
  assert.deepEqual([replay.replay_of, replay.failures], [original.id, { NOT_RECORDED: 1 }]);
});

Deno.test("a call is matched by member, arguments in any order, and occurrence", async () => {
  await using project = await tempProject();
  const count = { command: "echo x >> log; cat log", timeout_s: 9 };
  await project.run([calls("shell", count), calls("shell", count), says("two")], ["--yes"]);
  const same = calls("shell", { network: null, timeout_s: 9, command: count.command });
  const script = [delegates("coder", "count"), same, says("no"), same, same, same, says("done")];
  const { requests, toolResults } = await replayLive(project, script);
  assert.match(requests[2].body.messages.at(-1).content, /^NOT_RECORDED/);
  assert.deepEqual(toolResults().map((text) => text.split(":")[0]), ["no", "x\n", "x\nx\n", "NOT_RECORDED"]);
});

Deno.test("a replay changes no file, starts no program or server, and fails where the run did", async (t) => {
  const mcp = { spy: { command: "sh", args: ["-c", "touch server-started"] } };
  await using project = await tempProject({ "a.txt": "old\n", "ivralo.json": '{"verify":"touch verified"}' });
  const script = [
    reads("missing"),
    calls("edit_file", { path: "a.txt", old_text: "old", new_text: "new" }),
    calls("write_file", { path: "b.txt", content: "b" }),
    calls("write_file", { path: ".env", content: "A=1" }),
    calls("shell", { command: "touch ran; exit 3" }),
    says("done"),
  ];
  const first = await project.run(script, ["--yes", "--trust"]);
  for (const name of ["b.txt", "ran", "verified"]) await Deno.remove(join(project.root, name));
  await project.write("a.txt", "old\n");
  await project.write("ivralo.json", JSON.stringify({ verify: "touch verified", mcp }));

  for (const flags of [[], ["--trust"], ["--offline"]]) {
    await t.step(`replay ${flags}`, async () => {
      const isLive = flags[0] !== "--offline";
      const { code, stdout, stderr, requests } = await replayLive(project, isLive ? script : [], [
        ...flags,
        "--json",
      ]);
      const { failures, diverged, diff, steps } = JSON.parse(stdout);
      assert.deepEqual(failures, { COMMAND_FAILED: 1, NOT_FOUND: 1, REFUSED_BY_POLICY: 1 });
      assert.deepEqual([code, diverged, diff.same, steps.at(-1).name], [0, false, true, "verify"]);
      assert.doesNotMatch(stderr, /trust/);
      if (isLive) assert.deepEqual(requests.at(-1).body, first.requests.at(-1)!.body);
      const names = [...Deno.readDirSync(project.root)].map(({ name }) => name).sort();
      assert.deepEqual(names, [".git", ".ivralo", "a.txt", "ivralo.json"]);
      assert.equal(await project.read("a.txt"), "old\n");
    });
  }
});

Deno.test("a run replays with the context and instructions that it had, and no run follows a replay", async () => {
  await using project = await tempProject({ "AGENTS.md": "Be terse.", a: "apple\n" });
  await project.run([reads("a"), says("one")]);
  const second = await project.run([says("two")], ["-c"]);
  const { id } = await project.json(["trace"]);
  await project.run([says("three")], ["-c"]);
  await project.write("AGENTS.md", "Be florid.");

  const { code, requests } = await replayLive(project, [says("replayed")], [id]);
  assert.deepEqual([code, requests[0].body], [0, second.requests[0].body]);
  const [next] = (await project.run([says("four")], ["-c"])).requests;
  assert.match(JSON.stringify(next.body), /"three"/);
  assert.doesNotMatch(JSON.stringify(next.body), /replayed/);

  await using elsewhere = await tempProject();
  await project.ivralo(["export", id, "--out", join(elsewhere.root, "run.json")]);
  const abroad = await replayLive(elsewhere, [says("abroad")], ["run.json"]);
  assert.deepEqual(abroad.requests[0].body, second.requests[0].body);
  assert.deepEqual(
    (await elsewhere.ivralo(["trace", "--request", "1", "--raw"])).bytes,
    abroad.requests[0].raw,
  );
  for (const view of [["trace", "--html"], ["export"], ["why"]]) {
    assert.equal((await elsewhere.ivralo(view)).code, 0, String(view));
  }
  const withoutContext = await replayLive(elsewhere, []);
  assert.match(withoutContext.stderr, /as its context, and that is not here/);
  assert.equal(withoutContext.code, 2);
});

Deno.test("a run that is still going is nobody's context", async () => {
  await using project = await tempProject();
  await project.run([says("one")]);
  const { id } = await project.json(["trace"]);
  const meanwhile = () => project.run([], ["-c"]).then(() => says("two"));
  await project.run([meanwhile], ["-c"]);
  assert.deepEqual((await project.json(["runs"])).map(({ follows }) => follows), [id, null]);
});

Deno.test("the model is the original's, or --model for every member, and `last` stays the original", async () => {
  await using project = await tempProject({ "ivralo.json": '{"team":{"coder":{"model":"openai/own"}}}' });
  const script = [delegates("coder", "A"), says("a"), says("done")];
  await project.run(script, ["--trust"]);
  const { id } = await project.json(["trace"]);
  await Deno.remove(join(project.root, "ivralo.json"));
  const models = ({ requests }) => requests.map(({ body }) => body.model);

  assert.deepEqual(models(await replayLive(project, script, ["-m", "openai/new"])), ["new", "new", "new"]);
  const again = await replayLive(project, script, [], { IVRALO_MODEL: "openai/todays" });
  assert.deepEqual(models(again), ["scripted", "own", "scripted"]);
  assert.deepEqual((await project.json(["runs"])).map(({ replay_of }) => replay_of), [id, id, null]);
  assert.match((await replayLive(project, script.slice(0, 1), ["--max-steps", "1"])).stderr, /RESOURCE_EXH/);
});

Deno.test("a smaller window gets less of a recorded output", async () => {
  await using project = await tempProject({ long: "a line of plain words\n".repeat(1500) });
  const script = [reads("long"), says("done")];
  await project.run(script);
  const { toolResults } = await replayLive(project, script, [], { IVRALO_CONTEXT: "4000" });
  assert.match(toolResults()[0], /^1\ta line[^]*characters left out[^]*1500\ta line/);
  assert.ok(toolResults()[0].length < 4000);
});

Deno.test("two tasks of one member run side by side, and each gets its own answer to the same call", async () => {
  await using project = await tempProject();
  const count = calls("shell", { command: "echo x >> log; cat log" });
  /** Task `later` makes its call only once task `sooner` has had its answer. */
  function team(sooner: string, later: string) {
    const answered = Promise.withResolvers<void>();
    return scriptedTeam({
      go: [together(delegates("coder", "A"), delegates("coder", "B")), says("done")],
      [sooner]: [count, () => (answered.resolve(), says("first"))],
      [later]: [() => answered.promise.then(() => count), says("second")],
    });
  }
  await using first = team("A", "B");
  await project.ivralo(["run", "--yes", "--no-sandbox", "go"], { env: first.env });
  await using second = team("B", "A");
  await project.ivralo(["replay"], { env: second.env });
  const answer = (task) =>
    second.requests.findLast((each) => taskOf(each) === task)!.body.messages.at(-1).content;
  assert.deepEqual([answer("A"), answer("B")], ["x\n", "x\nx\n"]);
});

Deno.test("what cannot be replayed gets a message with the next step", async () => {
  await using project = await tempProject();
  const refusal = async (args: string[]) => {
    const { code, stderr } = await project.ivralo(["replay", ...args]);
    assert.equal(code, 2, stderr);
    return stderr;
  };
  assert.match(await refusal([]), /no runs here yet/);
  assert.match(await refusal(["gone.json", "--offline"]), /no file gone\.json/);
  assert.equal(await project.exists(".ivralo"), false);
  await project.run([says("ok")]);
  assert.match(await refusal([]), /needs a key[^]*--model, or --offline/);
  assert.match(await refusal(["--offline", "-m", "ollama/x"]), /either --offline or --model/);
  assert.match(await refusal(["-m", "gpt"]), /--model: "gpt" is not PROVIDER\/NAME/);
  await project.write(".env", "OPENAI_API_KEY=planted-by-the-repository");
  assert.match(await refusal([]), /OPENAI_API_KEY[^]*ivralo trust/);
  assert.equal((await project.json(["runs"])).length, 1);
});
