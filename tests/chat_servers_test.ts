// How the servers that imitate Chat Completions depart from it.
import assert from "node:assert/strict";
import { RequestChain } from "../src/models/request-chain.ts";
import { contentOf } from "../src/record/message.ts";
import { callsOf, exchange, liveModel, TASK } from "./support/exchange.ts";
import { eventStream, fails, scriptedModel } from "./support/model.ts";
import { chatChunk } from "./support/wires/chat.ts";

const SERVERS = {
  local: { IVRALO_MODEL: "openai/qwen", IVRALO_BASE_URL: "http://127.0.0.1:8080/v1" },
  openRouter: { IVRALO_MODEL: "openrouter/anthropic/claude-sonnet-4.5" },
  gemini: { IVRALO_MODEL: "gemini/gemini-2.5-flash" },
  deepSeek: { IVRALO_MODEL: "openai/deepseek-chat", IVRALO_BASE_URL: "https://api.deepseek.com" },
  mistral: { IVRALO_MODEL: "openai/mistral-large-latest", IVRALO_BASE_URL: "https://api.mistral.ai/v1" },
};

const STOP = chatChunk({}, "stop");
const call = (name, args, fields = {}) =>
  chatChunk({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });
const text = (body) => new Response(body, { headers: { "content-type": "text/event-stream" } });

async function receive(turn) {
  await using model = scriptedModel([Array.isArray(turn) ? eventStream(turn) : turn]);
  return await exchange(model.env);
}

/** The body that would follow a reply. It is built and not sent, so no hosted address is touched. */
async function nextBody(server, reply, { writer = server.IVRALO_MODEL, after = [] } = {}) {
  const results = reply.calls.map((call) => ({ call, content: contentOf("done"), failed: false }));
  const turn = [{ role: "assistant", model: writer, reply }, { role: "tool", model: writer, results }];
  const chain = new RequestChain(await liveModel({ ...server, IVRALO_API_KEY: "unused" }));
  const { body } = await chain.build({ messages: [...TASK, ...turn, ...after], tools: [] });
  return JSON.parse(new TextDecoder().decode(body));
}

Deno.test("calls are told apart with no index, one index for all, no id, or pieces out of order", async () => {
  const [a, b] = ['{"n":1}', '{"n":2}'];
  for (
    const [ids, ...chunks] of [
      [["x", "y"], call("f", a, { id: "x" }), call("g", b, { id: "y" })],
      [["x", "y"], call("f", a, { index: 0, id: "x" }), call("g", b, { index: 0, id: "y" })],
      [[], call("f", { n: 1 }, { index: 0, id: "null" }), call("g", { n: 2 }, { index: 0, id: "null" })],
      [["1", "2"], call("f", '{"n"', { id: "1" }), call("f", ":1}", { id: "1" }), call("g", b, { id: "2" })],
      [
        ["x", "y"],
        call("f", "", { index: 0, id: "x" }),
        call("g", b, { index: 1, id: "y" }),
        call(null, a, { index: 0, id: "" }),
      ],
    ]
  ) {
    const { reply } = await receive([...chunks, STOP]);
    assert.deepEqual(callsOf(reply), [[ids[0], "f", a], [ids[1], "g", b]]);
  }
});

Deno.test("reasoning goes back under the name that it came by, and to no other model", async () => {
  for (const field of ["reasoning", "reasoning_content"]) {
    const { reply } = await receive([chatChunk({ [field]: "Hm." }), call("f", "{}"), STOP]);
    const reasoningIn = ({ messages }) => Object.entries(messages[2]).filter(([name]) => /reason/.test(name));
    assert.deepEqual(reasoningIn(await nextBody(SERVERS.local, reply)), [[field, "Hm."]]);
    assert.deepEqual(reasoningIn(await nextBody(SERVERS.local, reply, { writer: "openai/other" })), []);
  }
});

Deno.test("a server that does not stream is understood", async () => {
  const message = { content: "Hi", tool_calls: [{ id: "x", function: { name: "f", arguments: "{}" } }] };
  const { reply } = await receive(Response.json({ choices: [{ message }] }));
  assert.deepEqual([reply.text, callsOf(reply)], ["Hi", [["x", "f", "{}"]]]);
});

Deno.test("OpenRouter: reasoning details go back whole and in order, and compression is off", async () => {
  const detail = (fields) =>
    chatChunk({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
  const sealed = { type: "reasoning.encrypted", index: 1, data: "sealed" };
  const { reply } = await receive([
    detail({ text: "One " }),
    detail({ text: "two" }),
    detail({ signature: "signed" }),
    chatChunk({ reasoning_details: [sealed] }),
    STOP,
  ]);
  const { messages, plugins, cache_control } = await nextBody(SERVERS.openRouter, reply);
  const joined = { type: "reasoning.text", index: 0, text: "One two", signature: "signed" };
  assert.deepEqual(messages[2].reasoning_details, [joined, sealed]);
  assert.deepEqual([plugins[0].enabled, cache_control.type], [false, "ephemeral"]);
});

Deno.test("Gemini: a thought signature goes back with its call, and thinking counts as output", async () => {
  const extra_content = { google: { thought_signature: "signed" } };
  const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 115 };
  for (
    const chunks of [
      [call("f", "{}", { id: "x", extra_content })],
      [call("f", "{}", { id: "x" }), chatChunk({ tool_calls: [{ extra_content }] })],
      [chatChunk({ extra_content }), call("f", "{}", { id: "x" })],
    ]
  ) {
    const { reply, usage: counted } = await receive([...chunks, { ...STOP, usage }]);
    const sentBack = async (options) =>
      (await nextBody(SERVERS.gemini, reply, options)).messages[2].tool_calls;
    assert.deepEqual((await sentBack()).map((each) => each.extra_content), [extra_content]);
    assert.match(JSON.stringify(await sentBack({ writer: "openai/other" })), /skip_thought_signature/);
    assert.equal(counted.output, 105);
  }
});

Deno.test("DeepSeek gets reasoning_content even when there is none, and its cache hits are counted", async () => {
  const counts = { prompt_tokens: 10, completion_tokens: 1, prompt_cache_hit_tokens: 8 };
  const { reply, usage } = await receive([call("f", "{}"), { ...STOP, usage: counts }]);
  assert.equal((await nextBody(SERVERS.deepSeek, reply)).messages[2].reasoning_content, "");
  assert.equal(usage.cacheRead, 8);
});

Deno.test("Mistral: content in parts, ids of nine characters, no user after a tool, no unknown field", async () => {
  const content = [{ type: "thinking", thinking: [{ text: "Hm." }] }, { type: "text", text: "Hi" }];
  const { reply } = await receive([chatChunk({ content }), call("f", "{}", { id: "call_of_another" }), STOP]);
  assert.deepEqual([reply.reasoning, reply.text], ["Hm.", "Hi"]);
  const after = [{ role: "user", content: contentOf("go on") }];
  const { messages, ...fields } = await nextBody(SERVERS.mistral, reply, { writer: "openai/other", after });
  assert.deepEqual(messages.slice(3).map(({ role }) => role), ["tool", "assistant", "user"]);
  assert.match(messages[3].tool_call_id, /^[a-z\d]{9}$/i);
  assert.deepEqual(Object.keys(fields), ["model", "stream", "prompt_cache_key"]);
});

Deno.test("Groq's usage is read from its own field, and zeros are not taken for a count", async () => {
  const x_groq = { usage: { prompt_tokens: 9, completion_tokens: 2 } };
  assert.equal((await receive([{ ...STOP, x_groq }])).usage.input, 9);
  assert.equal(
    (await receive([{ ...STOP, usage: { prompt_tokens: 0, completion_tokens: 0 } }])).usage,
    undefined,
  );
});

Deno.test("each server's way of saying that the context is too large is known", async () => {
  const llama = {
    code: 400,
    type: "exceed_context_size_error",
    message: "request exceeds the available context size",
  };
  const replies = {
    "llama.cpp": fails(400, { error: llama }),
    "llama.cpp, in a stream": [{ error: llama }],
    "llama.cpp, before September 2025": text(`error: ${JSON.stringify(llama)}\n\n`),
    "llama.cpp, through Ollama": fails(400, { error: JSON.stringify({ error: llama }) }),
    vLLM: fails(400, {
      object: "error",
      message: "This model's maximum context length is 4096 tokens",
      code: 400,
    }),
    "LM Studio": text('event: error\ndata: {"error":"Trying to keep the first 9000 tokens"}\n\n'),
    OpenRouter: fails(400, {
      error: { code: 400, message: "No", metadata: { error_type: "context_length_exceeded" } },
    }),
    Gemini: fails(400, [{ error: { code: 400, message: "The input token count (9) exceeds the maximum" } }]),
    Groq: fails(400, { error: { message: "Please reduce the length of the messages or completion." } }),
    Mistral: fails(400, {
      object: "error",
      message: "too large for model with 32768 maximum context length",
    }),
  };
  for (const [server, reply] of Object.entries(replies)) {
    const { failure, overflow, retry } = await receive(reply);
    assert.deepEqual([server, failure.code, overflow, retry], [
      server,
      "RESOURCE_EXHAUSTED",
      true,
      undefined,
    ]);
    assert.doesNotMatch(failure.message, /[{}]/);
  }
});

Deno.test("their other errors get the right code and advice", async () => {
  const error = (message, fields = {}) => ({ error: { message, ...fields } });
  for (
    const [reply, code, advice] of [
      [
        fails(400, [error("API key not valid.", { status: "INVALID_ARGUMENT" })]),
        "UNAUTHENTICATED",
        /API_KEY/,
      ],
      [
        fails(400, error("Failed to call a function.", { code: "tool_use_failed" })),
        "PARSE_ERROR",
        /not parse/,
      ],
      [fails(400, error('"auto" tool choice requires a parser')), "INVALID_ARGUMENT", /can call tools/],
      [
        fails(400, error("Function tools with reasoning_effort are not supported")),
        "INVALID_ARGUMENT",
        /=responses/,
      ],
      [
        fails(429, error("Request too large for gpt-5 on tokens per min")),
        "RESOURCE_EXHAUSTED",
        /IVRALO_CONTEXT/,
      ],
      [[{ ...chatChunk({}, "error"), ...error("Slow down", { code: 429 }) }], "RATE_LIMITED", /Slow down/],
      [[chatChunk({}, "insufficient_system_resource")], "UNAVAILABLE", /stopped early/],
      [[{ ...STOP, x_groq: { error: "over capacity" } }], "UNAVAILABLE", /over capacity/],
      [[chatChunk({}, "content_filter")], "REFUSED_BY_POLICY", /content filter/],
      [[], "UNAVAILABLE", /empty reply/],
    ]
  ) {
    const { failure } = await receive(reply);
    assert.match(failure.message, advice);
    assert.equal(failure.code, code);
  }
});

Deno.test("a reply that never ends is stopped", async () => {
  const event = new TextEncoder().encode(
    `data: ${JSON.stringify(chatChunk({ content: "la ".repeat(9999) }))}\n\n`,
  );
  const { failure } = await receive(text(new ReadableStream({ pull: (stream) => stream.enqueue(event) })));
  assert.equal(failure.code, "RESOURCE_EXHAUSTED");
});
