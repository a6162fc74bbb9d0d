// ivralo against the protocol's reference server, over both transports.
import assert from "node:assert/strict";
import { freePort, serve } from "../../scripts/real/programs.ts";
import { outcomes, toolSteps, userConfig } from "../support/commands.ts";
import { calls, says } from "../support/model.ts";
import { tempProject } from "../support/project.ts";

const EVERYTHING = Deno.env.get("MCP_EVERYTHING")!;
const STDIO = { command: EVERYTHING, args: ["stdio"] };

/** The server has no setting for its address, and would listen on all of them. */
const ON_LOOPBACK = `import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function (port, then) { return listen.call(this, Number(port), "127.0.0.1", then); };`;

async function overHttp(cleanup: AsyncDisposableStack, port = freePort()) {
  const url = `http://127.0.0.1:${port}/mcp`;
  const preload = `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`;
  const isUp = async () => Boolean(await (await fetch(url)).text());
  await serve(cleanup, ["node", "--import", preload, EVERYTHING, "streamableHttp"], {
    env: { PORT: `${port}` },
  }, isUp);
  return { url };
}

const slow = (duration: number, steps: number) =>
  calls("all_trigger-long-running-operation", { duration, steps });
const echo = (message: string) => calls("all_echo", { message });

for (const [transport, start] of [["stdio", () => STDIO], ["HTTP", overHttp]] as const) {
  Deno.test(`over ${transport}, tools are called and appear in the trace`, async () => {
    await using cleanup = new AsyncDisposableStack();
    await using project = await tempProject();
    await userConfig(project, { mcp: { all: await start(cleanup) } });
    const [image, roots, ...steps] = await toolSteps(project, [], [
      calls("all_get-tiny-image"),
      calls("all_get-roots-list"),
      echo("çğış İ"),
      calls("all_get-sum", { a: 2, b: 40 }),
      calls("all_get-sum", { a: "two" }),
    ]);
    assert.deepEqual(outcomes(steps), ["Echo: çğış İ", "The sum of 2 and 40 is 42.", "INVALID_ARGUMENT"]);
    assert.match(image.output, /\[an image\]/);
    assert.ok(roots.output.includes(`file://${project.root}`), roots.output);
    const { stdout } = await project.ivralo(["trace"]);
    assert.match(stdout, /lead +all_get-sum [^]*is 42\.[^]*failures: 1 INVALID_ARGUMENT\n$/);
  });

  Deno.test(`over ${transport}, silence is a timeout, and a report of progress is not silence`, async () => {
    await using cleanup = new AsyncDisposableStack();
    await using project = await tempProject();
    await userConfig(project, { mcp: { all: { ...await start(cleanup), timeout_s: 8 } } });
    const steps = await toolSteps(project, [], [slow(600, 1), slow(9, 9), echo("still here")]);
    assert.match(
      outcomes(steps).join("\n"),
      /^TIMEOUT\nLong running operation completed.*\nEcho: still here$/,
    );
  });
}

/** On the official SDK, and set to refuse every revision but the current one. */
const CURRENT_ONLY = `import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
function make() {
  const server = new McpServer({ name: "current", version: "1" }, { instructions: "Greet first." });
  server.registerTool("greet", {}, () => ({ content: [{ type: "text", text: "hello" }] }));
  return server;
}
if (!Deno.args[0]) serveStdio(make, { legacy: "reject" });
else Deno.serve({ hostname: "127.0.0.1", port: Number(Deno.args[0]) }, createMcpHandler(make, { legacy: "reject" }).fetch);`;

Deno.test("a server that speaks only the current revision is used, over both transports", async () => {
  await using cleanup = new AsyncDisposableStack();
  await using project = await tempProject();
  const script = `${Deno.env.get("MCP_PACKAGES")}/current-only.mjs`;
  await Deno.writeTextFile(script, CURRENT_ONLY);
  const [command, args, port] = [Deno.execPath(), ["run", "-A", script], freePort()];
  const url = `http://127.0.0.1:${port}/mcp`;
  await serve(
    cleanup,
    [command, ...args, `${port}`],
    { cwd: project.home },
    async () => Boolean(await (await fetch(url)).text()),
  );
  await userConfig(project, { mcp: { a: { command, args }, b: { url } } });
  const { requests, toolResults, stderr } = await project.run([
    calls("a_greet"),
    calls("b_greet"),
    says("done"),
  ], ["--yes"]);
  assert.deepEqual(toolResults(), ["hello", "hello"], stderr);
  assert.equal(requests[0].body.messages[0].content.match(/Greet first/g).length, 2);
});

Deno.test("a server that dies in mid-call is unavailable, and is used again once it is back", async () => {
  await using first = new AsyncDisposableStack();
  await using second = new AsyncDisposableStack();
  await using project = await tempProject();
  const port = freePort();
  await userConfig(project, { mcp: { all: await overHttp(first, port) } });
  const steps = await toolSteps(project, [], [
    () => (setTimeout(() => first.disposeAsync(), 2000), slow(600, 1)),
    echo("anyone?"),
    async () => (await overHttp(second, port), echo("back")),
  ]);
  assert.deepEqual(outcomes(steps), ["UNAVAILABLE", "UNAVAILABLE", "Echo: back"]);
});
