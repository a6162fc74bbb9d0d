// What a provider refuses, and how the run goes on or says why it cannot.
import assert from "node:assert/strict";
import { RequestChain } from "../src/models/request-chain.ts";
import { bodyFor, exchange, liveModel, withImages } from "./support/exchange.ts";
import { fails, says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { messages } from "./support/wires/messages.ts";
import { responses } from "./support/wires/responses.ts";

const refuses = (message, status = 400, fields = {}) => fails(status, { error: { message, ...fields } });

async function outcome(turn) {
  await using model = scriptedModel([turn]);
  return await exchange(model.env);
}

Deno.test("an organisation that may not have summaries is asked again without, and only once", async () => {
  await using project = await tempProject();
  const refusal = refuses("Your organization must be verified to generate reasoning summaries.");
  await using model = scriptedModel([refusal, says("ok"), refusal, refusal]);
  const env = { ...responses.env(model.origin), IVRALO_MODEL: "openai/gpt-6-luna" };
  assert.equal((await project.json(["run", "go"], { env })).answer, "ok");
  assert.deepEqual(model.requests.map(({ body }) => body.reasoning), [{ effort: "medium", summary: "auto" }, {
    effort: "medium",
  }]);
  assert.deepEqual((await project.json(["run", "go"], { env })).failures, { INVALID_ARGUMENT: 2 });
});

Deno.test("a deployment that does not reason, or takes no key for its cache, is asked again without", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([
    refuses("Encrypted content is not supported with this model."),
    refuses("Unknown parameter: 'prompt_cache_key'."),
    says("ok"),
  ]);
  assert.equal((await project.json(["run", "go"], { env: responses.env(model.origin) })).answer, "ok");
  assert.deepEqual(Object.keys(model.requests[2].body), [
    "model",
    "stream",
    "store",
    "tools",
    "instructions",
    "input",
  ]);
});

Deno.test("a model that refuses a tool's image is told of it in words", async () => {
  for (
    const refusal of [
      refuses("image input is not supported - hint: you may need to provide the mmproj", 500),
      refuses("No endpoints found that support image input", 404),
      refuses("unknown variant `image_url`, expected `text`"),
      refuses("qwen is not a multimodal model"),
    ]
  ) {
    await using server = scriptedModel([refusal, says("ok")]);
    const model = await liveModel(server.env);
    const [chain, prompt] = [new RequestChain(model), { messages: withImages(model.id, []), tools: [] }];
    const send = async () =>
      model.send((await chain.build(prompt)).body, () => {}, new AbortController().signal);
    const { failure, retry } = await send();
    assert.match(failure.message, /Going on without images/);
    assert.deepEqual([retry.afterMs, (await send()).failure], [0, null]);
    assert.deepEqual(server.toolResults(), [
      "read\n[An image was left out here: you cannot be shown it.]",
      "read",
    ]);
  }
});

Deno.test("a question about an image is not put to a model that cannot see", async () => {
  await using model = scriptedModel([], { "/api/show": { capabilities: ["completion", "tools"] } });
  const conversation = withImages("ollama/scripted");
  await assert.rejects(
    bodyFor(model.ollamaEnv, { messages: conversation.slice(0, 2) }),
    /ollama\/scripted cannot see this image/,
  );
  assert.doesNotMatch(JSON.stringify(await bodyFor(model.ollamaEnv, { messages: conversation })), /"images"/);
});

Deno.test("an overflow is known in each provider's words", async () => {
  for (
    const words of [
      "This model's maximum prompt length is 131072 but the request contains 140000 tokens.",
      "Range of input length should be [1, 129024]",
      "Your request exceeded model token limit: 262144",
      "Input length 9000 exceeds the maximum allowed input length of 8192 tokens",
      "Prompt exceeds max length",
    ]
  ) assert.equal((await outcome(refuses(words))).overflow, true, words);
});

Deno.test("an error has the provider's own cause, and advice that fits it", async () => {
  const raw = JSON.stringify({ error: { message: "tools.3.name: too short" } });
  for (
    const [turn, message] of [
      [
        refuses("Provider returned error", 400, { metadata: { raw } }),
        /returned error: tools\.3\.name: too short/,
      ],
      [refuses("The anthropic-workspace-id header is required"), /Set ANTHROPIC_WORKSPACE_ID/],
      [refuses("Invalid 'tools': array too long. Expected an array with maximum length 128"), /fewer tools/],
      [refuses("Unsupported value: 'none' for reasoning.effort"), /another effort/],
      [refuses("Invalid image"), /--request last/],
    ]
  ) {
    const { failure, retry } = await outcome(turn);
    assert.match(failure.message, message);
    assert.equal(retry, undefined);
  }
});

Deno.test("Anthropic's refusal says its category and its reason, where it has them", async () => {
  for (
    const [stop_details, message] of [
      [
        { category: "cyber", explanation: "It looks like an exploit." },
        /reply \(cyber: It looks like an exploit\)\./,
      ],
      [{ category: null, explanation: null }, /the reply\. Reword/],
    ]
  ) {
    const end = { type: "message_delta", delta: { stop_reason: "refusal", stop_details } };
    await using model = scriptedModel([messages.respond([end])]);
    assert.match((await exchange(messages.env(model.origin))).failure.message, message);
  }
});
