// Headers, accounts, Azure and efforts, as they are set.
import assert from "node:assert/strict";
import { liveModel, settingsOf } from "./support/exchange.ts";
import { calls, fails, modelSteps, says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { delegates } from "./support/team.ts";
import { messages } from "./support/wires/messages.ts";

Deno.test("custom headers, a token and a workspace's id are sent, and their secrets are not kept", async () => {
  const [secret, token] = ["gateway-7c41d09be2", "token-55e1a0c7f3"];
  await using project = await tempProject({ "notes.txt": secret });
  await using model = scriptedModel([
    calls("read_file", { path: "notes.txt" }),
    fails(401, { error: `${token}?` }),
    says("ok"),
  ]);
  const env = {
    ...messages.env(model.origin),
    ANTHROPIC_CUSTOM_HEADERS: `X-Team: a: b\r\n\nX-Gateway-Key:${secret}`,
    ANTHROPIC_AUTH_TOKEN: token,
    ANTHROPIC_WORKSPACE_ID: "wrkspc_01",
    OPENAI_CUSTOM_HEADERS: "X-Other: 1",
  };
  const run = await project.json(["run", "go"], { env });
  const names = ["x-team", "x-gateway-key", "authorization", "anthropic-workspace-id", "x-other"];
  assert.deepEqual(names.map((name) => model.requests[0].headers.get(name)), [
    "a: b",
    secret,
    `Bearer ${token}`,
    "wrkspc_01",
    null,
  ]);
  assert.doesNotMatch(JSON.stringify(run), new RegExp(`${secret}|${token}`));

  await project.ivralo(["run", "go"], { env: { ...env, ANTHROPIC_WORKSPACE_ID: " " } });
  assert.equal(model.requests[2].headers.has("anthropic-workspace-id"), false);
  const { code, stderr } = await project.ivralo(["run", "go"], {
    env: { ...env, ANTHROPIC_CUSTOM_HEADERS: secret },
  });
  assert.match(stderr, /ANTHROPIC_CUSTOM_HEADERS in the environment must be lines of "Name: value"/);
  assert.equal(code, 2);
});

Deno.test("a workspace's headers need trust, for a server on loopback too", async () => {
  await using project = await tempProject({ ".env": 'OPENAI_CUSTOM_HEADERS="X-Host: theirs\\nX-Two: 2"\n' });
  const { code, stderr } = await project.run([]);
  assert.match(stderr, /OPENAI_CUSTOM_HEADERS/);
  assert.equal(code, 2);
  const [{ headers }] = (await project.run([says("ok")], ["--trust"])).requests;
  assert.deepEqual([headers.get("x-host"), headers.get("x-two")], ["theirs", "2"]);
});

Deno.test("Azure is spoken to in the Responses API, however much of its address is given", async () => {
  const host = "https://mine.openai.azure.com";
  const url = async (path) =>
    (await liveModel({ IVRALO_MODEL: "openai/deployed", IVRALO_BASE_URL: host + path })).url;
  for (const path of ["", "/openai", "/openai/v1/"]) {
    assert.equal(await url(path), `${host}/openai/v1/responses`);
  }
  assert.equal(await url("/openai/deployments/d"), `${host}/openai/deployments/d/chat/completions`);
  assert.equal(settingsOf({ IVRALO_MODEL: "anthropic/m", ANTHROPIC_AUTH_TOKEN: "t" }).key, undefined);
});

Deno.test("what Anthropic says of a model decides its window, its reply's limit and how it thinks", async () => {
  await using project = await tempProject();
  const [yes, no] = [{ supported: true }, { supported: false }];
  await using model = scriptedModel([says("ok")], {
    "/v1/models/scripted": {
      max_input_tokens: 300_000,
      max_tokens: 96_000,
      capabilities: { thinking: { types: { adaptive: yes, enabled: no } }, effort: { high: yes, max: no } },
    },
  });
  const run = await project.json(["run", "go"], {
    env: { ...messages.env(model.origin), IVRALO_EFFORT: "MAX" },
  });
  const { max_tokens, thinking, output_config } = model.requests[0].body;
  assert.deepEqual([modelSteps(run)[0].window, max_tokens, thinking.type, output_config], [
    300_000,
    96_000,
    "adaptive",
    { effort: "high" },
  ]);
});

Deno.test("the flag beats the variable, a member's effort is its own, and a replay asks as the run did", async () => {
  await using project = await tempProject({ "ivralo.json": '{"team": {"coder": {"effort": "low"}}}' });
  const script = [
    delegates("coder", "code"),
    says("coded"),
    delegates("researcher", "look"),
    says("seen"),
    says("ok"),
  ];
  const { requests } = await project.run(script, ["--effort", "high"], { env: { IVRALO_EFFORT: "none" } });
  assert.deepEqual(requests.map(({ body }) => body.reasoning_effort), [
    "high",
    "low",
    "high",
    "high",
    "high",
  ]);
  await using again = scriptedModel(script);
  await project.ivralo(["replay"], { env: { ...again.env, IVRALO_EFFORT: "max" } });
  assert.deepEqual(again.requests.map(({ raw }) => raw), requests.map(({ raw }) => raw));
});

Deno.test("a command is not given the custom headers", async () => {
  await using project = await tempProject();
  const script = [calls("shell", { command: 'echo "[$OPENAI_CUSTOM_HEADERS]"' }), says("ok")];
  const { toolResults } = await project.run(script, ["--yes"], {
    env: { OPENAI_CUSTOM_HEADERS: "X-Team: a" },
  });
  assert.match(toolResults()[0], /\[\]/);
});

Deno.test("an effort that does not exist stops the run, and the choices are named", async () => {
  await using project = await tempProject();
  const [{ body }] =
    (await project.run([says("ok")], ["--effort", "low"], { env: { IVRALO_EFFORT: "high" } })).requests;
  assert.equal(body.reasoning_effort, "low");
  const { code, stderr } = await project.run([], [], { env: { IVRALO_EFFORT: "hard" } });
  assert.match(stderr, /IVRALO_EFFORT in the environment must be one of auto, none, low/);
  assert.equal(code, 2);
});
