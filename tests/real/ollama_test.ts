import assert from "node:assert/strict";
import { modelSteps, WIRES } from "../support/model.ts";
import { tempProject } from "../support/project.ts";
import { answersFromAFile, ONE_TOOL, overflows, PATIENT } from "../support/real-model.ts";

const OLLAMA_HOST = Deno.env.get("OLLAMA_HOST")!;
const IVRALO_MODEL = Deno.env.get("IVRALO_MODEL")!;
const env = { OLLAMA_HOST, IVRALO_MODEL };

Deno.test("with no model set, Ollama's is found, and answers a question by reading a file", () =>
  answersFromAFile({ OLLAMA_HOST }, {}));

Deno.test("in a small window each request fits and holds its task, and the trace says what went", async () => {
  const ports = { web: 8421, mail: 2593, chat: 6107, print: 9358, time: 4710 };
  await using project = await tempProject(ONE_TOOL);
  const options = { env: { ...PATIENT, ...env, IVRALO_CONTEXT: "1024" } };
  let traces = "";
  for (const [server, port] of Object.entries(ports)) {
    await project.write(`${server}.md`, `The server listens on port ${port}.\n`);
    const task = `Read the file at the path "${server}.md". Which port does that server listen on?`;
    const run = await project.json(["run", "-s", "ports", task], options);
    const trace = (await project.ivralo(["trace"])).stdout;
    console.log(trace);
    traces += trace;
    assert.equal(run.status, "ok");
    // Once its earlier calls are out of sight, so small a model may guess instead. The trace must say so.
    if (!run.answer.includes(port)) assert.match(trace, /which no tool output supports/);
    for (const [i, { usage, window }] of modelSteps(run).entries()) {
      assert.ok(window === 1024 && usage.input + usage.output <= window);
      const { stdout } = await project.ivralo(["trace", "--request", String(i + 1), "--raw"]);
      assert.ok(stdout.includes(JSON.stringify(task)));
    }
  }
  assert.match(traces, /left out/);
});

Deno.test("a model that Ollama does not have is named, with the way to get it", async () => {
  await using project = await tempProject();
  const { code, stderr } = await project.ivralo(["run", "-m", "ollama/absent", "hi"], { env });
  assert.match(stderr, /NOT_FOUND: .*ollama pull absent/);
  assert.equal(code, 1);
});

for (const wire of WIRES.filter(({ name }) => name !== "Ollama")) {
  const variables = wire.env(OLLAMA_HOST);
  variables.IVRALO_MODEL = variables.IVRALO_MODEL.replace("scripted", IVRALO_MODEL.replace("ollama/", ""));
  Deno.test(`${wire.name}: a question is answered by reading a file`, () => answersFromAFile(variables));
}

Deno.test("an overflow is refused, not truncated, and the session goes on", () =>
  overflows({ ...env, IVRALO_CONTEXT: "3072" }));
