import assert from "node:assert/strict";
import { calls, deadAddress, says, scriptedModel } from "./support/model.ts";
import { finished, tempProject, until } from "./support/project.ts";

Deno.test("the answer alone goes to stdout, and the trace shows the call behind it", async () => {
  await using project = await tempProject({ "notes.md": "The port is 8421.\n" });
  const { code, stdout, stderr, toolResults } = await project.run([
    calls("read_file", { path: "notes.md" }),
    says("It is 8421."),
  ]);
  assert.deepEqual([code, stdout], [0, "It is 8421.\n"]);
  assert.match(stderr, /read_file +notes\.md/);
  assert.deepEqual(toolResults(), ["1\tThe port is 8421."]);
  const trace = await project.ivralo(["trace", "last"]);
  assert.match(trace.stdout, /3 {2}lead {2}read_file {2}notes\.md .*\n +1\tThe port is 8421\./);
  assert.match(trace.stdout, /\nfailures: none\n$/);
});

Deno.test("a run has a clean context, unless -c or -s has it follow another", async () => {
  await using project = await tempProject();
  const said = async (answer: string, ...args: string[]) => {
    const { requests } = await project.run([says(answer)], args);
    return requests[0].body.messages.filter(({ role }) => role === "assistant").map(({ content }) => content);
  };
  assert.deepEqual(await said("one"), []);
  assert.deepEqual(await said("two"), []);
  assert.deepEqual(await said("three", "-c"), ["two"]);
  assert.deepEqual(await said("four", "-s", "side"), []);
  assert.deepEqual(await said("five", "-c"), ["four"]);
  assert.deepEqual(await said("six", "-s", "default"), ["two", "three"]);
  const sessions = await project.json(["sessions"]);
  assert.deepEqual(sessions.map(({ name, runs }) => [name, runs]), [["default", 4], ["side", 2]]);
  assert.deepEqual((await project.json(["runs", "-n", "2"])).map(({ answer }) => answer), ["six", "three"]);
  assert.equal((await project.json(["runs", "--all"])).length, 6);
});

Deno.test("piped input is added to the task", async () => {
  await using project = await tempProject();
  const { requests } = await project.run([says("ok")], [], { input: "\ufeffçğıöşüİ\n" });
  assert.equal(requests[0].body.messages.at(-1).content, "the task\n\nçğıöşüİ");
});

Deno.test("an input pipe that stays open and silent does not hang the run", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([says("done")]);
  const child = project.spawn(["run", "task"], { env: model.env }, "piped");
  const { stdout, stderr } = await finished(child);
  await child.stdin.close();
  assert.equal(stdout, "done\n");
  assert.match(stderr, /Waiting for piped input[^]*No input came/);
});

Deno.test("--max-steps stops the run, which is kept", async () => {
  await using project = await tempProject();
  const { code, stderr } = await project.run([calls("list_files"), calls("list_files", { glob: "*" })], [
    "--max-steps",
    "2",
  ]);
  assert.equal(code, 1);
  assert.match(stderr, /RESOURCE_EXHAUSTED: .*--max-steps/);
  const [run] = await project.json(["runs", "--failed"]);
  assert.deepEqual([run.status, run.failures], ["failed", { RESOURCE_EXHAUSTED: 1 }]);
});

Deno.test("Ctrl-C cancels a request, and the run is kept as cancelled", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([() => new Response(new ReadableStream())]);
  const child = project.spawn(["run", "task"], { env: model.env });
  await until(() => model.requests.length > 0);
  child.kill("SIGINT");
  assert.equal((await finished(child)).code, 130);
  const run = await project.json(["trace"]);
  assert.deepEqual([run.status, run.failures], ["cancelled", { CANCELLED: 1 }]);
});

Deno.test("malformed arguments, wrong ones and an unknown tool are each explained to the model", async () => {
  await using project = await tempProject();
  const { code, toolResults } = await project.run([
    calls("read_file", '{"path": "a'),
    calls("read_file", { file: "a" }),
    calls("open_file", { path: "a" }),
    says("I give up."),
  ]);
  const [malformed, wrong, unknown] = toolResults();
  assert.equal(code, 0);
  assert.match(malformed, /^PARSE_ERROR: The arguments are not valid JSON/);
  assert.match(wrong, /^INVALID_ARGUMENT: .*The arguments of read_file are path, from_line, lines/);
  assert.match(unknown, /^INVALID_ARGUMENT: You have no tool "open_file". Use one of: shell/);
});

Deno.test("bad input gets a short message with the next step", async (t) => {
  await using project = await tempProject();
  const expect = (args: string[], code: number, message: RegExp, env = {}) =>
    t.step(`${args.join(" ")} ${JSON.stringify(env)}`, async () => {
      const result = await project.ivralo(args, { env });
      assert.match(result.stderr, message);
      assert.doesNotMatch(result.stderr, /\n\s+at |bug in ivralo/);
      assert.equal(result.code, code);
    });

  await expect(["trace"], 2, /no runs here yet.*ivralo run/);
  await expect(["runs"], 0, /no runs here yet/);
  await expect(["run", "hi"], 2, /No model is set[^]*ollama pull/);
  await expect(["run"], 2, /There is no task/);
  await expect(["run", "--yse", "hi"], 2, /--yse.*--yes[^]*ivralo run --help/);
  await expect(["run", "--max-steps", "many", "hi"], 2, /whole number/);
  await expect(["run", "-m", "gpt-5", "hi"], 2, /--model: "gpt-5" is not PROVIDER\/NAME/);
  await expect(["-C", "nowhere", "runs"], 2, /no such folder/);
  await expect(["tarce"], 2, /did you mean.*trace/i);
  assert.equal(await project.exists(".ivralo"), false);

  const ollama = { IVRALO_MODEL: "ollama/qwen3", OLLAMA_HOST: deadAddress() };
  await expect(["run", "hi"], 2, /IVRALO_TIMEOUT in the environment must be/, {
    ...ollama,
    IVRALO_TIMEOUT: "soon",
  });
  await expect(["run", "hi"], 1, /refused the connection.*ollama serve/, ollama);
  assert.equal((await project.json(["trace"])).status, "failed");
  await expect(["trace", "3f9a"], 2, /too short/);
  await expect(["trace", "00000000"], 2, /No run's id begins with 00000000/);
  await expect(["trace", "-s", "nobody"], 2, /no session "nobody"/);
  await expect(["trace", "--step", "9"], 2, /no step 9/);
  await expect(["trace", "--raw"], 2, /--request/);
});

Deno.test("a failed call's line keeps its remedy", async () => {
  await using project = await tempProject();
  const command = `${"long".repeat(15)} argument`;
  const { code, stderr } = await project.run([calls("shell", { command }), says("I may not.")]);
  assert.match(stderr, /nobody can approve it\. The user can allow it with --yes\./);
  assert.equal(code, 3);
});
