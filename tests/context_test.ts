// `contextAt` against what a server got, and on the parts of the record that come from a file.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { contextAt } from "../src/record/context.ts";
import { parseExport } from "../src/record/export-file.ts";
import { textOf } from "../src/record/message.ts";
import { modelSteps, threadOf } from "../src/record/thread.ts";
import { calls, fails, says, together } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { delegates } from "./support/team.ts";

const page = (lines: number) => "ordinary words that fill a line of a page\n".repeat(lines);
const exported = async (project) =>
  (await project.ivralo(["export", "--format", "json", "--out", "-"])).stdout;

/** A message as Chat Completions has it, without its ids. */
function onTheWire(message) {
  if (message.role === "tool") return message.results.map((result) => ["tool", textOf(result), []]);
  if (message.role !== "assistant") return [[message.role, textOf(message), []]];
  return [["assistant", message.reply.text, message.reply.calls.map((call) => call.arguments)]];
}

Deno.test("whatever a session's turns and cuts, the record's context of a request is what was sent", async () => {
  const turns = fc.constantFrom(
    [calls("read_file", { path: "long" })],
    [together(calls("read_file", { path: "short" }), calls("read_file", { path: "absent" }))],
    [together(
      calls("write_file", { path: "new", content: page(900) }),
      calls("read_file", { path: "short" }),
    )],
    [fails(503, {}, { "retry-after": "0" }), calls("list_files")],
    [says(""), calls("grep", { pattern: "page" })],
    [{ text: "Half a", cutOff: true }, calls("list_files", { glob: "s*" })],
    [delegates("researcher", "look"), calls("read_file", { path: "long" }), says("Seen.")],
  );
  const sessions = await fc.sample(
    fc.array(fc.array(turns, { minLength: 3, maxLength: 5 }), { minLength: 3, maxLength: 3 }),
    { seed: 2, numRuns: 6 },
  );
  const cuts = [];
  await Promise.all(sessions.map(async (scripts, i) => {
    await using project = await tempProject({ long: page(200), short: page(2) });
    const sent = [];
    for (const script of scripts) {
      const options = { env: { IVRALO_CONTEXT: `${3000 + 1000 * i}` }, input: page(20 * i) };
      sent.push(
        ...(await project.run([...script.flat(), says("Done.")], ["-y", "-s", "work"], options)).requests,
      );
    }
    const { runs } = parseExport(await exported(project), "export");
    const byId = new Map(runs.map((run) => [run.id, run]));
    const contexts = runs.flatMap((run) =>
      modelSteps(run).map((step) => contextAt(threadOf(run, byId), step))
    );
    assert.deepEqual(
      contexts.map((context) => context.flatMap(onTheWire)),
      sent.map(({ body }) =>
        body.messages.map((
          { role, content, tool_calls = [] },
        ) => [role, content, tool_calls.map((call) => call.function.arguments)])
      ),
    );
    cuts.push(...runs.flatMap(modelSteps).flatMap(({ leftOut }) => leftOut?.cut ?? []));
  }));
  assert.ok(cuts.some(({ quotes }) => quotes) && cuts.some(({ dropped, task }) => dropped > task));
});

/** Another agent's run: its own names for tools, no request's bytes, an image and a summary. */
function foreignExport() {
  const id = "ab".repeat(16);
  const image = { type: "image", mediaType: "image/png", data: "iVBORw0KGgo=" };
  const asks = (text, ...ids) => ({
    kind: "model",
    name: "maker/model",
    attempt: 1,
    reply: { text, calls: ids.map((id) => ({ id, name: "Read", arguments: "{}" })) },
  });
  const reads = (callId, file, text) => ({
    kind: "tool",
    name: "Read",
    callId,
    args: { file_path: file },
    action: { kind: "read", subject: file, keys: ["file_path"] },
    source: { file, line: 40 },
    output: text,
    shown: text,
  });
  const answer = "The timeout is 45 seconds. The port is 8421.";
  const steps = [
    {
      kind: "member",
      name: "main",
      parent: null,
      model: "maker/model",
      instructions: "",
      tools: "[]",
      task: "Look.",
      images: [image],
      answer,
    },
    asks("", "a"),
    reads("a", "old.toml", "retries = 3"),
    asks("", "b"),
    reads("b", "unseen.toml", "port = 8421"),
    { kind: "summary", name: "summary", text: "The port is 8421.", through: { run: id, step: 5 } },
    asks("", "c"),
    reads("c", "app.toml", "[server]\ntimeout = 45"),
    asks(answer),
  ].map((step, i) => ({
    n: i + 1,
    parent: 1,
    member: "main",
    startedAt: i,
    endedAt: i + 1,
    failure: null,
    ...step,
  }));
  const fields = {
    session: "theirs",
    follows: null,
    replayOf: null,
    startedAt: 0,
    endedAt: 9,
    status: "ok",
    failure: null,
  };
  return JSON.stringify({
    format: "ivralo",
    version: 2,
    run: id,
    runs: [{ id, ...fields, origin: { agent: "other" }, prompt: "Look.", answer, steps }],
  });
}

Deno.test("a run with other tools, no bytes, an image and a summary reads in every view", async () => {
  await using project = await tempProject({ "run.json": foreignExport() });
  const show = async (...args) => (await project.ivralo(args)).stdout;
  assert.match(
    await show("trace", "run.json"),
    /from other[^]*Read +old\.toml[^]*summary[^]*The port is 8421/,
  );
  assert.match(
    await show("trace", "run.json", "--request", "2"),
    /not recorded[^]*Look\.\n +\[image\/png\][^]*retries = 3/,
  );
  const last = await show("trace", "run.json", "--request", "last");
  assert.match(last, /Look\.[^]*The port is 8421[^]*timeout = 45/);
  assert.doesNotMatch(last, /retries/);
  const raw = await project.ivralo(["trace", "run.json", "--request", "1", "--raw"]);
  assert.deepEqual([raw.code, /were not recorded/.test(raw.stderr)], [2, true]);
  for (const format of ["html", "md"]) {
    assert.match(await show("export", "run.json", "--format", format, "--out", "-"), /summary[^]*app\.toml/);
  }

  // A summary is a model's words, and the read that it replaced was in no request.
  const { claims } = await project.json(["why", "--run", "run.json"]);
  assert.deepEqual(claims.map(({ verdict, sources }) => [verdict, sources[0]?.file, sources[0]?.line]), [
    ["found", "app.toml", 41],
    ["unsupported", undefined, undefined],
  ]);
});
