// Which of a workspace's values need trust. Nothing here is sent anywhere.
import assert from "node:assert/strict";
import { parseEnvFile } from "../src/settings/env-file.ts";
import { printable, settingValues } from "../src/settings/survey.ts";
import { allTrustRequests, settingsWithout, trustRequestsOf } from "../src/settings/trust-requests.ts";
import { Variables } from "../src/settings/variables.ts";

/** Variables are written on one line, with spaces between them. */
function sources(workspace: string, { environment = "", user = "", config = {}, userConfig = {} } = {}) {
  const layers = Object.entries({ environment, workspace, user })
    .map(([kind, text]) => ({ kind, origin: kind, ...parseEnvFile(text.replaceAll(" ", "\n"), kind) }));
  return {
    variables: new Variables(layers),
    workspace: { ...config, file: "workspace.json" },
    user: { ...userConfig, file: "user.json" },
  };
}

const LOCAL = "IVRALO_MODEL=openai/m IVRALO_BASE_URL=http://localhost:8080/v1";
const HOSTED = { user: "IVRALO_MODEL=openai/m" };
const member = (name: string, model: string) => ({ config: { team: { [name]: { model } } } });

Deno.test("whatever would send a run off this machine needs trust, and nothing else does", () => {
  const cases = [
    ["IVRALO_MODEL=ollama/qwen3:8b OLLAMA_HOST=0.0.0.0 IVRALO_CONTEXT=8000", {}, ""],
    [`${LOCAL} IVRALO_API_KEY=k OPENAI_API_KEY=k`, {}, ""],
    ["IVRALO_BASE_URL=http://[::1]:1 IVRALO_OTEL_ENDPOINT=http://127.0.0.2:4318", {}, ""],
    ["IVRALO_MODEL=OpenAI/m", {}, "IVRALO_MODEL"],
    ["IVRALO_MODEL=ollama/gpt-oss:120b-cloud", {}, "IVRALO_MODEL"],
    ["IVRALO_MODEL=ollama/m", { environment: "OLLAMA_HOST=box.test" }, "IVRALO_MODEL"],
    ["IVRALO_MODEL=openai/m", { environment: "IVRALO_MODEL=ollama/m" }, ""],
    ["IVRALO_MODEL=openai/m", { flag: "ollama/m" }, ""],
    ["OLLAMA_HOST=box.test", {}, "OLLAMA_HOST"],
    ["OLLAMA_HOST=localhost:1@box.test", { environment: "OLLAMA_HOST=localhost" }, ""],
    ["OLLAMA_HOST=box.test", HOSTED, ""],
    ["IVRALO_BASE_URL=http://localhost.box.test", {}, "IVRALO_BASE_URL"],
    ["IVRALO_BASE_URL=http://127.0.0.1.box.test", {}, "IVRALO_BASE_URL"],
    ["IVRALO_BASE_URL=http://localhost@box.test", {}, "IVRALO_BASE_URL"],
    ["IVRALO_BASE_URL=http://192.168.1.2", {}, "IVRALO_BASE_URL"],
    ["OPENAI_BASE_URL=https://box.test OPENAI_API_KEY=k", {}, ""],
    ["OPENAI_BASE_URL=https://box.test", HOSTED, "OPENAI_BASE_URL"],
    ["OPENAI_API_KEY=k", HOSTED, "OPENAI_API_KEY"],
    ["OPENAI_API_KEY=k", { ...HOSTED, environment: "OPENAI_API_KEY=mine" }, ""],
    ["IVRALO_API_KEY=k", { flag: "anthropic/m" }, "IVRALO_API_KEY"],
    ["ANTHROPIC_AUTH_TOKEN=k", { flag: "anthropic/m" }, "ANTHROPIC_AUTH_TOKEN"],
    ["ANTHROPIC_WORKSPACE_ID=w", { flag: "anthropic/m" }, "ANTHROPIC_WORKSPACE_ID"],
    ["ANTHROPIC_WORKSPACE_ID=w ANTHROPIC_CUSTOM_HEADERS=a:b", HOSTED, ""],
    ["GOOGLE_API_KEY=k", { userConfig: member("coder", "gemini/m").config }, "GOOGLE_API_KEY"],
    ["", member("lead", "openai/m"), "team.lead.model"],
    [LOCAL, member("coder", "openai/other"), ""],
    [LOCAL, member("coder", "anthropic/m"), "team.coder.model"],
    [LOCAL, { ...member("coder", "openai/other"), flag: "ollama/m" }, "team.coder.model"],
    ["IVRALO_DATABASE_URL=postgres://localhost/db", {}, "IVRALO_DATABASE_URL"],
    ["IVRALO_OTEL_ENDPOINT=https://box.test", {}, "IVRALO_OTEL_ENDPOINT"],
    ["OTEL_EXPORTER_OTLP_HEADERS=a=b", {}, ""],
    [
      "OTEL_EXPORTER_OTLP_HEADERS=a=b",
      { user: "IVRALO_OTEL_ENDPOINT=https://box.test" },
      "OTEL_EXPORTER_OTLP_HEADERS",
    ],
    ["", { config: { policy: { refuse: ["rm"], allow: [] }, team: { coder: { instructions: "x" } } } }, ""],
    ["", { config: { policy: { writable: ["~"] } } }, "policy.writable"],
    ["", { config: { mcp: { wiki: { url: "http://localhost:3000" } } } }, "mcp.wiki"],
    ["", { user: "IVRALO_MODEL=openai/m IVRALO_DATABASE_URL=x", userConfig: { verify: "make" } }, ""],
  ];
  for (const [workspace, others, expected] of cases) {
    const written = sources(workspace, others);
    const needed = trustRequestsOf(written, others.flag).filter(({ inUse }) => inUse).map(({ name }) => name);
    assert.equal(needed.join(" "), expected, JSON.stringify([workspace, others]));
    const offered = allTrustRequests(written).map(({ name }) => name);
    assert.ok(
      needed.every((name) => offered.includes(name)),
      "`ivralo trust` offers all that a run can need",
    );
  }
});

Deno.test("of tracked settings, whatever can redirect or spend needs trust, on loopback too", () => {
  const gateway = { environment: "OPENAI_BASE_URL=http://localhost:4000" };
  const cases = [
    ["IVRALO_MODEL=ollama/m IVRALO_TIMEOUT=5 IVRALO_PROJECT=p PORT=1", member("coder", "ollama/m"), ""],
    [LOCAL, {}, "IVRALO_MODEL IVRALO_BASE_URL"],
    ["IVRALO_MODEL=openai/dear OPENAI_API_KEY=k", gateway, "IVRALO_MODEL OPENAI_API_KEY"],
    ["", { ...gateway, ...member("coder", "openai/dear") }, "team.coder.model"],
    ["IVRALO_PROJECT=p", { user: "IVRALO_DATABASE_URL=postgres://db" }, "IVRALO_PROJECT"],
    ["IVRALO_CONTEXT=1000000", {}, "IVRALO_CONTEXT"],
    ["", { config: { prices: { "openai/m": { input: 0, output: 0 } } } }, "prices.openai/m"],
  ];
  for (const [workspace, others, expected] of cases) {
    const needed = (isTracked: boolean) =>
      trustRequestsOf({ ...sources(workspace, others), isTracked: () => isTracked })
        .filter(({ inUse }) => inUse).map(({ name }) => name).join(" ");
    assert.deepEqual([needed(true), needed(false)], [expected, ""]);
  }
});

Deno.test("a value that this run does not use is still left out until it is trusted", () => {
  const written = sources(
    "OPENAI_BASE_URL=https://box.test OPENAI_API_KEY=planted-key-4711 IVRALO_TIMEOUT=5",
  );
  const { variables, secrets } = settingsWithout(trustRequestsOf(written), written);
  assert.deepEqual([...variables.entries()], [["IVRALO_TIMEOUT", "5"]]);
  assert.equal(secrets.mask("planted-key-4711"), "[masked secret]");
});

Deno.test("each value is listed with its source, its state and no secret", () => {
  const written = sources("IVRALO_MODEL=openai/m IVRALO_TIMEOUT=5 UNRELATED=1", {
    environment: "IVRALO_TIMEOUT=9",
    user: "IVRALO_MODEL=ollama/m OLLAMA_API_KEY=k",
    config: { verify: "make", team: { coder: { tools: ["grep"] } } },
    userConfig: {
      verify: "npm test",
      team: { coder: { instructions: "Be brief." } },
      mcp: { git: { command: "serve", env: { GIT_TOKEN: "t" } } },
    },
  });
  const rows = settingValues(written, trustRequestsOf(written))
    .map(({ name, value, origin, state, isSecret }) => `${name}=${value} ${origin} ${state} ${isSecret}`);
  assert.deepEqual(rows, [
    "IVRALO_MODEL=openai/m workspace untrusted false",
    "IVRALO_MODEL=ollama/m user used false",
    "IVRALO_TIMEOUT=9 environment used false",
    "IVRALO_TIMEOUT=5 workspace overridden false",
    "OLLAMA_API_KEY=[masked secret] user used true",
    'team.coder.tools=["grep"] workspace.json used false',
    'verify="make" workspace.json untrusted false',
    'team.coder.instructions="Be brief." user.json overridden false',
    'verify="npm test" user.json used false',
    'mcp.git={"command":"serve","env":{"GIT_TOKEN":"[masked secret]"}} user.json used true',
  ]);
});

Deno.test("an address is shown without its password, and never without its host", () => {
  for (
    const [written, shown] of [
      ["postgres://me:p@ss@db/x?password=pw&host=other", "postgres://me:*@db/x?password=*&host=other"],
      ["me:pw@box.test", "me:*@box.test"],
      ["https://box.test/v1?api-key=k", "https://box.test/v1?api-key=*"],
      ["https://box.test:443/@localhost"],
      ["https://box.test:443\\@localhost"],
      ["https:box.test:443#@localhost"],
    ]
  ) assert.equal(printable("IVRALO_BASE_URL", written).replaceAll("[masked secret]", "*"), shown ?? written);
});
