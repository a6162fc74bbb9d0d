// What each provider is asked for: reasoning, caching, reply limits and images.
import assert from "node:assert/strict";
import { contentOf } from "../src/record/message.ts";
import { EFFORTS, levelOf } from "../src/settings/effort.ts";
import { Packer, unpack } from "../src/store/codec.ts";
import { BUILT_IN_TOOLS } from "../src/tools/built-in.ts";
import { bodyFor, TASK, withImages } from "./support/exchange.ts";
import { calls, says, scriptedModel, WIRES } from "./support/model.ts";
import { finished, tempProject } from "./support/project.ts";

const ask = (IVRALO_MODEL, options?, env = {}) => bodyFor({ IVRALO_MODEL, ...env }, options);
const ADAPTIVE = { type: "adaptive", display: "summarized" };
const budget = (budget_tokens) => ({ type: "enabled", budget_tokens });

Deno.test("Claude thinks in the way that its version can, and may write all that it is allowed", async () => {
  for (
    const [name, effort, ...expected] of [
      ["claude-sonnet-5-6", undefined, ADAPTIVE, undefined, 128_000],
      ["claude-opus-5", "xhigh", ADAPTIVE, "xhigh", 128_000],
      ["claude-opus-5-5", "none", ADAPTIVE, "low", 128_000],
      ["claude-opus-4-8", "none", { type: "disabled" }, undefined, 128_000],
      ["us.anthropic.claude-sonnet-4-6", "xhigh", ADAPTIVE, "high", 128_000],
      ["claude-haiku-4-5-20251001", undefined, budget(8192), undefined, 64_000],
      ["claude-opus-4-5", "max", budget(48_000), undefined, 64_000],
      ["claude-opus-4-20250514", "max", budget(27_904), undefined, 32_000],
      ["kimi-k2", undefined, undefined, undefined, 32_000],
    ]
  ) {
    const { thinking, output_config, max_tokens } = await ask(`anthropic/${name}`, { effort });
    assert.deepEqual([name, thinking, output_config?.effort, max_tokens], [name, ...expected]);
  }
});

Deno.test("OpenAI's models are asked to reason, at a level that they have, and for a summary", async () => {
  for (
    const [name, effort, reasoning] of [
      ["gpt-5.4-mini", undefined, { effort: "medium", summary: "auto" }],
      ["gpt-5.1", "max", { effort: "high", summary: "auto" }],
      ["gpt-6-luna", "none", { effort: "none" }],
      ["gpt-6.1-sol", "none", { effort: "low", summary: "auto" }],
      ["gpt-5.5-pro", undefined, { summary: "auto" }],
      ["gpt-4.1", "high", undefined],
    ]
  ) assert.deepEqual([name, (await ask(`openai/${name}`, { effort })).reasoning], [name, reasoning]);
});

Deno.test("the other servers are asked for an effort in their own words", async () => {
  const local = { IVRALO_BASE_URL: "http://127.0.0.1:8080/v1" };
  assert.equal((await ask("openai/qwen", {}, local)).reasoning_effort, undefined);
  assert.equal((await ask("openai/qwen", { effort: "low" }, local)).reasoning_effort, "low");
  assert.deepEqual((await ask("openrouter/a/b")).reasoning, { enabled: true });
  assert.deepEqual((await ask("openrouter/a/b", { effort: "high" })).reasoning, { effort: "high" });
  const gemini = async (name, effort) =>
    (await ask(`gemini/${name}`, { effort })).extra_body.google.thinking_config;
  assert.deepEqual(await gemini("gemini-4-neon"), { include_thoughts: true });
  assert.deepEqual(await gemini("gemini-3.8-flash", "max"), {
    include_thoughts: true,
    thinking_level: "high",
  });
  assert.deepEqual(await gemini("gemini-2.5-pro", "low"), { include_thoughts: true, thinking_budget: 1024 });

  for (
    const [capability, effort, think] of [["thinking"], ["thinking", "none", false], [
      "thinking",
      "xhigh",
      "high",
    ], ["tools", "high"]]
  ) {
    await using model = scriptedModel([], { "/api/show": { capabilities: [capability] } });
    assert.equal((await bodyFor(model.ollamaEnv, { effort })).think, think);
  }
});

Deno.test("a conversation has one key for the cache, and another conversation has another", async () => {
  const says = (text) => ({ role: "user", content: contentOf(text) });
  for (const id of ["openai/gpt-6-luna", "openrouter/openai/gpt-6-luna"]) {
    const key = async (messages) => (await ask(id, { messages })).prompt_cache_key;
    assert.match(await key(TASK), /^ivralo-\w+$/);
    assert.equal(await key([...TASK, says("more")]), await key(TASK));
    assert.notEqual(await key([TASK[0], says("another task")]), await key(TASK));
  }
  assert.deepEqual((await ask("openrouter/~anthropic/claude-sonnet-latest")).cache_control, {
    type: "ephemeral",
  });
});

Deno.test("Gemini gets no keyword that its schemas lack, but an argument may have such a name", async () => {
  const properties = {
    const: { const: "a" },
    list: {
      type: "array",
      items: { anyOf: [{ type: "object", propertyNames: {}, additionalProperties: false }] },
    },
  };
  const tools = [{ name: "odd", description: "", parameters: { type: "object", properties } }];
  const [odd] = (await ask("openrouter/google/gemini-4-neon", { tools })).tools;
  assert.deepEqual(odd.function.parameters.properties, {
    const: { enum: ["a"] },
    list: { type: "array", items: { anyOf: [{ type: "object" }] } },
  });
  const own = await ask("gemini/gemini-4-neon", { tools: BUILT_IN_TOOLS.map(({ spec }) => spec) });
  assert.doesNotMatch(JSON.stringify(own.tools), /exclusiveMinimum|additionalProperties/);
});

Deno.test("images go in each format's own way, and on Chat Completions after all the results", async () => {
  await using model = scriptedModel([]);
  const [ollama, chat, responses, messages] = await Promise.all(WIRES.map((wire) => {
    const env = wire.env(model.origin);
    return bodyFor(env, { messages: withImages(env.IVRALO_MODEL) });
  }));
  const [inTask, inResult] = ["iVBORw0KGgo=", "R0lGOD=="];
  const url = (data) => `data:image/png;base64,${data}`;
  assert.deepEqual(ollama.messages.map(({ images }) => images?.[0]), [
    undefined,
    inTask,
    undefined,
    inResult,
    undefined,
  ]);
  assert.deepEqual(
    chat.messages.slice(1).map(({ role, content }) => [role, content[1]?.image_url?.url]),
    [["user", url(inTask)], ["assistant", undefined], ["tool", undefined], ["tool", undefined], [
      "user",
      url(inResult),
    ]],
  );
  assert.deepEqual(
    [responses.input[0].content[1].image_url, responses.input[3].output[1].image_url],
    [url(inTask), url(inResult)],
  );
  assert.deepEqual(
    [messages.messages[0].content[1].source.data, messages.messages[2].content[0].content[1].source.data],
    [inTask, inResult],
  );
});

Deno.test("an image is stored once, though a request carries it as a data URL", async () => {
  const data = "A".repeat(1000);
  const value = [data, `data:image/png;base64,${data}`];
  const packer = new Packer();
  const packed = await packer.pack(value);
  const [{ key }, ...others] = packer.takeNewTexts();
  assert.deepEqual([await unpack(packed, new Map([[key, data]])), others], [value, []]);
});

const SDK_TYPES = `
import type Anthropic from "@anthropic-ai/sdk";
import type * as Ollama from "ollama";
import type OpenAI from "openai";
// The types of the ollama package lack these fields, which its server has.
type OllamaCall = { id: string; function: Ollama.ToolCall["function"] & { index: number } };
type OllamaMessage = Omit<Ollama.Message, "tool_calls"> & { tool_call_id?: string; tool_calls?: OllamaCall[] };
type OllamaTool = { type: string; function: { name: string; description: string; parameters: object } };
type OllamaBody = Omit<Ollama.ChatRequest, "messages" | "tools" | "think"> &
  { truncate: boolean; shift: boolean; messages: OllamaMessage[]; tools?: OllamaTool[] } &
  { think?: Ollama.ChatRequest["think"] | "max" };
// Items go back without their ids, which OpenAI would look up in what it has not stored.
type ReplyText = Pick<OpenAI.Responses.ResponseOutputText, "type" | "text">;
type Item = OpenAI.Responses.ResponseInputItem | Omit<OpenAI.Responses.ResponseReasoningItem, "id"> |
  Pick<OpenAI.Responses.ResponseOutputMessage, "type" | "role" | "phase"> & { content: ReplyText[] };
type Bodies = [
  OllamaBody,
  OpenAI.ChatCompletionCreateParamsStreaming,
  Omit<OpenAI.Responses.ResponseCreateParamsStreaming, "input"> & { input: Item[] },
  Anthropic.MessageCreateParamsStreaming,
];
// @ts-expect-error: the check can fail.
({ model: "m", stream: true, max_tokens: 1, messages: [], thinking: { type: "on" } }) satisfies Bodies[3];
`;

Deno.test("request bodies have the types of the vendors' SDKs", async () => {
  await using project = await tempProject({ "a.txt": "alpha\n" });
  const show = { capabilities: ["tools", "thinking", "vision"] };
  const names = [["qwen3"], ["gpt-5.4"], ["gpt-6-luna", "gpt-4.1"], [
    "claude-sonnet-5-6",
    "claude-haiku-4-5",
  ]];
  const lines = [SDK_TYPES];
  for (const [place, wire] of WIRES.entries()) {
    // OpenAI's Chat Completions sends no reasoning, and has no field to take it back.
    const reply = {
      ...calls("read_file", { path: "a.txt" }),
      text: "Looking.",
      reasoning: place === 1 ? "" : "Hm.",
    };
    for (const name of names[place]) {
      await using model = scriptedModel([reply, says("ok")], { "/api/show": show });
      const env = wire.env(model.origin);
      env.IVRALO_MODEL = env.IVRALO_MODEL.replace("scripted", name);
      assert.equal((await project.ivralo(["run", "go"], { env })).stdout, "ok\n");
      const messages = withImages(env.IVRALO_MODEL);
      const built = await Promise.all(
        EFFORTS.map((effort) => bodyFor(env, { messages, effort: levelOf(effort) })),
      );
      for (const body of [...model.requests.map(({ body }) => body), ...built]) {
        lines.push(`(${JSON.stringify(body)}) satisfies Bodies[${place}];`);
      }
    }
  }
  await project.write("bodies.ts", lines.join("\n"));
  const args = ["check", "--config", `${import.meta.dirname}/../deno.json`, `${project.root}/bodies.ts`];
  const { code, stderr } = await finished(
    new Deno.Command(Deno.execPath(), { args, stdout: "piped", stderr: "piped" }).spawn(),
  );
  assert.equal(code, 0, stderr.replace(/^(.{300}).+/gm, "$1"));
});

for (const wire of WIRES) {
  Deno.test(`${wire.name}: over 50 steps and five runs, each request begins with the one before it`, async () => {
    await using project = await tempProject(
      Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`${i}.txt`, `file ${i}`])),
    );
    await using model = scriptedModel(() => {
      const n = model.requests.length;
      return {
        ...n % 10 ? calls("read_file", { path: `${n}.txt` }) : says("done"),
        reasoning: `thought ${n}`,
      };
    });
    for (const turn of "abcde") {
      await project.ivralo(["run", "-s", "long", `task ${turn}`], { env: wire.env(model.origin) });
    }
    const bodies = model.requests.map(({ raw }) => new TextDecoder().decode(raw));
    assert.equal(bodies.length, 50);
    for (let i = 1; i < bodies.length; i++) {
      assert.ok(bodies[i].startsWith(`${bodies[i - 1].slice(0, -2)},`), `request ${i + 1}`);
    }
    assert.doesNotMatch((await project.ivralo(["trace"])).stdout, /cache was missed/);
  });
}
