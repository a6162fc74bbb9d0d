import assert from "node:assert/strict";
import { join } from "node:path";
import { calls, fails, says, scriptedModel, together } from "./support/model.ts";
import { finished, tempProject, until } from "./support/project.ts";
import { delegates, scriptedTeam, taskOf } from "./support/team.ts";

const reads = (path: string) => calls("read_file", { path });
const OFFLINE = ["replay", "--offline"];

/** Steps without their times. */
const course = ({ steps }) => steps.map(({ started_at: _, duration_ms: __, ...step }) => step);

Deno.test("an exported team run replays elsewhere 20 times alike, whatever the settings there", async (t) => {
  const token = `ghp_${"aB3dE6".repeat(6)}`;
  await using project = await tempProject({
    a: `apple ${token}\n`,
    b: "birch\n",
    "ivralo.json": '{"team":{"coder":{"tools":["read_file","grep","delegate"]}}}',
  });
  await using model = scriptedTeam({
    go: [
      Response.json({}, { status: 429, headers: { "retry-after": "0" } }),
      together(delegates("coder", "A"), delegates("coder", "B"), delegates("reviewer", "C")),
      says("apple and birch"),
    ],
    A: [reads("a"), calls("grep", { pattern: token }), delegates("reviewer", "D"), says("apple")],
    B: [together(reads("b"), reads("a"), reads("missing")), delegates("nobody", "E"), says("birch")],
    C: [calls("read_file", "{not json"), Response.json({}, { status: 401 })],
    D: [reads("b"), says("fine")],
  });
  const original = await project.json(["run", "--trust", "go"], { env: model.env });
  assert.equal(Object.keys(original.failures).length, 5);

  await using elsewhere = await tempProject({ "ivralo.json": "{broken" });
  await project.ivralo(["export", "--out", join(elsewhere.root, "run.json")]);
  assert.ok(!(await elsewhere.read("run.json")).includes(token));
  await using spy = scriptedModel([], { "/v1/traces": () => assert.fail("spans were sent") });
  const env = { IVRALO_MODEL: "nonsense", IVRALO_BASE_URL: spy.origin, IVRALO_OTEL_ENDPOINT: spy.origin };
  const replay = () => elsewhere.ivralo([...OFFLINE, "run.json", "--json"], { env });
  const results = await Promise.all(Array.from({ length: 20 }, replay));
  const first = JSON.parse(results[0].stdout);
  assert.deepEqual([first.answer, first.failures, first.tokens], [
    original.answer,
    original.failures,
    original.tokens,
  ]);
  assert.deepEqual([first.steps.length, first.cost_usd, first.diff.same], [original.steps.length, 0, true]);
  for (const { code, stdout, stderr } of results) {
    assert.equal(code, 0, stderr);
    assert.doesNotMatch(stderr, /warning/);
    assert.deepEqual(course(JSON.parse(stdout)), course(first));
  }

  await t.step("a changed reply makes it diverge", async () => {
    const text = await elsewhere.read("run.json");
    for (
      const [was, now] of [['"text":"apple and birch"', '"text":"oak"'], ['\\"missing\\"', '\\"other\\"']]
    ) {
      await elsewhere.write("run.json", text.replaceAll(was, now));
      const { code, stdout, stderr } = await replay();
      assert.deepEqual([code, JSON.parse(stdout).diverged], [1, true]);
      assert.match(stderr, /The replay diverged/);
    }
  });
});

Deno.test("a run that failed fails the same way, and has not diverged", async (t) => {
  await using project = await tempProject({ a: "apple\n" });
  async function check(code: string) {
    const original = await project.json(["trace"]);
    const result = await project.ivralo([...OFFLINE, "--json"]);
    const { status, failure, failures, diverged } = JSON.parse(result.stdout);
    assert.deepEqual([status, failure, failures], ["failed", original.failure, original.failures]);
    assert.deepEqual([failure.code, diverged, result.code], [code, false, 1]);
  }
  await t.step("after all its retries", async () => {
    await project.run(Array(4).fill(fails(503, {}, { "retry-after": "0" })));
    await check("UNAVAILABLE");
  });
  await t.step("at --max-steps, with members at work", async () => {
    let n = 0;
    await using model = scriptedModel((request) =>
      taskOf(request) === "go"
        ? together(delegates("coder", "A"), delegates("coder", "B"))
        : calls("list_files", { glob: `${n++}` })
    );
    await project.ivralo(["run", "--max-steps", "6", "go"], { env: model.env });
    await check("RESOURCE_EXHAUSTED");
  });
  await t.step("going round in circles", async () => {
    await project.run(Array(6).fill(reads("a")));
    await check("RESOURCE_EXHAUSTED");
  });
  await t.step("before its first request", async () => {
    await project.run([], [], { env: { IVRALO_CONTEXT: "500" } });
    await check("RESOURCE_EXHAUSTED");
  });
});

Deno.test("context is left out in the same places", async () => {
  await using project = await tempProject({ a: "plain words\n".repeat(300) });
  const script = Array.from({ length: 12 }, (_, i) => calls("read_file", { path: "a", from_line: i + 1 }));
  await project.run([...script, says("done")], [], { env: { IVRALO_CONTEXT: "8000" } });
  const leftOut = ({ steps }) => steps.flatMap((step) => step.left_out ?? []);
  const original = leftOut(await project.json(["trace"]));
  assert.ok(original.length > 0);
  assert.deepEqual(leftOut(await project.json(OFFLINE)), original);
});

for (const [signal, fate] of [["SIGKILL", "interrupted"], ["SIGINT", "cancelled"]] as const) {
  Deno.test(`a run that was ${fate} replays as far as its record goes, and says so`, async () => {
    await using project = await tempProject({ a: "apple\n" });
    await using model = scriptedModel([reads("a"), new Response(new ReadableStream())]);
    const child = project.spawn(["run", "go"], { env: model.env });
    await until(() => model.requests.length === 2);
    child.kill(signal);
    await finished(child);
    const { code, stdout, stderr } = await project.ivralo(OFFLINE);
    assert.match(stderr, new RegExp(`was ${fate}, so its record ends early[^]*no reply for step 4`));
    assert.match(stdout, new RegExp(`the same call[^]*outcome +${fate} +failed`));
    assert.equal(code, 1);
  });
}
