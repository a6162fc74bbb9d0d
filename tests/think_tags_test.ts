import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ThinkTags } from "../src/models/providers/think-tags.ts";
import { Draft } from "../src/models/wire.ts";
import { exchange } from "./support/exchange.ts";
import { eventStream, jsonLines, modelSteps, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { chatChunk } from "./support/wires/chat.ts";

const CASES = [
  ["\n<think>\nIs 1 < 2?</think>\n\nYes.", "Is 1 < 2?", "Yes."],
  ["<think>\n\n</think>\n\nYes, <think> is a tag.", undefined, "Yes, <think> is a tag."],
  ["<thought>Hm.</thought>Yes.", "Hm.", "Yes."],
  ["<think>It never ends </thi", "It never ends </thi", ""],
  ["The template opened it.\n</think>\n\nYes.", "The template opened it.", "Yes."],
  ...["<thin", "<table>", " Use <think>a</think>.", "```\n</think>\n```", "\n"].map((
    text,
  ) => [text, undefined, text]),
];

Deno.test("reasoning in tags is parted from the text, however the content is split", () => {
  const property = fc.property(
    fc.constantFrom(...CASES),
    fc.array(fc.nat(40)),
    ([content, reasoning, text], cuts) => {
      const draft = new Draft(() => {});
      const tags = new ThinkTags(draft);
      [0, ...cuts.sort((a, b) => a - b)].forEach((from, i) => tags.add(content.slice(from, cuts[i])));
      tags.end();
      assert.deepEqual([draft.reply.reasoning, draft.reply.text], [reasoning, text]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

Deno.test("reasoning in tags is recorded, and never printed as the answer", async () => {
  await using project = await tempProject();
  const pieces = ["<th", "ink>Let me", " see.</t", "hink>\n\n", "Four."];
  await using model = scriptedModel([
    eventStream([...pieces.map((content) => chatChunk({ content })), chatChunk({}, "stop")]),
    jsonLines([...pieces.map((content) => ({ message: { content } })), { done: true }]),
  ]);
  for (const env of [model.env, model.ollamaEnv]) {
    assert.equal((await project.ivralo(["run", "go"], { env })).stdout, "Four.\n");
    assert.equal(modelSteps(await project.json(["trace"]))[0].reasoning, "Let me see.");
  }
});

Deno.test("Gemini's thoughts are reasoning, with tags or without, and do not displace its signature", async () => {
  const thought = (content) => chatChunk({ content, extra_content: { google: { thought: true } } });
  const extra_content = { google: { thought_signature: "signed" } };
  for (const [open, close] of [["<thought>", "</thought>"], ["", ""]]) {
    const last = chatChunk({ content: `${close}Four.`, extra_content }, "stop");
    await using model = scriptedModel([eventStream([thought(`${open}Let me`), thought(" see."), last])]);
    const { reply } = await exchange(model.env);
    assert.deepEqual([reply.reasoning, reply.text, reply.native.extraContent[0]], [
      "Let me see.",
      "Four.",
      extra_content,
    ]);
  }
});
