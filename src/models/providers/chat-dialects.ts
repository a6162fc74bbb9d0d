// How the servers that imitate Chat Completions depart from it, in what they must be sent.
import { isObject } from "../../record/call.ts";
import type { ToolSpec } from "../../record/schema.ts";
import { type Level, nearest } from "../../settings/effort.ts";
import { isServedBy, type ModelSettings } from "../../settings/model-settings.ts";
import { abilitiesOf, bindsThinking } from "./claude.ts";
import { gptEffort, gptVersion } from "./gpt.ts";

export interface Dialect {
  /** Further fields of the body. */
  fields?: Record<string, unknown>;
  takesCacheKey?: boolean;
  adaptTool?: (tool: ToolSpec) => ToolSpec;
  /** An assistant message to put before a user message that follows anything else. */
  filler?: unknown;
  bindsReasoning?: boolean;
  /** A field that every assistant message must have, even when empty. */
  reasoningField?: "reasoning_content";
  /** What stands in for the signature of a call that another model made. */
  unsignedCall?: unknown;
  refusesEmptyText?: boolean;
}

const WITH_USAGE = { stream_options: { include_usage: true } };

export function dialectOf(settings: ModelSettings, effort: Level | undefined): Dialect {
  const { name, address } = settings;
  const reasoning_effort = gptEffort(name, effort);
  const common: Dialect = {
    fields: { ...WITH_USAGE, reasoning_effort },
    takesCacheKey: gptVersion(name.replace(/^~?openai\//, "")) !== undefined,
    adaptTool: /gemini/i.test(name) ? forGemini : undefined,
    // The chat templates of these models insist that user and assistant take turns, whoever serves them.
    filler: /stral|xtral|gemma/i.test(name) ? { role: "assistant", content: "(no reply)" } : undefined,
  };

  if (isServedBy("openrouter", settings)) {
    // An alias begins with a tilde.
    const isClaude = /^~?anthropic\//.test(name);
    const fields = {
      ...WITH_USAGE,
      // Left on, this drops the middle of a long conversation and still answers 200.
      plugins: [{ id: "context-compression", enabled: false }],
      cache_control: isClaude ? { type: "ephemeral" } : undefined,
      reasoning: effort ? { effort } : { enabled: true },
    };
    return { ...common, fields, bindsReasoning: isClaude && bindsThinking(abilitiesOf(name)) };
  }
  if (isServedBy("gemini", settings)) {
    const unsignedCall = { google: { thought_signature: "skip_thought_signature_validator" } };
    const fields = { ...WITH_USAGE, ...geminiThinking(name, effort) };
    return { ...common, fields, unsignedCall, refusesEmptyText: true };
  }
  if (address.hostname === "api.deepseek.com") return { ...common, reasoningField: "reasoning_content" };
  // Mistral sends usage unasked, and refuses fields that it does not know.
  if (address.hostname.endsWith(".mistral.ai")) {
    return { ...common, fields: { reasoning_effort }, takesCacheKey: true };
  }
  return common;
}

/** Google refuses `reasoning_effort` beside a `thinking_config`, and only the latter can ask for the thoughts. */
function geminiThinking(name: string, effort: Level | undefined): object {
  if (!/gemini-(?!1|2\.0)/.test(name)) return {};
  const level = nearest(effort, ["low", "medium", "high"]);
  const depth = name.includes("gemini-2.5")
    ? { thinking_budget: level && { low: 1024, medium: 8192, high: 24_576 }[level] }
    : { thinking_level: level };
  return { extra_body: { google: { thinking_config: { include_thoughts: true, ...depth } } } };
}

function forGemini(tool: ToolSpec): ToolSpec {
  return { ...tool, parameters: geminiSchema(tool.parameters) };
}

/** Gemini's own schemas lack these keywords, and a gateway that passes them on gets a 400. */
function geminiSchema(schema: Record<string, unknown>): Record<string, unknown> {
  const {
    exclusiveMinimum,
    exclusiveMaximum,
    const: only,
    propertyNames: _,
    additionalProperties: __,
    ...kept
  } = schema;
  const inner = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(inner) : isObject(value) ? geminiSchema({ ...value }) : value;
  for (const key of ["items", "anyOf", "oneOf", "allOf"]) kept[key] = inner(kept[key]);
  for (const key of ["properties", "$defs", "definitions"]) {
    const named = kept[key];
    if (isObject(named)) {
      kept[key] = Object.fromEntries(Object.entries(named).map(([name, each]) => [name, inner(each)]));
    }
  }
  if (typeof exclusiveMinimum === "number") kept.minimum ??= exclusiveMinimum;
  if (typeof exclusiveMaximum === "number") kept.maximum ??= exclusiveMaximum;
  if (typeof only === "string") kept.enum ??= [only];
  return kept;
}
