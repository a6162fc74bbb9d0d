// Ways in which a run could end wrongly and say nothing.
import assert from "node:assert/strict";
import { mock } from "node:test";
import * as fc from "fast-check";
import { slice } from "../src/base/text.ts";
import { Recorder } from "../src/record/recorder.ts";
import { KeptOutput } from "../src/shell/kept-output.ts";
import { calls, says, scriptedModel, together } from "./support/model.ts";
import { finished, tempProject, until } from "./support/project.ts";

const cutOff = (text: string) => ({ text, cutOff: true });
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

Deno.test("an answer that is cut off is gone on with, and fails the run if it never ends", async () => {
  await using project = await tempProject();
  const { code, stdout, requests } = await project.run([
    cutOff("It ends in "),
    cutOff("the midd"),
    says("le."),
  ]);
  assert.deepEqual([code, stdout], [0, "It ends in the middle.\n"]);
  assert.match(JSON.stringify(requests[1].body.messages.slice(-2)), /It ends in .*Go on from exactly where/);
  assert.equal((await project.json(["replay", "--offline"])).diverged, false);

  const endless = await project.run([cutOff("one "), cutOff("two "), cutOff("three ")]);
  assert.deepEqual([endless.code, endless.stdout], [1, ""]);
  assert.match(endless.stderr, /RESOURCE_EXHAUSTED: The model kept running out of room/);
  assert.match((await project.ivralo(["trace"])).stdout, /one[^]*two[^]*three/);

  const resumed = await project.run([cutOff("Part one."), calls("list_files"), says(""), says("Part two.")]);
  assert.equal(resumed.stdout, "Part one.\n\nPart two.\n");
});

Deno.test("an answer that filled the window is gone on with from its end", async () => {
  await using project = await tempProject();
  for (const start of ["word 123 ".repeat(2400), "plain words ".repeat(2250)]) {
    const { stdout, requests } = await project.run([cutOff(`${start}the mid`), says("dle.")], [], {
      env: { IVRALO_CONTEXT: "8000" },
    });
    assert.equal(stdout, `${start}the middle.\n`);
    assert.ok(
      requests[1].raw.length < 10_000 && requests[1].body.messages.at(-2).content.endsWith("the mid"),
    );
  }
});

Deno.test("verify checks the edits of an earlier run that never passed it", async () => {
  await using project = await tempProject({ "ivralo.json": JSON.stringify({ verify: "test -f ok" }) });
  const flags = ["--yes", "--trust", "-s", "work"];
  await project.run([calls("write_file", { path: "a", content: "a" })], [...flags, "--max-steps", "1"]);
  assert.equal((await project.run(Array(3).fill(says("All done.")), flags)).code, 1);
  await project.write("ok", "");
  const checks = async () => {
    assert.equal((await project.run([says("Done.")], flags)).code, 0);
    return (await project.json(["trace"])).steps.filter(({ name }) => name === "verify").length;
  };
  assert.deepEqual([await checks(), await checks()], [1, 0]);
});

Deno.test("a verify command that could not run has not passed", async () => {
  for (const config of [{ verify: "npm test", policy: { refuse: ["npm"] } }, { verify: "cat .env" }]) {
    await using project = await tempProject({ "ivralo.json": JSON.stringify(config), ".env": "" });
    const script = [calls("write_file", { path: "a", content: "a" }), says("Done.")];
    const { code, stdout, stderr } = await project.run(script, ["--yes", "--trust"]);
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(
      stderr,
      /VERIFICATION_FAILED: The verify command could not run.* rule (policy-refuse|secret-file)/,
    );
    assert.equal((await project.json(["trace"])).status, "failed");
  }
});

Deno.test("a reply too large for the window is cut before its results are", async () => {
  await using project = await tempProject({ "port.txt": "The server listens on port 8421.\n" });
  const content = "a line of ordinary words that fill a page\n".repeat(2000);
  const turn = together(
    calls("write_file", { path: "big", content }),
    calls("read_file", { path: "port.txt" }),
  );
  const { requests } = await project.run([turn, says("The server listens on port 8421.")], ["--yes"], {
    env: { IVRALO_CONTEXT: "8000" },
  });
  assert.ok(requests[1].raw.length < 8000);
  assert.match(requests[1].body.messages.at(-1).content, /Created big[^]*port 8421/);
  const [{ verdict, sources }] = (await project.json(["why", "8421"])).claims;
  assert.deepEqual([verdict, sources[0].file], ["found", "port.txt"]);
});

Deno.test("a result that no request carried is no evidence", async () => {
  await using project = await tempProject({ "port.txt": "The server listens on port 8421.\n" });
  // So many results do not fit even without their calls.
  const turn = together(
    calls("read_file", { path: "port.txt" }),
    ...Array.from({ length: 300 }, (_, i) => calls("read_file", { path: `${i}` })),
  );
  const { requests } = await project.run([turn, says("The server listens on port 8421.")], [], {
    env: { IVRALO_CONTEXT: "8000" },
  });
  assert.doesNotMatch(JSON.stringify(requests[1].body), /8421/);
  const [{ verdict, sources, nearest }] = (await project.json(["why", "8421"])).claims;
  assert.deepEqual([verdict, sources, nearest.shortfall], ["unsupported", [], "not_shown"]);
});

Deno.test("long text of emoji is never cut inside a character", async () => {
  const text = `a${"😀".repeat(40_001)}`;
  await using project = await tempProject({ odd: text, even: text.slice(1) });
  const script = ["odd", "even"].flatMap((path) => [
    calls("shell", { command: `cat ${path}` }),
    calls("read_file", { path }),
    calls("grep", { pattern: "😀", path }),
  ]);
  const { requests } = await project.run([...script, says(text.slice(0, 1001))], ["--yes"]);
  assert.match(JSON.stringify(requests.at(-1)!.body), /😀\\n\[\d+ characters left out/);
  const views = [["trace"], ["trace", "--out", "-"], ["why"]].map(async (args) =>
    (await project.ivralo(args)).stdout
  );
  for (const view of [JSON.stringify(requests.at(-1)!.body), ...await Promise.all(views)]) {
    assert.doesNotMatch(view, /\ufffd|\\ud[89a-f]/);
  }
});

Deno.test("wherever text or bytes are cut, the pieces hold whole characters", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "ç", "数", "😀"), minLength: 20, maxLength: 60 });
  const property = fc.property(text, fc.nat(60), (whole, at) => {
    const pieces = [slice(whole, 0, at), slice(whole, at)];
    assert.ok(pieces.every((piece) => piece.isWellFormed()));
    assert.equal(pieces.join(""), whole);
    const kept = new KeptOutput(8 + at);
    kept.add(new TextEncoder().encode(whole));
    assert.doesNotMatch(kept.result().output, /\ufffd/);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

Deno.test("of runs that go on with one session at once, each is in the next one's context or is told", async () => {
  await using project = await tempProject();
  for (const flags of [["-s", "new"], ["-c"]]) {
    const release = Promise.withResolvers();
    await using model = scriptedModel(() => release.promise.then(() => says("ok")));
    let ended = 0;
    const runs = Array.from(
      { length: 4 },
      () => project.ivralo(["run", ...flags, "task"], { env: model.env }).finally(() => ended++),
    );
    await until(() => ended + model.requests.length === 4);
    release.resolve(null);
    const told = (await Promise.all(runs)).filter(({ code }) => code !== 0);
    assert.deepEqual(told.map(({ code }) => code), [1, 1, 1]);
    for (const { stderr } of told) assert.match(stderr, /is going on in the session "new"/);
  }
  const [second, first] = await project.json(["runs"]);
  assert.deepEqual([first.follows, second.follows], [null, first.id]);
});

Deno.test("time spent suspended does not count towards a command's or a model's timeout", async () => {
  await using project = await tempProject();
  const suspend = () => child.kill("SIGSTOP");
  const resumeLater = () => pause(3000).then(() => child.kill("SIGCONT"));
  let resumed;
  await using model = scriptedModel([
    calls("shell", {
      command: "touch began; until [ -e go ]; do sleep 0.02; done; echo whole",
      timeout_s: 2,
    }),
    () => (suspend(), resumed = resumeLater(), says("done")),
  ]);
  const child = project.spawn(["run", "--no-sandbox", "--yes", "go"], {
    env: { ...model.env, IVRALO_TIMEOUT: "2" },
  });
  await until(() => project.exists("began"));
  suspend();
  await project.write("go", "");
  await resumeLater();
  assert.equal((await finished(child)).stdout, "done\n");
  await resumed;
  assert.deepEqual([(await project.json(["trace"])).failures, model.toolResults()], [{}, ["whole\n"]]);
});

Deno.test("a clock that jumps back makes no duration negative", async () => {
  const nowhere = () => Promise.resolve();
  const recorder = new Recorder({}, { begin: nowhere, step: nowhere, end: nowhere }, []);
  const step = await recorder.begin("user", {});
  using _ = { [Symbol.dispose]: () => mock.restoreAll() };
  mock.method(Date, "now", () => step.startedAt - 3_600_000);
  await pause(20);
  await recorder.end(step, {});
  await recorder.endRun({ answer: "", failure: null });
  assert.ok(step.endedAt > step.startedAt && recorder.run.endedAt >= step.endedAt);
});
