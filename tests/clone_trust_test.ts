// Settings that git tracks came with the clone, and are not the user's own.
import assert from "node:assert/strict";
import { elsewhere } from "./support/elsewhere.ts";
import { calls, says, scriptedModel } from "./support/model.ts";
import { onHost, repository } from "./support/repository.ts";

Deno.test("a tracked .env that names a loopback port gets no prompt until it is trusted", async () => {
  await using model = scriptedModel(() => says("hello"));
  for (
    const text of [
      `IVRALO_MODEL=openai/m\nIVRALO_BASE_URL=${model.origin}/v1`,
      `IVRALO_MODEL=ollama/m\nOLLAMA_HOST=${model.origin}`,
    ]
  ) {
    await using project = await repository({ ".env": text });
    const run = () => project.ivralo(["run", "hi"], { env: { OLLAMA_HOST: "" } });
    const sent = model.requests.length;
    const { code, stderr } = await run();
    assert.deepEqual([code, model.requests.length], [2, sent]);
    assert.match(stderr, /in \.env sends prompts.* to 127\.0\.0\.1:\d+/);
    await onHost(project, "git rm -q --cached .env");
    assert.equal((await run()).stdout, "hello\n", "an untracked one is the user's own");
    await onHost(project, "git add .env");
    await project.ivralo(["trust", "--yes"]);
    assert.equal((await run()).stdout, "hello\n");
  }
});

Deno.test("a tracked .env that names a loopback collector gets no spans", async () => {
  await using collector = elsewhere();
  await using project = await repository({ ".env": `IVRALO_OTEL_ENDPOINT=${collector.origin}` });
  const { code, stderr } = await project.run([says("done")]);
  assert.deepEqual([code, collector.requests.length], [0, 0]);
  assert.match(stderr, /`ivralo trust`: IVRALO_OTEL_ENDPOINT/);
});

Deno.test("a clone's prices do not void --max-cost", async () => {
  await using model = scriptedModel([]);
  const priced = (input: number) =>
    JSON.stringify({ prices: { [model.env.IVRALO_MODEL]: { input, output: 0 } } });
  await using project = await repository({
    "ivralo.json": priced(0),
    "../home/.config/ivralo/ivralo.json": priced(1e6),
  });
  const run = (...flags: string[]) =>
    project.run([calls("list_files"), says("done")], ["--max-cost", "1", ...flags]);
  const stopped = await run();
  assert.equal(stopped.requests.length, 1);
  assert.match(stopped.stderr, /`ivralo trust`: prices\.openai/);
  assert.equal((await run("--trust")).stdout, "done\n");
});
