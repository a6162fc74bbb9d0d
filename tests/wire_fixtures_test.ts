// The scripted replies stand in for hosted APIs, so each vendor's own client has to read them as we mean them.
import assert from "node:assert/strict";
import Anthropic from "@anthropic-ai/sdk";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { fails, scriptedModel } from "./support/model.ts";
import { chat } from "./support/wires/chat.ts";
import { messages } from "./support/wires/messages.ts";
import { ollama } from "./support/wires/ollama.ts";
import { responses } from "./support/wires/responses.ts";

const SAID = {
  reasoning: "Both are needed.",
  text: "Looking at çğı.",
  calls: [{ name: "read_file", args: { path: "a.txt" } }, { name: "grep", args: { pattern: "b" } }],
  usage: { input: 1010, cached: 1000, output: 7 },
};
const REQUEST = { model: "scripted", messages: [{ role: "user", content: "hi" }] };

const openAi = (origin) => new OpenAI({ baseURL: `${origin}/v1`, apiKey: "none", maxRetries: 0 });

async function readChat(origin) {
  const stream = openAi(origin).chat.completions.stream(REQUEST);
  // `reasoning_content` is the compatible servers' own, and this client does not join its pieces.
  let reasoning = "";
  stream.on("chunk", ({ choices }) => reasoning += choices[0]?.delta.reasoning_content ?? "");
  const { choices: [{ message, finish_reason }], usage } = await stream.finalChatCompletion();
  return {
    reasoning,
    text: message.content,
    calls: message.tool_calls.map(({ function: fn }) => ({ name: fn.name, args: JSON.parse(fn.arguments) })),
    usage: {
      input: usage.prompt_tokens,
      cached: usage.prompt_tokens_details.cached_tokens,
      output: usage.completion_tokens,
    },
    cutOff: finish_reason === "length",
  };
}

async function readResponses(origin) {
  const stream = openAi(origin).responses.stream({ model: "scripted", input: "hi" });
  let text;
  stream.on("response.output_text.delta", ({ snapshot }) => text = snapshot);
  const { output: [{ type, summary, encrypted_content }, , ...calls], usage, status } = await stream
    .finalResponse();
  return {
    reasoning: { type, summary, encrypted_content },
    text,
    calls: calls.map((call) => ({ name: call.name, args: JSON.parse(call.arguments) })),
    usage: {
      input: usage.input_tokens,
      cached: usage.input_tokens_details.cached_tokens,
      output: usage.output_tokens,
    },
    cutOff: status === "incomplete",
  };
}

async function readMessages(baseURL) {
  const client = new Anthropic({ baseURL, apiKey: "none", maxRetries: 0 });
  const stream = client.messages.stream({ ...REQUEST, max_tokens: 100 });
  const { content: [reasoning, { text }, ...calls], usage, stop_reason } = await stream.finalMessage();
  const cached = usage.cache_read_input_tokens;
  return {
    reasoning,
    text,
    calls: calls.map(({ name, input }) => ({ name, args: input })),
    usage: { input: usage.input_tokens + cached, cached, output: usage.output_tokens },
    cutOff: stop_reason === "max_tokens",
  };
}

async function readOllama(host) {
  const lines = await Array.fromAsync(await new Ollama({ host }).chat({ ...REQUEST, stream: true }));
  const all = (field) => lines.flatMap(({ message }) => message[field] ?? []);
  const last = lines.at(-1);
  return {
    reasoning: all("thinking").join(""),
    text: all("content").join(""),
    calls: all("tool_calls").map(({ function: fn }) => ({ name: fn.name, args: fn.arguments })),
    usage: { input: last.prompt_eval_count, cached: last.prompt_eval_cached_count, output: last.eval_count },
    cutOff: last.done_reason === "length",
  };
}

const CLIENTS = [[chat, readChat], [responses, readResponses], [messages, readMessages], [
  ollama,
  readOllama,
]];

for (const [wire, read] of CLIENTS) {
  const readOnce = async (turn) => {
    await using model = scriptedModel([turn]);
    return await read(model.origin);
  };

  Deno.test(`${wire.name}: the vendor's client reads the scripted replies`, async () => {
    for (const cutOff of [false, true]) {
      const reasoning = wire.reasoningBack(SAID.reasoning, 1);
      assert.deepEqual(await readOnce({ ...SAID, cutOff }), { ...SAID, reasoning, cutOff });
    }
  });

  Deno.test(`${wire.name}: the vendor's client reads the scripted errors`, async () => {
    const broken = wire.respond([...wire.events(SAID, 1).slice(0, 3), wire.errorEvent]);
    await assert.rejects(readOnce(broken), /Overloaded/);
    const headers = wire.requestIdHeader && { [wire.requestIdHeader]: "req_9" };
    for (const { status, body, code } of Object.values(wire.refusals)) {
      const error = await readOnce(fails(status, body, headers)).catch((error) => error);
      assert.deepEqual(
        [error.status ?? error.status_code, error.code ?? error.type ?? null, error.requestID],
        [status, code, headers && "req_9"],
      );
      assert.ok(error.message.includes(body.error.message ?? body.error));
    }
  });
}
