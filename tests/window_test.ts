import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import * as fc from "fast-check";
import { ContextWindow } from "../src/agent/window.ts";
import { contextAt, conversationOf } from "../src/record/context.ts";
import { sum, textOf, textsOf, tokensOf } from "../src/record/message.ts";
import { calls, fails, type Received, says, scriptedModel, together } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const prose = (lines: number, word = "line") =>
  Array.from({ length: lines }, (_, i) => `${word} of ordinary words that fill a page ${i}\n`).join("");
const FILES = Object.fromEntries([0, 1, 2, 3, 4].map((i) => [`${i}.txt`, prose(50, `file${i}`)]));
const reads = (i: number) => calls("read_file", { path: `${i % 5}.txt` });
const OVERFLOW = { error: { code: "context_length_exceeded", message: "Too long" } };
const modelSteps = (run) => run.steps.filter(({ kind }) => kind === "model");

/** A model that counts a token for every few bytes, and refuses what its window cannot hold. */
function modelWithWindow(window: number, bytesPerToken: number, reply) {
  let n = 0;
  const model = scriptedModel(({ raw }) => {
    const input = Math.ceil(raw.length / bytesPerToken);
    return input > window
      ? Response.json(OVERFLOW, { status: 400 })
      : { ...reply(n++), usage: { input, output: 9 } };
  });
  return Object.assign(model, { env: { ...model.env, IVRALO_CONTEXT: String(window) } });
}

function assertPaired({ body: { messages } }: Received) {
  assert.deepEqual(
    messages.filter(({ role }) => role === "tool").map((message) => message.tool_call_id),
    messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id),
  );
}

/** A task to which turns are added by hand. `fit` begins a request, and `answer` gives it its reply and results. */
function handMadeTask(window: number) {
  const steps = [{ n: 1, kind: "member", parent: null, instructions: "instructions", task: "task" }];
  const add = (fields) =>
    steps[steps.push({ n: steps.length + 1, parent: 1, endedAt: 1, failure: null, ...fields }) - 1];
  const thread = { run: { id: "run", steps }, earlier: [] };
  const conversation = conversationOf(thread, 1);
  let request, contextWindow;
  return {
    conversation,
    fit() {
      contextWindow ??= new ContextWindow(conversation, [], { id: "m", window });
      request = add({ kind: "model", name: "m", window });
      request.leftOut = contextWindow.fit(request);
      return { messages: contextAt(thread, request), leftOut: request.leftOut };
    },
    answer(calls, results) {
      request.reply = { text: "", calls };
      for (const result of results) add({ kind: "tool", ...result });
    },
  };
}

const beginsWith = (request: Received, before: Received) =>
  JSON.stringify(request.body.messages).startsWith(JSON.stringify(before.body.messages).slice(0, -1));

Deno.test("300 steps in 8,000 tokens: the task stays, the start seldom changes, and history is small", async (t) => {
  await using project = await tempProject(FILES);
  await using model = modelWithWindow(8000, 4, (n) => n < 300 ? reads(n) : says("done"));
  const run = await project.json(["run", "the code word is ZEBRA"], { env: model.env });
  assert.deepEqual([run.answer, run.failures], ["done", {}]);
  const { requests } = model;
  for (const request of requests) {
    assert.equal(request.body.messages[1].content, "the code word is ZEBRA");
    assertPaired(request);
  }
  assert.ok(
    requests.slice(1, 301).every(({ body }, i) => body.messages.at(-1).content.includes(`file${i % 5}`)),
  );
  const cuts = requests.slice(1).filter((request, i) => !beginsWith(request, requests[i])).length;
  const bytes = sum(
    [...Deno.readDirSync(join(project.root, ".ivralo"))],
    ({ name }) => Deno.statSync(join(project.root, ".ivralo", name)).size,
  );
  assert.ok(cuts <= 100, `${cuts} cuts`);
  assert.ok(bytes < 1_500_000, `${bytes} bytes`);

  const leftOut = modelSteps(run).flatMap((step) => step.left_out ?? []);
  assert.deepEqual([leftOut[0].outputs > 0, leftOut[0].messages, leftOut.at(-1).messages > 500], [
    true,
    0,
    true,
  ]);
  assert.match((await project.ivralo(["trace"])).stdout, /left out/);
  const hash = (bytes) => createHash("sha256").update(bytes).digest("hex");
  const raw = await project.ivralo(["trace", "--request", "200", "--raw"]);
  assert.equal(hash(raw.bytes), hash(requests[199].raw));

  await t.step("the next run begins as the last request did", async () => {
    await project.ivralo(["run", "-c", "and?"], { env: model.env });
    assert.ok(beginsWith(requests[301], requests[300]));
  });
});

Deno.test("the provider's counts correct the guess", async () => {
  await using project = await tempProject(FILES);
  await using model = modelWithWindow(12_000, 1.5, (n) => n < 25 ? reads(n) : says("done"));
  assert.deepEqual((await project.json(["run", "go"], { env: model.env })).failures, {});
});

Deno.test("many calls in one reply, long arguments and dense output all fit", async () => {
  await using project = await tempProject({
    ...FILES,
    "big.txt": prose(3000),
    "dense.txt": "数据\n".repeat(9000),
  });
  const script = [
    together(
      ...Array.from({ length: 12 }, (_, i) => calls("read_file", { path: "big.txt", from_line: i + 1 })),
    ),
    together(
      calls("write_file", { path: "a", content: prose(380) }),
      calls("read_file", { path: "big.txt" }),
    ),
    calls("write_file", { path: "b", content: prose(2000) }),
    calls("read_file", { path: "dense.txt" }),
    says("done"),
  ];
  await using model = modelWithWindow(8000, 4, (n) => script[n]);
  assert.deepEqual((await project.json(["run", "--yes", "go"], { env: model.env })).failures, {});
  const results = model.requests[1].body.messages.slice(-12);
  assert.ok(results.every(({ content }) => content.includes("ordinary words")));
  assert.match(model.requests[3].body.messages.at(-1).content, /done: write_file \{"path":"b"/);
  model.requests.forEach(assertPaired);
});

Deno.test("Ollama: an oversized task is named and never sent, and the session goes on", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([says("hello"), says("still here")]);
  const env = { ...model.ollamaEnv, IVRALO_CONTEXT: "4096" };
  await project.ivralo(["run", "remember OTTER"], { env });
  const { code, stderr } = await project.ivralo(["run", "-c", "ZEBRA", "-"], {
    env,
    input: "filler ".repeat(8000),
  });
  assert.match(stderr, /RESOURCE_EXHAUSTED: The task is too large.*window of 4,096/);
  assert.deepEqual([code, model.requests.length], [1, 1]);

  const run = await project.json(["run", "-c", "go on"], { env });
  assert.equal(run.answer, "still here");
  assert.equal(modelSteps(run)[0].left_out.messages, 1);
  assert.match(JSON.stringify(model.requests[1].body), /OTTER.*ZEBRA.*left out.*go on/);
});

Deno.test("a window smaller than the instructions and schemas is one clear failure", async () => {
  await using project = await tempProject();
  const { code, stderr } = await project.run([], [], { env: { IVRALO_CONTEXT: "500" } });
  assert.match(stderr, /The instructions .* tool schemas take about .*IVRALO_CONTEXT/);
  assert.deepEqual([code, (await project.json(["trace"])).failures], [1, { RESOURCE_EXHAUSTED: 1 }]);
});

Deno.test("after an overflow of an unknown window, the next run shortens first and stays so", async () => {
  await using project = await tempProject(FILES);
  const first = await project.run([reads(0), reads(1), reads(2), reads(3), fails(400, OVERFLOW)]);
  assert.deepEqual([first.code, first.requests.length], [1, 5]);
  const [second] = (await project.run([says("ok")], ["-c"])).requests;
  assert.ok(second.raw.length < first.requests[4].raw.length - 4000);
  assert.ok(modelSteps(await project.json(["trace"]))[0].left_out.outputs > 0);
  assert.ok(beginsWith((await project.run([says("ok")], ["-c"])).requests[0], second));
});

Deno.test("a prompt that overflowed an unknown window does not block the session", async () => {
  await using project = await tempProject();
  for (const lines of [300, 30_000]) {
    await project.run([fails(400, OVERFLOW)], [], { input: prose(lines) });
    const { requests } = await project.run([says("ok")], ["-c"]);
    assert.ok(requests[0].raw.length < 8000);
  }
});

Deno.test("whatever the turns, a request fits, holds its task and pairs calls with results", async () => {
  const size = fc.oneof(fc.nat(300), fc.nat(30_000));
  const turn = fc.array(fc.tuple(size, size), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.property(
      fc.integer({ min: 1000, max: 20_000 }),
      fc.array(turn, { maxLength: 25 }),
      (tokens, turns) => {
        const task = handMadeTask(tokens);
        task.fit();
        for (const sizes of turns) {
          const calls = sizes.map(([length], i) => ({
            id: `${i}`,
            name: "t",
            arguments: "a".repeat(length),
          }));
          const steps = sizes.map(([, length], i) => ({
            callId: `${i}`,
            endedAt: 1,
            shown: "b".repeat(length),
          }));
          task.answer(calls, steps);
          const { messages } = task.fit();
          assert.ok(sum(messages, tokensOf) <= tokens);
          assert.equal(textOf(messages[1]), "task");
          assert.match(messages.map(({ role }) => role[0]).join(""), /^suu?(at)*$/);
        }
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});

Deno.test("over 2,000 turns, fitting a late request looks at no more messages than an early one", () => {
  const { conversation, fit, answer } = handMadeTask(8000);
  let looks = 0;
  conversation.messages = new Proxy(conversation.messages, { get: (list, key) => (looks++, list[key]) });
  fit();
  const reply = { text: "", calls: [{ id: "1", name: "read_file", arguments: "{}" }] };
  const quarters = [0, 1, 2, 3].map(() => {
    looks = 0;
    for (let turn = 0; turn < 500; turn++) {
      answer(reply.calls, [{ callId: "1", shown: prose(50) }]);
      fit();
    }
    return looks;
  });
  assert.ok(quarters[3] < 1.2 * quarters[1], String(quarters));

  const { messages, leftOut } = fit();
  const gone = conversation.messages.filter((message) => !messages.includes(message));
  assert.equal(leftOut.outputs + leftOut.messages, gone.length);
  assert.equal(leftOut.characters, sum(gone.flatMap(textsOf), (text) => text.length));
});
