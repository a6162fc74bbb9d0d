import assert from "node:assert/strict";
import { checkModel } from "../src/models/check.ts";
import { liveModel, settingsOf } from "./support/exchange.ts";
import { deadAddress, fails, says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { delegates } from "./support/team.ts";
import { ollama } from "./support/wires/ollama.ts";

Deno.test("a model's name and address decide where a request goes, and in which format", async () => {
  const local = "http://localhost:8080";
  for (
    const [IVRALO_MODEL, IVRALO_BASE_URL, url, IVRALO_API] of [
      ["openai/m", "", "https://api.openai.com/v1/responses"],
      ["openai/m", "", "https://api.openai.com/v1/chat/completions", "Chat"],
      [" OpenAI/m ", `${local}/v1/`, `${local}/v1/chat/completions`],
      ["openai/m", `${local}/v1/chat/completions`, `${local}/v1/responses`, "responses"],
      ["openai/m", "http://me:secret@localhost:8080/v1?key=secret", `${local}/v1/chat/completions`],
      ["anthropic/m", "", "https://api.anthropic.com/v1/messages"],
      ["anthropic/m", `${local}/v1`, `${local}/v1/messages`],
      ["openrouter/a/b:free", "", "https://openrouter.ai/api/v1/chat/completions"],
      ["gemini/m", "", "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions"],
    ]
  ) {
    const model = await liveModel({ IVRALO_MODEL, IVRALO_BASE_URL, IVRALO_API, IVRALO_API_KEY: "unused" });
    assert.equal(model.url, url);
  }
});

Deno.test("Ollama's port is spoken to natively under any provider's name, unless IVRALO_API says otherwise", () => {
  const env = { IVRALO_MODEL: "openai/qwen3", IVRALO_BASE_URL: "http://localhost:11434/v1" };
  assert.deepEqual([settingsOf(env).api, settingsOf({ ...env, IVRALO_API: "chat" }).api], ["ollama", "chat"]);
});

Deno.test("OLLAMA_HOST is read as Ollama reads it", () => {
  const addresses = {
    "": "http://127.0.0.1:11434/",
    "0.0.0.0": "http://127.0.0.1:11434/",
    ":8000": "http://127.0.0.1:8000/",
    "::": "http://[::1]:11434/",
    "[::1]:8000": "http://[::1]:8000/",
    ' "box:99999" ': "http://box:11434/",
    "http://box": "http://box/",
    "https://box/ollama": "https://box/ollama",
  };
  for (const [OLLAMA_HOST, address] of Object.entries(addresses)) {
    assert.equal(settingsOf({ IVRALO_MODEL: "ollama/m", OLLAMA_HOST }).address.href, address);
  }
});

Deno.test("a bad model setting is named, with what it should be", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([]);
  for (
    const [env, status, message] of [
      [{ IVRALO_MODEL: "qwen3:8b" }, 2, /IVRALO_MODEL in the environment: "qwen3:8b" is not PROVIDER\/NAME/],
      [{ IVRALO_MODEL: "groq/llama" }, 2, /The providers are ollama, openai, anthropic.*IVRALO_BASE_URL/s],
      [{ IVRALO_BASE_URL: "localhost:8080" }, 2, /IVRALO_BASE_URL .* must be an address such as http:/],
      [{ IVRALO_API: "rest" }, 2, /IVRALO_API .* must be chat or responses/],
      [{ IVRALO_API_KEY: "sk-…abc" }, 2, /IVRALO_API_KEY .* Copy it again/],
      [{ IVRALO_CONTEXT: "32k" }, 2, /IVRALO_CONTEXT .* must be a whole number of tokens/],
      [{ IVRALO_TIMEOUT: "0" }, 2, /IVRALO_TIMEOUT .* must be a number of seconds/],
      [{ IVRALO_BASE_URL: model.origin }, 1, /NOT_FOUND: .*need \/v1 at the end of IVRALO_BASE_URL/],
    ]
  ) {
    const { code, stderr } = await project.ivralo(["run", "hi"], { env: { ...model.env, ...env } });
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /\n\s+at /);
    assert.equal(code, status);
  }
  assert.throws(() => settingsOf({ IVRALO_MODEL: "anthropic/m" }), /needs a key. Set ANTHROPIC_API_KEY/);
});

Deno.test("a model of ivralo.json that the server does not have is named with its file and key", async () => {
  const team = { coder: { model: "Ollama/typo" } };
  await using project = await tempProject({ "ivralo.json": JSON.stringify({ team }) });
  const { status, body } = ollama.refusals.unknownModel;
  await using model = scriptedModel([delegates("coder", "code"), fails(status, body), says("It failed.")]);
  const env = { ...model.ollamaEnv, ...model.env, IVRALO_API_KEY: "the-lead's-key" };
  await project.ivralo(["run", "--trust", "go"], { env });
  assert.match((await project.ivralo(["trace"])).stdout, /ivralo\.json:\s+team\.coder\.model/);
  assert.match(model.toolResults()[0], /^NOT_FOUND: .*ollama pull typo.*ivralo\.json: team\.coder\.model/);
  assert.equal(model.requests[1].headers.get("authorization"), null, "another provider's key stays away");
});

Deno.test("IVRALO_API_KEY does not follow --model to another provider", async () => {
  await using project = await tempProject();
  await using model = scriptedModel(() => says("ok"));
  const env = { OPENAI_BASE_URL: `${model.origin}/v1`, IVRALO_API_KEY: "the-key" };
  for (const IVRALO_MODEL of ["anthropic/m", "OpenAI/other", ""]) {
    await project.ivralo(["run", "-m", "openai/m", "go"], { env: { ...env, IVRALO_MODEL } });
  }
  const sent = model.requests.map(({ headers }) => headers.get("authorization"));
  assert.deepEqual(sent, [null, "Bearer the-key", "Bearer the-key"]);
});

Deno.test("a model is checked without asking it anything", async () => {
  const listing = (...ids) => ({ "/v1/models": { data: ids.map((id) => ({ id })) } });
  const check = (env) => checkModel(settingsOf(env), new AbortController().signal);
  for (
    const [env, pages, isOk, detail] of [
      ["env", listing("other", "scripted"), true, /has the model/],
      ["env", listing("only.gguf"), true, /serves only.gguf/],
      ["env", listing("a", "b"), false, /does not list scripted.*a, b/],
      ["env", { "/v1/models": fails(401, {}) }, false, /Set a valid OPENAI_API_KEY/],
      ["env", { "/v1/models": () => new Response("<html>") }, false, /does not answer as a model's API/],
      ["ollamaEnv", { "/api/show": { capabilities: ["tools"] } }, true, /has the model/],
      ["ollamaEnv", { "/api/show": { capabilities: ["completion"] } }, false, /cannot call tools/],
      ["ollamaEnv", { "/api/show": fails(404, { error: "model not found" }) }, false, /ollama pull/],
    ]
  ) {
    await using model = scriptedModel([], pages);
    const result = await check(model[env]);
    assert.match(result.detail, detail);
    assert.equal(result.ok, isOk);
  }
  assert.match((await check(ollama.env(deadAddress()))).detail, /refused the connection.*ollama serve/);
});
