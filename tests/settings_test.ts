import assert from "node:assert/strict";
import { join } from "node:path";
import { calls, says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const USER = "../home/.config/ivralo";

Deno.test("a flag beats the environment, that the workspace's .env, and that the user's", async () => {
  await using model = scriptedModel(() => says("ok"));
  await using project = await tempProject({
    [`${USER}/.env`]: `IVRALO_MODEL=openai/user\nIVRALO_BASE_URL=${model.origin}/v1\n`,
    "../xdg/ivralo/.env": `IVRALO_MODEL=openai/xdg\nIVRALO_BASE_URL=${model.origin}/v1\n`,
  });
  async function chosen(env = {}, ...flags: string[]) {
    const { code, stderr } = await project.ivralo(["run", ...flags, "hi"], { env });
    assert.equal(code, 0, stderr);
    return model.requests.at(-1)!.body.model;
  }
  assert.equal(await chosen(), "user");
  assert.equal(await chosen({ XDG_CONFIG_HOME: join(project.base, "xdg") }), "xdg");
  await project.write(".env", "IVRALO_MODEL=openai/workspace\nIVRALO_BASE_URL=\n");
  assert.equal(await chosen({ IVRALO_MODEL: "" }), "workspace");
  assert.equal(await chosen({ IVRALO_MODEL: "openai/environment" }), "environment");
  assert.equal(await chosen({ IVRALO_MODEL: "openai/environment" }, "-m", "openai/flag"), "flag");
});

Deno.test("files as Windows saves them give a run its model, key, instructions and refusals", async () => {
  const utf16 = (text: string) =>
    new Uint8Array(Uint16Array.from(`\ufeff${text}`, (c) => c.charCodeAt(0)).buffer);
  await using model = scriptedModel([calls("shell", { command: "touch 'çay'" }), says("ok")]);
  await using project = await tempProject({
    ".env": utf16(
      `IVRALO_MODEL = "openai/günlük"\r\nIVRALO_TIMEOUT= \r\nexport IVRALO_API_KEY='k' # ours\r\n` +
        `IVRALO_BASE_URL=${model.origin}/v1`,
    ),
    "ivralo.json": '\ufeff{\r\n// ours\r\n"policy": { "refuse": [" touch çay ",] },\r\n' +
      '"team": { "lead": { "instructions": "Türkçe yaz." } } }',
  });
  const { code, stderr } = await project.ivralo(["run", "--yes", "--no-sandbox", "hi"]);
  assert.equal(code, 0, stderr);
  const { body, headers } = model.requests[0];
  assert.deepEqual([body.model, headers.get("authorization")], ["günlük", "Bearer k"]);
  assert.match(body.messages[0].content, /Türkçe yaz\./);
  assert.match(model.toolResults()[0], /rule policy-refuse/);
});

Deno.test("a bad setting is named with its file and key, and nothing runs", async (t) => {
  const cases = [
    [".env", "IVRALO_TIMEOUT=soon", /IVRALO_TIMEOUT in FILE must be a number of seconds/],
    [`${USER}/.env`, "IVRALO_CONTEXT=16k", /IVRALO_CONTEXT in FILE must be a whole number/],
    [".env", "\nIVRALO_BASEURL=x", /FILE, line 2: there is no setting IVRALO_BASEURL\. .*IVRALO_BASE_URL/],
    [".env", "A=1\n".repeat(300_000), /Cannot read FILE: it is larger than 1 MiB/],
    ["ivralo.json", '{\n"verify": "a"\n"mcp": {} }', /FILE, line 3: this is not valid JSON \(comma expected/],
    ["ivralo.json", '{ "model": "qwen3" }', /FILE: .*"model"\. Set the model with IVRALO_MODEL/],
    ["ivralo.json", '{ "policy": { "allow": "npm test" } }', /FILE: policy\.allow: .*expected array/],
    [`${USER}/ivralo.json`, '{ "policy": { "deny": [] } }', /FILE: policy: .*"deny"/],
    [
      "ivralo.json",
      '{ "team": { "coder": { "model": "gpt-5" } } }',
      /FILE: team\.coder\.model: "gpt-5" is not/,
    ],
  ] as const;
  for (const [file, text, message] of cases) {
    await t.step(message.source, async () => {
      await using project = await tempProject({ [file]: text });
      const { code, stdout, stderr } = await project.run([]);
      assert.deepEqual([code, stdout], [2, ""]);
      assert.match(stderr.replace(join(project.root, file), "FILE"), message);
      assert.ok(stderr.trim().split("\n").length <= 2, stderr);
    });
  }
});

Deno.test("a folder named .env, and empty files, are no settings", async () => {
  await using project = await tempProject({ ".env/bin/python": "", "ivralo.json": "", [`${USER}/.env`]: "" });
  assert.equal((await project.run([says("ok")])).stdout, "ok\n");
});
