// A scripted model for other agents, which also speaks Gemini's format and Codex's kinds of call.
import { eventStream, WIRES } from "../model.ts";

function geminiEvents({ text, calls = [], usage }) {
  const parts = [
    ...text ? [{ text }] : [],
    ...calls.map(({ name, args }) => ({ functionCall: { name, args } })),
  ];
  return [{
    candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output,
      totalTokenCount: usage.input + usage.output,
    },
  }];
}

function codexEvents({ text, calls = [], usage }, n: number) {
  const items = [
    ...text
      ? [{ type: "message", id: `msg_${n}`, role: "assistant", content: [{ type: "output_text", text }] }]
      : [],
    ...calls.map(({ name, namespace, args, isCustom }, i) => ({
      ...isCustom
        ? { type: "custom_tool_call", input: args }
        : { type: "function_call", arguments: JSON.stringify(args) },
      call_id: `call_${n}_${i}`,
      name,
      namespace,
    })),
  ];
  const counted = {
    input_tokens: usage.input,
    input_tokens_details: { cached_tokens: usage.cached },
    output_tokens: usage.output,
    total_tokens: usage.input + usage.output,
  };
  return [
    { type: "response.created", response: { id: `resp_${n}` } },
    ...items.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id: `resp_${n}`, usage: counted } },
  ];
}

function respond(path: string, said, n: number, model: string) {
  if (path.endsWith(":streamGenerateContent")) return eventStream(geminiEvents(said));
  if (path.endsWith(":generateContent")) return Response.json(geminiEvents(said)[0]);
  if (path === "/v1/responses") return eventStream(codexEvents(said, n));
  const wire = WIRES.find((each) => each.path === path)!;
  // Claude Code tells replies apart by their ids.
  const named = (event) =>
    event.message ? { ...event, message: { ...event.message, id: `msg_${n}`, model } } : event;
  return wire.respond(wire.events(said, n).map(named), `req_${n}`);
}

/** `answer` is given a request's text and its JSON, and returns a reply with its usage, or a Response. */
export function agentModel(answer) {
  let n = 0;
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const path = new URL(request.url).pathname;
    const text = await request.text();
    if (!/(messages|responses|completions|generateContent)$/i.test(path)) {
      return new Response("", { status: 404 });
    }
    const body = JSON.parse(text);
    const said = answer(text, body);
    return said instanceof Response ? said : respond(path, said, ++n, body.model);
  });
  return { origin: `http://127.0.0.1:${server.addr.port}`, [Symbol.asyncDispose]: () => server.shutdown() };
}
