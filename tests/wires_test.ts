// One suite, which every wire format has to pass.
import assert from "node:assert/strict";
import { exchange } from "./support/exchange.ts";
import { calls, fails, modelSteps, says, scriptedModel, together, WIRES } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const FILES = { "a.txt": "alpha\n", "b.txt": "beta\n" };
const reads = (path) => calls("read_file", { path });
const usage = { input: 1010, cached: 1000, output: 7 };

/** Each kind of refusal: its failure code, whether it is tried again, and the advice. */
const MEANINGS = {
  rateLimit: ["RATE_LIMITED", true, /Try again/],
  quota: ["RESOURCE_EXHAUSTED", false, /add credit/],
  busy: ["UNAVAILABLE", true, /Try again/],
  overflow: ["RESOURCE_EXHAUSTED", false, /context is too large/],
  badRequest: ["INVALID_ARGUMENT", false, /--request last|can call tools/],
  badKey: ["UNAUTHENTICATED", false, /Set a valid \w+_API_KEY/],
  unknownModel: ["NOT_FOUND", false, /ollama pull scripted|Check the model's name/],
};

for (const wire of WIRES) {
  const sendOnce = async (turn) => {
    await using model = scriptedModel([turn]);
    return await exchange(wire.env(model.origin));
  };

  Deno.test(`${wire.name}: text, parallel calls, usage, and reasoning sent back in later runs too`, async () => {
    await using project = await tempProject(FILES);
    await using model = scriptedModel([
      { ...together(reads("a.txt"), reads("b.txt")), reasoning: "Both are needed.", text: "Looking.", usage },
      says("Alpha and beta, çğı 😀."),
      says("Yes."),
    ]);
    const env = wire.env(model.origin);
    const run = await project.json(["run", "the task"], { env });
    assert.equal(run.answer, "Alpha and beta, çğı 😀.");
    const [first] = modelSteps(run);
    assert.equal(first.reasoning, "Both are needed.");
    assert.deepEqual([first.usage.input, first.usage.cache_read, first.usage.output], [1010, 1000, 7]);
    assert.equal(first.request_id, wire.requestIdHeader ? "req_1" : null);

    await project.ivralo(["run", "-c", "Sure?"], { env });
    const [[system, ...second], [, ...third]] = model.requests.slice(1).map(({ body }) => wire.read(body));
    assert.deepEqual(system, ["system", system[1].match(/^You are ivralo[^]*/)?.[0]]);
    assert.deepEqual(second, [
      ["user", "the task"],
      ["reasoning", wire.reasoningBack("Both are needed.", 1)],
      ["assistant", "Looking."],
      ["call", "call_1_0", "read_file", { path: "a.txt" }],
      ["call", "call_1_1", "read_file", { path: "b.txt" }],
      ["result", "call_1_0", "1\talpha"],
      ["result", "call_1_1", "1\tbeta"],
    ]);
    assert.deepEqual(third, [...second, ["assistant", run.answer], ["user", "Sure?"]]);
    const { bytes } = await project.ivralo(["trace", "--request", "1", "--raw"]);
    assert.deepEqual(bytes, model.requests[2].raw);
    const { stdout } = await project.ivralo(["trace", "--request", "1"]);
    assert.match(stdout, /You are ivralo[^]*Both are needed[^]*calls read_file \{"path":"b\.txt"\}[^]*beta/);
  });

  Deno.test(`${wire.name}: each kind of refusal has its code, its advice and its evidence`, async () => {
    const headers = wire.requestIdHeader && { [wire.requestIdHeader]: "req_9" };
    for (const [kind, { status, body, code }] of Object.entries(wire.refusals)) {
      const { failure, retry, overflow, response } = await sendOnce(fails(status, body, headers));
      const [failureCode, isRetried, advice] = MEANINGS[kind];
      assert.deepEqual([kind, failure.code, Boolean(retry)], [kind, failureCode, isRetried]);
      assert.equal(Boolean(overflow), kind === "overflow");
      assert.match(failure.message, advice);
      assert.deepEqual(response, {
        status,
        code: code ?? undefined,
        requestId: headers && "req_9",
        body: JSON.stringify(body),
      });
    }
  });

  Deno.test(`${wire.name}: a reply that breaks off keeps its text, and none of its calls`, async () => {
    const events = wire.events({ ...reads("a.txt"), text: "So far", usage }, 1);
    const whole = events.findIndex((event) =>
      /"(done":true|tool_calls"}|stop_reason|completed")/.test(JSON.stringify(event))
    );
    for (let length = 0; length <= whole; length++) {
      for (const ending of [[], [wire.errorEvent]]) {
        const { failure, retry, reply } = await sendOnce(
          wire.respond([...events.slice(0, length), ...ending]),
        );
        assert.deepEqual([failure.code, retry.cause, reply?.calls ?? []], ["UNAVAILABLE", "transient", []]);
        assert.equal(failure.message.includes("Overloaded"), ending.length > 0);
        if (length === whole) assert.equal(reply.text, "So far");
      }
    }
  });

  Deno.test(`${wire.name}: an error inside a 200 is classed by what it says`, async () => {
    for (const kind of ["rateLimit", "overflow", "badKey", "unknownModel"]) {
      const { failure } = await sendOnce(wire.respond([wire.refusals[kind].body]));
      assert.deepEqual([kind, failure.code], [kind, MEANINGS[kind][0]]);
    }
  });

  Deno.test(`${wire.name}: a reply that ran out of room is marked, and one in no format is an error`, async () => {
    const { failure, reply } = await sendOnce({ text: "It was a", cutOff: true });
    assert.deepEqual([failure, reply.text, reply.cutOff], [null, "It was a", true]);
    for (const [body, type] of [["<html>Sign in</html>", "text/html"], ["data: {oops\n\n", "text/plain"]]) {
      const { failure, retry } = await sendOnce(new Response(body, { headers: { "content-type": type } }));
      assert.deepEqual([failure.code, retry], ["PARSE_ERROR", undefined]);
    }
  });

  Deno.test(`${wire.name}: the key is sent, is masked where it is echoed, and follows no redirect`, async () => {
    const key = "a-key-made-for-this-test";
    await using elsewhere = scriptedModel([]);
    await using model = scriptedModel([
      fails(401, { error: { message: `Bad key ${key}` } }),
      Response.redirect(elsewhere.origin + wire.path, 307),
    ]);
    const env = { ...wire.env(model.origin), IVRALO_API_KEY: `"Bearer ${key}"` };
    assert.doesNotMatch(JSON.stringify(await exchange(env)), new RegExp(key));
    const { headers } = model.requests[0];
    assert.ok(headers.get("x-api-key") === key || headers.get("authorization") === `Bearer ${key}`);
    assert.match((await exchange(env)).failure.message, /Redirects are not followed/);
  });
}

Deno.test("a session can change model between runs, and reasoning goes only to its writer", async () => {
  await using project = await tempProject(FILES);
  await using model = scriptedModel(() =>
    model.requests.length % 2
      ? { ...reads("a.txt"), reasoning: `thought ${model.requests.length}` }
      : says("ok")
  );
  for (const [turn, wire] of [...WIRES, ...WIRES].entries()) {
    const place = WIRES.indexOf(wire);
    const env = wire.env(model.origin);
    const run = await project.json(["run", "-s", "mixed", "-m", env.IVRALO_MODEL + place, `task ${turn}`], {
      env,
    });
    assert.equal(run.answer, "ok");
    const { body, raw } = model.requests.at(-1);
    const sent = (kind) => wire.read(body).filter((each) => each[0] === kind).map((each) => each[1]);
    assert.equal(new Set(sent("call")).size, turn + 1);
    assert.deepEqual(sent("result"), sent("call"));
    const ownReplies = [2 * place + 1, 2 * turn + 1];
    assert.deepEqual(
      sent("reasoning"),
      [...new Set(ownReplies)].map((n) => wire.reasoningBack(`thought ${n}`, n)),
    );
    assert.deepEqual((await project.ivralo(["trace", "--request", "last", "--raw"])).bytes, raw);
  }
});

Deno.test("Anthropic: a prompt is marked for the cache, and thinking goes once what preceded it has changed", async () => {
  const wire = WIRES.find(({ path }) => path === "/v1/messages");
  await using project = await tempProject(FILES);
  await using model = scriptedModel([{ ...reads("a.txt"), reasoning: "Hm." }, says("one"), says("two")]);
  const env = wire.env(model.origin);
  await project.ivralo(["run", "first"], { env });
  await project.write("AGENTS.md", "Be brief.");
  await project.ivralo(["run", "-c", "second"], { env });
  const [, before, after] = model.requests.map(({ body }) => body);
  assert.deepEqual(
    [before.cache_control, before.system[0].cache_control],
    Array(2).fill({ type: "ephemeral" }),
  );
  assert.deepEqual(before.messages[1].content.map(({ type }) => type), ["thinking", "tool_use"]);
  assert.deepEqual(after.messages[1].content.map(({ type }) => type), ["tool_use"]);
});
