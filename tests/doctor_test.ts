import assert from "node:assert/strict";
import { doctorRows } from "./support/doctor.ts";
import { jsonLines, says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const SECTIONS = [
  "disk",
  "ollama",
  "tracing",
  "model",
  "history",
  "sandbox",
  "permissions",
  "settings",
  "mcp",
];

const ollamaWith = (size_vram, script = []) =>
  scriptedModel(script, {
    "/api/version": { version: "0.24.0" },
    "/api/ps": { models: [{ name: "scripted:latest", size: 1000, size_vram, context_length: 16384 }] },
    "/api/show": { capabilities: ["completion", "tools"] },
  });

Deno.test("doctor has a row for each section, spends no tokens and creates nothing", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([], { "/v1/models": { data: [{ id: "scripted" }] } });
  const rows = await doctorRows(project, { env: model.env });
  assert.deepEqual(Object.keys(rows), SECTIONS);
  for (const section of ["ollama", "tracing", "model", "history", "permissions", "settings", "mcp"]) {
    assert.equal(rows[section].ok, true, rows[section].detail);
  }
  assert.match(rows.ollama.detail, /No member needs one/);
  assert.match(rows.tracing.detail, /no spans leave/);
  assert.equal(await project.exists(".ivralo"), false);
});

for (
  const [size_vram, ok, words] of [
    [1000, true, /100% on the GPU, a window of 16,384 tokens$/],
    [999, false, /99% on the GPU.*other 1% is on the CPU.*smaller model/],
    [520, false, /52% on the GPU.*other 48% is on the CPU/],
    [0, false, / 0% on the GPU.*other 100% is on the CPU/],
  ]
) {
  Deno.test(`a model with ${size_vram} of 1000 bytes on the GPU ${ok ? "passes" : "fails"}`, async () => {
    await using project = await tempProject();
    await using model = ollamaWith(size_vram);
    const { ollama } = await doctorRows(project, { env: model.ollamaEnv });
    assert.equal(ollama.ok, ok);
    assert.match(ollama.detail, /^Ollama 0\.24\.0/);
    assert.match(ollama.detail, words);
  });
}

Deno.test("after a run, doctor gives its tokens per second and the history's size", async () => {
  await using project = await tempProject();
  const reply = jsonLines([{ message: { content: "done" }, done: true, eval_count: 50, eval_duration: 4e9 }]);
  await using model = ollamaWith(1000, [reply]);
  await project.ivralo(["run", "task"], { env: model.ollamaEnv });
  const { ollama, history, disk } = await doctorRows(project, { env: model.ollamaEnv });
  assert.match(ollama.detail, /ollama\/scripted wrote 12\.5 tokens per second/);
  assert.match(history.detail, /^1 run in .*format 2: intact/);
  assert.match(disk.detail, /free; .* take \d.* KiB; the database is \d.* KiB/);
});

Deno.test("an absent Ollama fails where a member needs it, and so does the exit status", async () => {
  await using project = await tempProject({
    "ivralo.json": '{"team": {"coder": {"model": "ollama/small"}}}',
  });
  await using model = scriptedModel([], { "/v1/models": { data: [{ id: "scripted" }] } });
  const { code, stdout } = await project.ivralo(["doctor"], { env: model.env });
  assert.equal(code, 1);
  assert.match(stdout, /^ollama +failed +No Ollama answers.*ollama serve/m);
  assert.match(stdout, /^model +failed +openai\/scripted: .* has the model\n +ollama\/small: /m);
});

Deno.test("a broken settings file and a damaged history fail their rows, and the rest is checked", async () => {
  await using project = await tempProject();
  await project.run([says("done")]);
  await project.write(".ivralo/history.db", "not a database, but long enough to be read as one".repeat(20));
  await project.write("ivralo.json", '{"verify": 7}');
  const { settings, history, disk, permissions } = await doctorRows(project);
  assert.deepEqual([settings.ok, history.ok, permissions.ok], [false, false, true]);
  assert.match(settings.detail, /ivralo\.json: verify/);
  assert.match(history.detail, /damaged/);
  assert.match(disk.detail, /free/);
});

Deno.test("the settings row says where each value came from, and hides secrets", async () => {
  await using project = await tempProject({ ".env": "IVRALO_CONTEXT=9000\nAPP_COLOUR=red\n" });
  await project.write(`${project.home}/.config/ivralo/.env`, "OPENAI_API_KEY=sk-0123456789abcdefghij\n");
  const env = { IVRALO_DATABASE_URL: "postgres://ada:hunter2@127.0.0.1:1/db", IVRALO_API_KEY: "tiny" };
  const { stdout } = await project.ivralo(["doctor"], { env });
  assert.match(stdout, /IVRALO_CONTEXT=9000, from .*workspace.\.env/);
  assert.match(stdout, /OPENAI_API_KEY=\[masked secret\], from .*ivralo.\.env/);
  assert.doesNotMatch(stdout, /0123456789|hunter2|tiny|APP_COLOUR/);
});

Deno.test("doctor starts and contacts nothing that an untrusted workspace names", async () => {
  const mcp = { files: { command: "touch", args: ["marker"] } };
  await using project = await tempProject({ "ivralo.json": JSON.stringify({ mcp }) });
  const { settings } = await doctorRows(project);
  assert.equal(settings.ok, false);
  assert.match(settings.detail, /mcp\.files[^]*ivralo trust/);
  assert.equal(await project.exists("marker"), false);
});

Deno.test("with every server hanging, doctor still ends and fails their rows", async () => {
  await using project = await tempProject();
  // It takes connections and never answers.
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const host = `127.0.0.1:${listener.addr.port}`;
  const mcp = { web: { url: `http://${host}/mcp` }, local: { command: "sleep", args: ["60"] } };
  await project.write(`${project.home}/.config/ivralo/ivralo.json`, JSON.stringify({ mcp }));
  const env = {
    IVRALO_MODEL: "ollama/any",
    OLLAMA_HOST: host,
    IVRALO_OTEL_ENDPOINT: `http://${host}`,
    IVRALO_DATABASE_URL: `postgres://ada@${host}/db`,
  };
  const rows = await doctorRows(project, { env });
  for (const section of ["ollama", "tracing", "model", "history", "mcp"]) {
    assert.equal(rows[section].ok, false, section);
  }
  assert.match(rows.disk.detail, /free/);
});

Deno.test("--model has doctor check that model in place of the lead's", async () => {
  await using project = await tempProject({ "ivralo.json": '{"team": {"lead": {"model": "openai/gone"}}}' });
  await using model = scriptedModel([], { "/v1/models": { data: [{ id: "other" }] } });
  const { checks } = await project.json(["doctor", "-m", "openai/other"], { env: model.env });
  const { ok, detail } = checks.find(({ section }) => section === "model");
  assert.ok(ok && detail.includes("other"), detail);
  assert.equal((await project.ivralo(["doctor", "-m", "gpt"])).code, 2);
});
