import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { listingOf } from "../src/models/listing.ts";
import { parseModelId, PROVIDERS } from "../src/settings/model-settings.ts";
import { doctorRows } from "./support/doctor.ts";
import { scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { messages } from "./support/wires/messages.ts";

function listed(id) {
  const model = parseModelId(id, "");
  return listingOf({ ...model, address: new URL(PROVIDERS[model.provider].address) });
}

Deno.test("current models have a price and a window", async () => {
  for (
    const [id, window, input, output] of [
      ["anthropic/claude-sonnet-5-6", 1_000_000, 2, 10],
      ["openrouter/anthropic/claude-opus-5.6", 1_000_000, 4, 20],
      ["anthropic/claude-fable-5-2", 1_000_000, 8, 40],
      ["openai/gpt-6.1-terra", 272_000, 1, 5],
      ["openai/gpt-6.2-sol", 272_000, 2, 10],
      ["openai/gpt-6.2-astra", 272_000, 8, 40],
      ["openai/gpt-6.3-astra", 272_000, 8, 40],
      ["gemini/gemini-4-carbon", 1_048_576, 4, 20],
      ["gemini/gemini-4-neon", 1_048_576, 3, 15],
      ["gemini/gemini-4-hydrogen", 1_048_576, 1.5, 7.5],
      ["gemini/gemini-2.5-pro", 1_048_576, 1.25, 10],
      ["gemini/gemini-3.1-pro-preview", 1_048_576, 2, 12],
      ["gemini/gemini-pro-latest", 1_048_576, 2, 12],
    ]
  ) {
    const { cost, ...rest } = await listed(id);
    const perMillion = (usage) => Math.round(cost({ input: 0, output: 0, ...usage }) * 1e6) / 1000;
    assert.deepEqual([id, rest.window, perMillion({ input: 1000 }), perMillion({ output: 1000 })], [
      id,
      window,
      input,
      output,
    ]);
  }
});

const RETIRED = /gpt-5(-mini|-nano)?$|o3$|claude-sonnet-4-5/;

Deno.test("each hosted model that the docs or a message name is in the table, and not retired", async () => {
  const cwd = `${import.meta.dirname}/..`;
  const named = globSync(["README.md", "docs/*.md", "src/**/*.ts"], { cwd }).flatMap((file) =>
    [
      ...Deno.readTextFileSync(`${cwd}/${file}`).matchAll(
        /\b(?:openai|anthropic|gemini)\/(?:gpt-\d|o\d|claude-|gemini-)[\w.-]*\w/g,
      ),
    ]
      .map(([id]) => [file, id])
  );
  assert.notEqual(named.length, 0);
  for (const [file, id] of named) {
    assert.ok((await listed(id))?.window && !RETIRED.test(id), `${file}: ${id}`);
  }
});

Deno.test("doctor says when a model ends, and fails for one that has", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([], {
    "/v1/models": {
      data: [{ id: "old", shutdown_date: "2020-01-01" }, { id: "ageing", shutdown_date: "2999-01-01" }],
    },
    "/v1/models/retired": { lifecycle: "retired" },
  });
  const row = async (env, IVRALO_MODEL) =>
    JSON.stringify(await doctorRows(project, { env: { ...env, IVRALO_MODEL } }));
  assert.match(await row(model.env, "openai/old"), /openai\/old has been retired/);
  assert.match(await row(model.env, "openai/ageing"), /has the model, until 2999-01-01/);
  assert.match(await row(messages.env(model.origin), "anthropic/retired"), /has been retired/);
});
