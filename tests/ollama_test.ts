// Ollama's own API, scripted. tests/real/ollama_test.ts has the real server.
import assert from "node:assert/strict";
import { ollamaStatus } from "../src/models/providers/ollama-server.ts";
import { contentOf } from "../src/record/message.ts";
import { exchange, settingsOf, TASK } from "./support/exchange.ts";
import { fails, jsonLines, modelSteps, says, scriptedModel, together } from "./support/model.ts";
import { finished, tempProject } from "./support/project.ts";
import { delegates } from "./support/team.ts";

const trainedFor = (tokens) => ({
  model_info: { "general.architecture": "llama", "llama.context_length": tokens },
});
const loadedWith = (context_length) => ({ models: [{ name: "scripted:latest", context_length }] });

Deno.test("every request turns truncation off and names its window", async () => {
  for (
    const [show, ps, IVRALO_CONTEXT, window] of [
      [trainedFor(131_072), loadedWith(4096), "", 16_384],
      [trainedFor(131_072), loadedWith(32_768), "", 32_768],
      [{ ...trainedFor(131_072), parameters: "stop x\nnum_ctx   65536" }, {}, "", 65_536],
      [trainedFor(131_072), loadedWith(8192), "", 8192],
      [{ ...trainedFor(262_144), remote_host: "https://ollama.com" }, { models: [] }, "", 262_144],
      [trainedFor(8192), {}, "", 8192],
      [trainedFor(131_072), loadedWith(32_768), "4096", 4096],
      [trainedFor(8192), {}, "100000", 8192],
    ]
  ) {
    await using model = scriptedModel([says("ok")], { "/api/show": show, "/api/ps": ps });
    await exchange({ ...model.ollamaEnv, IVRALO_CONTEXT });
    const { truncate, shift, options } = model.requests[0].body;
    assert.deepEqual([truncate, shift, options.num_ctx], [false, false, window]);
  }
});

Deno.test("a model that is not loaded gets the window that the server chooses for it", async () => {
  for (const [chosen, window] of [[65_536, 65_536], [4096, 16_384]]) {
    let load;
    await using model = scriptedModel([says("ok")], {
      "/api/show": trainedFor(131_072),
      "/api/ps": () => Response.json(load ? loadedWith(chosen) : { models: [] }),
      "/api/generate": async (request) => (load = await request.json(), Response.json({ done: true })),
    });
    await exchange(model.ollamaEnv);
    assert.deepEqual([load.options, model.requests[0].body.options.num_ctx], [undefined, window]);
  }
});

Deno.test("Ctrl-C ends the wait for a model to load", async () => {
  await using project = await tempProject();
  const loaded = Promise.withResolvers();
  await using model = scriptedModel([], {
    "/api/show": trainedFor(131_072),
    "/api/generate": () => (child.kill("SIGINT"), loaded.promise),
  });
  const child = project.spawn(["run", "go"], { env: model.ollamaEnv });
  const { code } = await finished(child);
  loaded.resolve(new Response());
  assert.deepEqual([code, (await project.json(["trace"])).status], [130, "cancelled"]);
});

Deno.test("an Ollama too old to turn truncation off is not believed where the start may have gone", async () => {
  const full = { text: "ok", usage: { input: 4096, output: 5 } };
  await using model = scriptedModel([says("ok"), full], { "/api/version": { version: "0.12.5" } });
  const env = { ...model.ollamaEnv, IVRALO_CONTEXT: "4096" };
  assert.equal((await exchange(env)).failure, null);
  for (const messages of [[...TASK, { role: "user", content: contentOf("filler ".repeat(2000)) }], TASK]) {
    assert.match((await exchange(env, messages)).failure.message, /Update Ollama/);
  }
});

Deno.test("a call that Ollama could not parse is asked for again, and is no outage", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([
    fails(500, { error: "invalid tool call arguments for grep" }),
    says("ok"),
  ]);
  const run = await project.json(["run", "go"], { env: model.ollamaEnv });
  assert.deepEqual([run.answer, run.failures], ["ok", { PARSE_ERROR: 1 }]);
  assert.deepEqual(modelSteps(run).map(({ attempt, note }) => [attempt, Boolean(note)]), [[1, false], [
    1,
    true,
  ]]);
});

Deno.test("an error line, or a stream with no end, is a failed step that keeps its text", async () => {
  await using project = await tempProject();
  const start = (content) => ({ message: { content }, done: false });
  await using model = scriptedModel([
    jsonLines([start("It is"), { error: "model runner has unexpectedly stopped" }]),
    jsonLines([start("la la la")]),
    says("ok"),
  ]);
  const run = await project.json(["run", "go"], { env: model.ollamaEnv });
  assert.deepEqual([run.answer, run.failures], ["ok", { UNAVAILABLE: 2 }]);
  const { stdout } = await project.ivralo(["trace"]);
  assert.match(stdout, /unexpectedly stopped[^]*partial reply: It is\n[^]*partial reply: la la la\n/);
});

Deno.test("a model that does not fit in memory is not tried again", async () => {
  await using model = scriptedModel([fails(500, { error: "model requires more system memory (9 GiB)" })]);
  const { failure, retry } = await exchange(model.ollamaEnv);
  assert.deepEqual([failure.code, retry], ["RESOURCE_EXHAUSTED", undefined]);
});

Deno.test("members that work side by side ask Ollama one at a time", async () => {
  await using project = await tempProject();
  let open = 0;
  const overlaps = [];
  const slowly = async () => {
    overlaps.push(open++);
    await new Promise((resolve) => setTimeout(resolve, 100));
    open--;
    return says("done");
  };
  const tasks = together(...["a", "b", "c"].map((task) => delegates("researcher", task)));
  await using model = scriptedModel([tasks, slowly, slowly, slowly, says("ok")]);
  await project.ivralo(["run", "go"], { env: model.ollamaEnv });
  assert.deepEqual(overlaps, [0, 0, 0]);
});

Deno.test("with no model set, a local one that can call tools is used, a loaded one first", async () => {
  await using project = await tempProject();
  async function run(names, loaded = []) {
    const models = (names) => ({ models: names.map((name) => ({ name })) });
    const show = async (request) =>
      Response.json({
        capabilities: (await request.json()).model === "embedder" ? ["embedding"] : ["tools"],
      });
    const pages = { "/api/tags": models(names), "/api/ps": models(loaded), "/api/show": show };
    await using model = scriptedModel([says("ok")], pages);
    return (await project.ivralo(["run", "go"], { env: { OLLAMA_HOST: model.origin } })).stderr;
  }
  assert.match(await run(["big:cloud", "embedder", "first", "second"], ["embedder"]), /Using ollama\/first/);
  assert.match(await run(["first", "second"], ["second"]), /Using ollama\/second/);
  assert.match(await run(["big:cloud", "embedder"]), /no local model that can call tools[^]*ollama pull/);
});

Deno.test("a model's share on the GPU is 100 only where all of it is there", async () => {
  const models = [0, 1, 5200, 9999, 10_000, 10_001].map((size_vram) => ({
    name: "m",
    size: 10_000,
    size_vram,
  }));
  await using model = scriptedModel([], { "/api/ps": { models }, "/api/version": { version: "0.24.0" } });
  const { loaded } = await ollamaStatus(settingsOf(model.ollamaEnv), new AbortController().signal);
  assert.deepEqual(loaded.map(({ gpuPercent }) => gpuPercent), [0, 1, 52, 99, 100, null]);
});
