import assert from "node:assert/strict";
import { liveModel } from "./support/exchange.ts";
import { calls, eventStream, modelSteps, says, scriptedModel, WIRES } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { delegates } from "./support/team.ts";
import { chatChunk } from "./support/wires/chat.ts";

const usage = { input: 1010, cached: 1000, output: 100 };
const PRICE = { input: 2, cached_input: 0.2, output: 10 };
/** What `usage` costs at `PRICE`. */
const USD = 0.00122;

const config = (settings) => ({ "ivralo.json": JSON.stringify(settings) });
const PRICED = { prices: { "openai/scripted": PRICE } };
const lists = (n) => ({ ...calls("list_files", { glob: `${n}` }), usage });

Deno.test("10 fresh and 1,000 cached tokens come to the same totals in every format", async () => {
  const prices = { "ollama/scripted": PRICE, "openai/scripted": PRICE, "Anthropic/Scripted": PRICE };
  await using project = await tempProject(config({ prices }));
  await using model = scriptedModel(() => ({ text: "ok", usage }));
  for (const wire of WIRES) {
    const run = await project.json(["run", "go"], { env: wire.env(model.origin) });
    assert.deepEqual([run.tokens, run.cost_usd], [{ input: 1010, output: 100 }, USD]);
  }
  assert.equal((await project.json(["sessions"]))[0].cost_usd, 4 * USD);
});

Deno.test("a listed model has its price and window, with cache reads and writes counted once", async () => {
  const model = (IVRALO_MODEL) => liveModel({ IVRALO_MODEL, IVRALO_API_KEY: "unused" });
  const claude = await model("anthropic/claude-haiku-4-5");
  const cost = await claude.cost({ input: 3010, cacheRead: 1000, cacheWrite: 2000, output: 100 });
  assert.equal(Math.round(cost * 1e6), 10 * 1 + 1000 * 0.1 + 2000 * 1.25 + 100 * 5);
  assert.deepEqual([claude.window, (await model("openai/gpt-5-mini")).window], [200_000, 272_000]);
  assert.equal(await (await model("anthropic/claude-of-tomorrow")).cost({ input: 1, output: 1 }), null);
});

Deno.test("Ollama's own models are local; an unknown price is never zero, nor some host's", async () => {
  await using project = await tempProject();
  await using model = scriptedModel(() => says("ok"));
  for (
    const [id, usd, shown] of [
      ["ollama/deepseek-r1:8b", 0, "local"],
      ["ollama/gpt-oss:120b-cloud", null, "?"],
      ["openai/mistral-nemo", null, "?"],
      ["openai/gpt-oss-20b", null, "?"],
    ]
  ) {
    const run = await project.json(["run", "-m", id, "go"], { env: model.env });
    const [heading] = (await project.ivralo(["trace"])).stdout.split("\n");
    assert.deepEqual([id, run.cost_usd, heading.includes(`  ${shown}  `)], [id, usd, true]);
  }
});

Deno.test("OpenRouter's own figure is the cost", async () => {
  await using project = await tempProject();
  const billed = { prompt_tokens: 9, completion_tokens: 1, cost: 0.25 };
  await using model = scriptedModel([
    eventStream([{ ...chatChunk({ content: "ok" }, "stop"), usage: billed }]),
  ]);
  const run = await project.json(["run", "-m", "openrouter/any/model", "go"], { env: model.env });
  assert.equal(run.cost_usd, 0.25);
});

Deno.test("the total includes members, and is marked incomplete where one has no price", async () => {
  await using project = await tempProject(
    config({ ...PRICED, team: { coder: { model: "openai/unlisted" } } }),
  );
  const script = [
    delegates("researcher", "look"),
    says("seen"),
    delegates("coder", "code"),
    says("coded"),
    says("ok"),
  ];
  await project.run(script.map((reply) => ({ ...reply, usage })), ["--trust"]);
  const run = await project.json(["trace"]);
  assert.deepEqual([run.cost_usd, run.cost_incomplete, run.tokens.output], [4 * USD, true, 500]);
  assert.match((await project.ivralo(["runs"])).stdout, /\$0\.0049\+\?/);
});

Deno.test("--max-cost counts the whole team, and stops it before the next request", async () => {
  await using project = await tempProject(config(PRICED));
  const { code, stderr } = await project.run([{ ...delegates("coder", "code"), usage }, lists(1), lists(2)], [
    "--max-cost",
    "0.003",
  ]);
  assert.match(stderr, /RESOURCE_EXHAUSTED: The run spent \$0\.0037 of its \$0\.003.*--max-cost/);
  const run = await project.json(["trace"]);
  assert.deepEqual([code, modelSteps(run).length, run.failures], [1, 3, { RESOURCE_EXHAUSTED: 1 }]);
});

Deno.test("--max-cost does not start without every member's price", async () => {
  await using project = await tempProject(
    config({ ...PRICED, team: { coder: { model: "openai/unlisted" } } }),
  );
  const { code, stderr } = await project.run([], ["--trust", "--max-cost", "1"]);
  assert.match(stderr, /--max-cost needs a price for openai\/unlisted[^]*"prices"/);
  assert.equal(code, 2);
});

Deno.test("--max-cost ends a run whose server counts no tokens, and its calls do not run", async () => {
  await using project = await tempProject(config(PRICED));
  const uncounted = {
    ...calls("write_file", { path: "marker", content: "x" }),
    usage: { input: 0, output: 0 },
  };
  const { code, stderr } = await project.run([uncounted], ["--yes", "--max-cost", "1"]);
  assert.match(stderr, /sent no usage.*--max-steps/);
  assert.deepEqual([code, await project.exists("marker")], [1, false]);
});
