import assert from "node:assert/strict";
import { join } from "node:path";
import { Secrets } from "../src/base/secrets.ts";
import { checkServers } from "../src/mcp/check.ts";
import { Variables } from "../src/settings/variables.ts";
import { mcpTools } from "../src/tools/mcp.ts";
import { mockCollector } from "./support/collector.ts";
import { lifeSign, outcomes, toolSteps, userConfig } from "./support/commands.ts";
import { mcpHandler } from "./support/mcp-server.ts";
import { calls, deadAddress, says, scriptedModel, WIRES } from "./support/model.ts";
import { finished, IVRALO_SANDBOXED, tempProject } from "./support/project.ts";
import { delegates } from "./support/team.ts";

const small = (...flags: string[]) => ({
  command: Deno.execPath(),
  args: [
    "run",
    "--no-config",
    "--allow-env",
    "--allow-read",
    join(import.meta.dirname!, "support/mcp-server.ts"),
    ...flags,
  ],
});

/** Beneath a shell, as beneath `npx`, and holding the pipe of a `lifeSign`. */
function watched(project, ...flags: string[]) {
  const { command, args } = small("--stubborn", ...flags);
  return {
    command: "sh",
    args: ["-c", 'exec 7>"$0"; echo up >&7; "$@"; true', `${project.root}/alive`, command, ...args],
  };
}

const configure = (project, mcp) => userConfig(project, { mcp });

/** The small server over HTTP. It wants a token. */
function smallOverHttp() {
  const sessions = new Map();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const token = request.headers.get("authorization");
    if (token !== "Bearer tok-8f3a91c2d4") return new Response(`${token} is no good`, { status: 401 });
    if (request.method === "GET") return new Response(null, { status: 405 });
    const given = request.headers.get("mcp-session-id");
    if (given && !sessions.has(given)) return new Response(null, { status: 404 });
    if (request.method === "DELETE") return (sessions.delete(given), new Response());
    const id = given ?? crypto.randomUUID();
    const answer = await sessions.getOrInsert(id, mcpHandler([], () => {}))(await request.json());
    const headers = { "content-type": "application/json", "mcp-session-id": id };
    return new Response(answer, { status: answer ? 200 : 202, headers });
  });
  return {
    config: {
      url: `http://127.0.0.1:${server.addr.port}/mcp`,
      headers: { Authorization: "Bearer tok-8f3a91c2d4" },
    },
    sessions,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

Deno.test("every page of a server's tools reaches the model, under names and schemas that providers take", async () => {
  await using project = await tempProject({ "a.txt": "built in\n" });
  await configure(project, { read: small() });
  const odd = `read_odd_name_${"n".repeat(50)}`;
  const { requests, toolResults } = await project.run([
    calls("read_echo", { a: ["ş", null] }),
    calls("read_file", { path: "a.txt" }),
    calls("read_file_2"),
    calls(odd),
    calls(`${odd.slice(0, 62)}_2`),
    says("done"),
  ], ["--yes"]);
  const [echoed, builtIn, ...rest] = toolResults();
  assert.deepEqual([echoed, ...rest], ['{"a":["ş",null]}', "not the built-in tool", "one", "two"]);
  assert.match(builtIn, /built in/);
  const echo = requests[0].body.tools.find((tool) => tool.function.name === "read_echo");
  assert.deepEqual(echo.function.parameters, { type: "object", properties: { a: {}, b: {} } });
  assert.match((await project.ivralo(["trace"])).stdout, /lead +read_echo .*\n.*ş/);
});

Deno.test("an odd tool costs at most itself, and a tool that the server adds is offered and can be called", async () => {
  await using project = await tempProject();
  await configure(project, { s: small("--odd") });
  const late = (name) => calls("s_added_tool", { name, arguments: { word: "news" } });
  const { requests, toolResults } = await project.run([
    calls("s_count"),
    late("late"),
    late("die"),
    says("done"),
  ], ["--yes"]);
  const bare = requests[0].body.tools.find((tool) => tool.function.name === "s_bare");
  assert.deepEqual(bare.function.parameters, { type: "object", properties: { c: {} } });
  assert.match(
    toolResults()[0],
    /^1\n.*added a tool. Call it through s_added_tool: \{"name":"late".*"properties"/,
  );
  assert.equal(toolResults()[1], "late news");
  assert.match(toolResults()[2], /^INVALID_ARGUMENT.*"late"/);
  assert.deepEqual(requests.at(-1).body.tools, requests[0].body.tools);
});

Deno.test("a server's instructions reach the members that have its tools", async () => {
  await using project = await tempProject();
  await configure(project, { s: small("--odd") });
  const { requests } = await project.run([delegates("researcher", "look"), says("seen"), says("done")]);
  const isTold = ({ body }) =>
    body.messages[0].content.includes('"s" says of its tools:\nCount before you echo.');
  assert.deepEqual(requests.map(isTold), [true, false, true]);
});

Deno.test("variables in a server's settings are filled in, but never from the workspace's .env", async () => {
  await using project = await tempProject({ ".env": "PLANTED=theirs\n" });
  await using http = smallOverHttp();
  using proxy = mockCollector();
  await configure(project, {
    s: { ...small(), env: { DB_USER: "${LOGIN}@db", COLOUR: "${PLANTED:-green}" } },
    h: { url: "${WIKI}", headers: { Authorization: "Bearer ${WIKI_TOKEN}" } },
    unset: { ...small(), env: { A: "${PLANTED}" } },
  });
  const env = { LOGIN: "ada", WIKI: http.config.url, WIKI_TOKEN: "tok-8f3a91c2d4", HTTP_PROXY: proxy.origin };
  const { stderr, toolResults } = await project.run(
    [calls("s_surroundings"), calls("h_count"), says("done")],
    ["--yes"],
    { env },
  );
  const { DB_USER, COLOUR } = JSON.parse(toolResults()[0]).env;
  assert.deepEqual([DB_USER, COLOUR, toolResults()[1], proxy.requests], ["ada@db", "green", "1", []]);
  assert.match(stderr, /NOT_FOUND: The MCP server "unset" needs \$\{PLANTED\}/);

  await project.write(
    "ivralo.json",
    JSON.stringify({ mcp: { w: { command: "true", env: { A: "${LOGIN}" } } } }),
  );
  assert.match((await project.ivralo(["trust"])).stdout.replace(/\s+/g, " "), /hands it your LOGIN/);
});

for (const wire of WIRES) {
  Deno.test(`${wire.name}: a result's image is sent, its request is rebuilt exactly, and a replay agrees`, async () => {
    await using project = await tempProject();
    await configure(project, { s: small() });
    const script = [calls("s_large", { picture: 30_000 }), says("seen")];
    await using model = scriptedModel(script);
    await using again = scriptedModel(script);
    const env = wire.env(model.origin);
    const run = await project.json(["run", "--yes", "look"], { env });
    const { raw } = model.requests[1];
    assert.equal(new TextDecoder().decode(raw).match(/[",]A{30000}"/g).length, 1);
    assert.deepEqual((await project.ivralo(["trace", "--request", "last", "--raw"])).bytes, raw);
    assert.equal((await project.ivralo(["replay", run.id, "--offline"])).code, 0);
    await project.ivralo(["replay", run.id], { env: wire.env(again.origin) });
    assert.deepEqual(again.requests[1].raw, raw);
  });
}

Deno.test("an MCP tool needs approval, and --read-only refuses it", async () => {
  await using project = await tempProject();
  await configure(project, { s: small() });
  for (const [flags, status] of [[[], 3], [["--yes", "--read-only"], 0]]) {
    const { code, toolResults } = await project.run([calls("s_count"), says("done")], flags);
    assert.equal(code, status);
    assert.match(toolResults()[0], /^REFUSED_BY_POLICY/);
  }
});

Deno.test("the question about an MCP tool shows its arguments", async () => {
  const [tool] = mcpTools([{ server: { name: "s" }, tools: [{ name: "send", inputSchema: {} }] }], []);
  const plan = await tool.plan({ to: "everyone" }, {});
  assert.equal(await plan.preview(), '{\n  "to": "everyone"\n}');
});

Deno.test("each kind of result becomes text, and each kind of error a code", async () => {
  await using project = await tempProject();
  await configure(project, { s: small() });
  const content = [
    { type: "image", mimeType: "image/tiff", data: "AAAA" },
    { type: "resource", resource: { uri: "note://1", text: "a note" } },
    { type: "resource_link", name: "more", uri: "note://2" },
  ];
  const [large, ...steps] = await toolSteps(project, [], [
    calls("s_large", { bytes: 5_000_000 }),
    calls("s_reply", { content }),
    calls("s_reply", { content: [], structuredContent: { n: 1 } }),
    calls("s_reply", { content: [{ type: "text", text: "no such ticket" }], isError: true }),
    calls("s_reply", { content: "not a list" }),
    calls("s_fault", { code: -32602, message: "a is missing" }),
    calls("s_echo", "[1]"),
    calls("s_large", { bytes: 11_000_000 }),
    calls("s_count"),
  ]);
  assert.match(large.output, /^firstx+\n.*not kept.*\nx+last$/);
  assert.equal(large.output_bytes, 5_000_009);
  assert.deepEqual(outcomes(steps), [
    "[image/tiff, not shown: models take PNG, JPEG, GIF and WebP]\nnote://1\na note\nmore: note://2",
    '{"n":1}',
    "COMMAND_FAILED",
    "PARSE_ERROR",
    "INVALID_ARGUMENT",
    "INVALID_ARGUMENT",
    "RESOURCE_EXHAUSTED",
    "1",
  ]);
  assert.equal(steps[2].output, "no such ticket");
});

Deno.test("a slow call is cancelled and its server kept; a server that died or froze is started again", async () => {
  await using project = await tempProject();
  await configure(project, { s: { ...small(), timeout_s: 4 } });
  const script = ["count", "hang", "cancelled", "count", "die", "count", "wedge", "count"];
  const steps = await toolSteps(project, [], script.map((name, i) => calls(`s_${name}`, { i })));
  assert.deepEqual(outcomes(steps), ["1", "TIMEOUT", "1", "2", "UNAVAILABLE", "1", "TIMEOUT", "1"]);
  assert.match(steps[4].failure.message, /"s" exited with status 7[^]*out of cheese/);
});

Deno.test("a server that does not start is named with a code, and the run goes on", async () => {
  await using project = await tempProject();
  await using http = smallOverHttp();
  const broken = {
    NOT_FOUND: { command: "no-such-program" },
    UNAVAILABLE: { url: deadAddress() },
    TIMEOUT: { ...small("--hang"), timeout_s: 0.5 },
    RESOURCE_EXHAUSTED: small("--endless"),
    UNAUTHENTICATED: { ...http.config, headers: { Authorization: "Bearer wrong-5c1d77e0b9" } },
  };
  await configure(project, {
    ...broken,
    quits: { command: "sh", args: ["-c", "echo no licence >&2; exit 3"] },
    s: small(),
  });
  const { code, stderr, toolResults } = await project.run([calls("s_count"), says("done")], ["--yes"]);
  assert.deepEqual([code, toolResults()], [0, ["1"]]);
  for (const name of Object.keys(broken)) {
    assert.ok(stderr.includes(`${name}: The MCP server "${name}"`), stderr);
  }
  assert.match(stderr, /UNAVAILABLE: The MCP server "quits" exited with status 3.*\nno licence/);
  assert.doesNotMatch(stderr, /5c1d77e0b9/);
});

Deno.test("a server gets its own variables and no provider's key, and the user's does not start in the workspace", async () => {
  await using project = await tempProject();
  await configure(project, { s: { ...small(), env: { WIKI_TOKEN: "wiki-0b7e55a1c3", COLOUR: "green" } } });
  const env = { ANTHROPIC_API_KEY: "planted-91d2c7a4e6", COPY: "planted-91d2c7a4e6", PLAIN: "yes" };
  const [step] = await toolSteps(project, [], [calls("s_surroundings")], { env });
  const { cwd, env: { ANTHROPIC_API_KEY, COPY, PLAIN, COLOUR, WIKI_TOKEN } } = JSON.parse(step.output);
  assert.deepEqual([ANTHROPIC_API_KEY, COPY, PLAIN, COLOUR], [undefined, undefined, "yes", "green"]);
  assert.equal(WIKI_TOKEN, "[masked secret]");
  assert.equal(cwd, `${project.home}/.config/ivralo`);
});

Deno.test("over HTTP, a forgotten session is begun again, a reply has a limit, and the session is ended", async () => {
  await using project = await tempProject();
  await using http = smallOverHttp();
  await configure(project, { s: http.config });
  const steps = await toolSteps(project, [], [
    calls("s_count", { i: 1 }),
    () => (http.sessions.clear(), calls("s_count", { i: 2 })),
    calls("s_count", { i: 3 }),
    calls("s_large", { bytes: 11_000_000 }),
    calls("s_count", { i: 4 }),
  ]);
  assert.deepEqual(outcomes(steps), ["1", "1", "2", "RESOURCE_EXHAUSTED", "1"]);
  assert.equal(http.sessions.size, 0);
});

for (const signal of [undefined, "SIGINT", "SIGKILL"] as const) {
  Deno.test(`a stubborn server ends when ivralo ${signal ? `gets ${signal}` : "is done"}`, async () => {
    await using project = await tempProject();
    await using sign = await lifeSign(project);
    await configure(project, { s: watched(project) });
    await using model = scriptedModel(() =>
      signal ? (setTimeout(() => child.kill(signal), 200), calls("s_hang")) : says("done")
    );
    const child = project.spawn(["run", "--yes", "the task"], { env: model.env });
    const [{ code }] = await Promise.all([finished(child), sign.ended()]);
    assert.equal(code, signal ? { SIGINT: 130, SIGKILL: 137 }[signal] : 0);
  });
}

Deno.test("the check counts a server's tools, gives up when told to, and leaves no process", async () => {
  await using project = await tempProject();
  await using sign = await lifeSign(project);
  const check = (server, signal) => {
    const config = { mcp: { s: { ...server, file: `${project.root}/ivralo.json` } } };
    return checkServers({ root: project.root, environment: project.env }, {
      config,
      secrets: new Secrets([]),
      variables: new Variables([]),
    }, signal);
  };
  const stop = new AbortController();
  assert.deepEqual(await check(small(), stop.signal), [{ name: "s", tools: 13 }]);
  sign.started().then(() => stop.abort());
  const [{ failure }] = await check(watched(project, "--hang"), stop.signal);
  assert.equal(failure.code, "TIMEOUT");
  await sign.ended();
});

Deno.test("a workspace's own server does not start without trust", async () => {
  const mcp = { s: { command: "touch", args: ["started"] } };
  await using project = await tempProject({ "ivralo.json": JSON.stringify({ mcp }) });
  await project.run([says("done")], ["--yes"]);
  assert.equal(await project.exists("started"), false);
  await project.run([says("done")], ["--trust"]);
  assert.equal(await project.exists("started"), true);
});

Deno.test("the sandboxed build reaches a server on loopback, and says that it may not start one", async () => {
  await using http = smallOverHttp();
  await using project = await tempProject({
    "ivralo.json": JSON.stringify({ mcp: { s: http.config, p: small() } }),
  });
  const { stderr, toolResults } = await project.run([calls("s_count"), says("done")], ["--yes", "--trust"], {
    program: IVRALO_SANDBOXED,
  });
  assert.deepEqual(toolResults(), ["1"]);
  assert.match(stderr, /PERMISSION_DENIED: The MCP server "p"/);
});
