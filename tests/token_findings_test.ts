import assert from "node:assert/strict";
import { calls, says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { messages } from "./support/wires/messages.ts";

const counted = (reply, input, cached) => ({ ...reply, usage: { input, cached, output: 10 } });
const reads = (path) => calls("read_file", { path });
const ofKind = (run, kind) => run.findings.filter((finding) => finding.kind === kind);

Deno.test("a missed cache names the first message that changed, and what the miss cost", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([counted(says("one"), 50_000, 49_000), counted(says("two"), 50_100, 0)]);
  const env = { ...messages.env(model.origin), IVRALO_MODEL: "anthropic/claude-sonnet-5-6" };
  assert.deepEqual((await project.json(["run", "first"], { env })).findings, []);
  await project.write("AGENTS.md", "Be brief.");
  const [{ step, message }] = ofKind(await project.json(["run", "-c", "second"], { env }), "cache-missed");
  // 50,000 tokens at $2 a million, and not $0.10.
  assert.match(message, /message 1 \(the instructions\) had changed\. About 50000 tokens .* \$0\.0950 more/);
  assert.equal(step, 2);
});

Deno.test("a cut names the results that it changed", async () => {
  const files = Object.fromEntries([..."abcdef"].map((name) => [name, `${name} and so on\n`.repeat(300)]));
  await using project = await tempProject(files);
  let before = "";
  const caching = (reply) => ({ raw }) => {
    const body = new TextDecoder().decode(raw);
    const same = [...body].findIndex((character, i) => character !== before[i]);
    before = body;
    return counted(reply, Math.ceil(body.length / 4), Math.floor(same / 4));
  };
  await project.run([...Object.keys(files).map(reads), says("done")].map(caching), [], {
    env: { IVRALO_CONTEXT: "9000" },
  });
  const run = await project.json(["trace"]);
  const [missed] = ofKind(run, "cache-missed");
  assert.equal(missed.step, ofKind(run, "context-dropped")[0].step);
  assert.match(missed.message, /message 4 \(the results of the calls of step 2\) had changed/);
});

Deno.test("a miss with nothing changed is the provider's, and a hit or a server with no cache is no finding", async () => {
  await using project = await tempProject({ a: "alpha" });
  for (const [first, second, expected] of [[4000, 0, 1], [4000, 4900, 0], [0, 0, 0]]) {
    await project.run([counted(reads("a"), 5000, first), counted(says("done"), 5100, second)]);
    const found = ofKind(await project.json(["trace"]), "cache-missed");
    assert.equal(found.length, expected);
    if (expected) assert.match(found[0].message, /though the request began with the one before it/);
  }
});

Deno.test("Ollama's count of 20 tokens for a prompt of 100 lines is a finding, and a true count is not", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([counted(says("ok"), 20), says("ok")]);
  const run = () => project.json(["run", "A line of the prompt.\n".repeat(100)], { env: model.ollamaEnv });
  assert.match(
    ofKind(await run(), "context-truncated")[0].message,
    /counted 20 tokens for a request of about \d{3,}/,
  );
  assert.deepEqual((await run()).findings, []);
});
