// The retry table, on real sockets.
import assert from "node:assert/strict";
import { mock } from "node:test";
import { exchange, liveModel } from "./support/exchange.ts";
import { calls, deadAddress, fails, modelSteps, says, scriptedModel } from "./support/model.ts";
import { finished, tempProject, until } from "./support/project.ts";
import { chat, OPENAI_REFUSALS } from "./support/wires/chat.ts";
import { responses } from "./support/wires/responses.ts";

const AT_ONCE = { "retry-after": "0" };
const HEADERS = "HTTP/1.1 200 OK\r\ncontent-length: 99999\r\n\r\n";
const refuses = ({ status, body }, headers = {}) => fails(status, body, headers);

async function attempts(server, env = {}) {
  await using project = await tempProject();
  const run = await project.json(["run", "--yes", "go"], { env: { ...chat.env(server.origin), ...env } });
  assert.equal(await project.exists("marker"), false);
  return { run, steps: modelSteps(run) };
}

/** A server that sends `text` and no more. */
function brokenServer(text: string, then: "hangs up" | "falls silent") {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const served = (async () => {
    for await (using connection of listener) {
      await connection.read(new Uint8Array(64_000));
      server.connections++;
      await connection.write(new TextEncoder().encode(text));
      if (then === "falls silent") await connection.readable.pipeTo(new WritableStream()).catch(() => {});
    }
  })();
  const server = {
    origin: `http://127.0.0.1:${listener.addr.port}`,
    connections: 0,
    [Symbol.asyncDispose]: () => (listener.close(), served),
  };
  return server;
}

Deno.test("a status is tried four times where that may help, and otherwise once", async () => {
  const table = [
    [4, "RATE_LIMITED", 429],
    [4, "UNAVAILABLE", 500, 501, 502, 503, 504, 520, 524, 529],
    [1, "INVALID_ARGUMENT", 400, 409, 422],
    [1, "UNAUTHENTICATED", 401],
    [1, "RESOURCE_EXHAUSTED", 402, 413],
    [1, "PERMISSION_DENIED", 403],
    [1, "NOT_FOUND", 404],
    [2, "TIMEOUT", 408],
  ];
  for (const [tries, code, ...statuses] of table) {
    for (const status of statuses) {
      await using model = scriptedModel(fails(status, { error: { message: "No" } }, AT_ONCE));
      const { run } = await attempts(model);
      assert.deepEqual([status, model.requests.length, run.failures], [status, tries, { [code]: tries }]);
    }
  }
});

Deno.test("a dropped connection is tried four times, with waits that double, and half a call never runs", async () => {
  const call = calls("write_file", { path: "marker", content: "x" });
  const events = chat.events({ ...call, text: "So far", usage: {} }, 1).slice(0, -3);
  const start = await chat.respond(events).text();
  const replies = ["", HEADERS + start];
  await Promise.all(replies.map(async (reply) => {
    await using server = brokenServer(reply, "hangs up");
    const { run, steps } = await attempts(server);
    assert.deepEqual([server.connections, run.failures], [4, { UNAVAILABLE: 4 }]);
    assert.match(run.failure.message, /was dropped/);
    assert.equal(steps[3].text, reply ? "So far" : undefined);
    const waits = steps.map((step) => step.retry_wait_ms);
    assert.ok([500, 1000, 2000].every((ms, i) => waits[i] <= ms && waits[i] >= ms * 0.75), String(waits));
    assert.equal(waits[3], undefined);
  }));
});

Deno.test("silence, before the headers or after them, is tried twice", async () => {
  await Promise.all(["", HEADERS].map(async (start) => {
    await using server = brokenServer(start, "falls silent");
    const { run } = await attempts(server, { IVRALO_TIMEOUT: "0.5" });
    assert.deepEqual([server.connections, run.failures], [2, { TIMEOUT: 2 }]);
    assert.match(run.failure.message, /sent nothing for 0.5s.*IVRALO_TIMEOUT/);
  }));
});

Deno.test("a refused connection is tried once", async () => {
  const { run } = await attempts({ origin: deadAddress() });
  assert.deepEqual(run.failures, { UNAVAILABLE: 1 });
  assert.match(run.failure.message, /refused the connection.*IVRALO_BASE_URL/);
});

Deno.test("a port that fetch will not use is tried once", async () => {
  // The Fetch standard lists it as bad.
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 6566 });
  const { run } = await attempts({ origin: `http://127.0.0.1:${listener.addr.port}` });
  assert.deepEqual(run.failures, { UNAVAILABLE: 1 });
  assert.match(run.failure.message, /port 6566 are blocked/);
});

Deno.test("the trace has a failed attempt's status, code, request id, body and size, though the next succeeded", async () => {
  await using project = await tempProject();
  const limited = refuses(OPENAI_REFUSALS.rateLimit, { "x-request-id": "req_81f2", "retry-after": "0.1" });
  const { code, stderr, requests } = await project.run([limited, says("ok")]);
  assert.deepEqual([code, requests[1].raw], [0, requests[0].raw]);
  assert.match(stderr, /RATE_LIMITED/);
  const { stdout } = await project.ivralo(["trace"]);
  const facts = `HTTP 429 rate_limit_exceeded request req_81f2 sent ${
    requests[0].raw.length
  } bytes attempt 1`;
  assert.ok(
    stdout.replace(/\s+/g, " ").includes(`${facts}, retried after 0.1s {"error":{"message":"Rate`),
    stdout,
  );
  assert.match(stdout, /\nfailures: 1 RATE_LIMITED\n$/);
});

Deno.test("spent quota, or a wait of a day, fails at once and says how it clears", async () => {
  const tomorrow = new Date(Date.now() + 86_400_000).toUTCString();
  for (
    const [refusal, advice] of [
      [refuses(OPENAI_REFUSALS.quota, AT_ONCE), /quota is spent: add credit/],
      [refuses(OPENAI_REFUSALS.rateLimit, { "retry-after": "86400" }), /wait of 24 hours/],
      [refuses(OPENAI_REFUSALS.rateLimit, { "retry-after": tomorrow }), /wait of 24 hours/],
      [refuses(OPENAI_REFUSALS.rateLimit, { "retry-after": "61" }), /wait of 2 minutes/],
    ]
  ) {
    await using model = scriptedModel([refusal]);
    assert.match((await attempts(model)).run.failure.message, advice);
  }
});

Deno.test("a wait is read however the server words it", async () => {
  for (
    const [headers, body, ms] of [
      [{ "retry-after": "60" }, {}, 60_000],
      [{ "retry-after": "2", "retry-after-ms": "1250" }, {}, 1250],
      [{ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, {}, 0],
      [{ "retry-after": "soon" }, {}, undefined],
      [{}, [{ error: { details: [{ retryDelay: "7s" }] } }], 7000],
      [
        {},
        { error: { message: "Limit 30000, used 29000. Please try again in 8.4s. Visit our page." } },
        8400,
      ],
      [{}, { error: { message: "Please try again in 28ms." } }, 28],
      [{}, { error: { message: "Rate limit is exceeded. Try again in 35 seconds." } }, 35_000],
      [{}, { error: { message: "Please retry after 6 seconds." } }, 6000],
      [{}, { error: { message: "Please try again in 0m12.5s" } }, 12_500],
      [{ "x-ratelimit-reset-tokens": "3s", "x-ratelimit-remaining-tokens": "0" }, {}, 3000],
      [{ "x-ratelimit-reset-requests": "6m0s", "x-ratelimit-remaining-requests": "99" }, {}, undefined],
    ]
  ) {
    await using model = scriptedModel([fails(429, body, headers)]);
    assert.deepEqual((await exchange(model.env)).retry, { cause: "transient", afterMs: ms });
  }
});

Deno.test("a rate limit inside a 200 is waited out as its message says", async () => {
  const error = { type: "error", code: "rate_limit_exceeded", message: "Please try again in 28ms." };
  await using model = scriptedModel([responses.respond([error]), says("ok")]);
  const { run, steps } = await attempts(model, responses.env(model.origin));
  assert.deepEqual([run.answer, run.failures, steps[0].retry_wait_ms], ["ok", { RATE_LIMITED: 1 }, 28]);
});

Deno.test("spent quota says when it renews, wherever the server gives the time", async () => {
  const end = Math.ceil(Date.now() / 60_000) * 60_000 + 5 * 3_600_000 + 30_000;
  const until = `wait 5 hours (until ${new Date(end).toJSON().slice(0, 16).replace("T", " ")} UTC)`;
  for (
    const [headers, fields] of [
      [{ "retry-after": new Date(end).toUTCString() }, {}],
      [{ "x-ratelimit-reset": String(end) }, {}],
      [{ "anthropic-ratelimit-tokens-reset": new Date(end).toJSON() }, {}],
      [{}, { resets_at: end / 1000 }],
      [{}, { metadata: { headers: { "X-RateLimit-Reset": String(end) } } }],
    ]
  ) {
    await using model = scriptedModel([
      fails(429, { error: { type: "usage_limit_reached", ...fields } }, headers),
    ]);
    const { failure, retry } = await exchange(model.env);
    assert.ok(failure.message.includes(until) && !retry, failure.message);
  }
});

Deno.test("x-should-retry is obeyed, but a 400 is never sent again", async () => {
  for (
    const [status, word, isRetried] of [[503, "false", false], [409, "true", true], [400, "true", false]]
  ) {
    await using model = scriptedModel([fails(status, {}, { "x-should-retry": word })]);
    assert.equal(Boolean((await exchange(model.env)).retry), isRetried);
  }
});

Deno.test("an overloaded server is given about 20 seconds, and the waits start afresh once it answers", async () => {
  const busy = refuses(OPENAI_REFUSALS.busy);
  await using model = scriptedModel([busy, busy, busy, says("ok"), busy]);
  const { send } = await liveModel(model.env);
  for (const longest of [2000, 6000, 18_000, 0, 2000]) {
    const { retry } = await send(new TextEncoder().encode("{}"), () => {}, new AbortController().signal);
    const ms = retry?.afterMs ?? 0;
    assert.ok(ms <= longest && ms >= longest * 0.75, `${ms} for ${longest}`);
  }
});

Deno.test("Ctrl-C ends a wait", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([fails(429, {}, { "retry-after": "60" })]);
  const child = project.spawn(["run", "go"], { env: model.env });
  await until(async () => /retried after/.test((await project.ivralo(["trace"])).stdout));
  child.kill("SIGINT");
  assert.equal((await finished(child)).code, 130);
  assert.equal((await project.json(["trace"])).status, "cancelled");
});

Deno.test("a local model may be silent for minutes, but not for ten", async () => {
  for (const [minutes, code] of [[2, undefined], [9, undefined], [10, "TIMEOUT"]]) {
    for (const env of ["env", "ollamaEnv"]) {
      using _clock = { [Symbol.dispose]: () => (mock.timers.reset(), mock.restoreAll()) };
      mock.timers.enable({ apis: ["setTimeout"] });
      let now = 0;
      mock.method(performance, "now", () => now);
      await using model = scriptedModel([() => {
        while (now < minutes * 60_000) now += 500, mock.timers.tick(500);
        return says("at last");
      }]);
      assert.equal((await exchange(model[env])).failure?.code, code);
    }
  }
});
