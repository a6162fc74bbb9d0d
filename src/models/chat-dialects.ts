// What the servers that imitate Chat Completions each want done differently in a request.
import { isServedBy, type ModelSettings } from "../settings/model-settings.ts";

export interface Dialect {
  /** Further fields of the body. */
  fields?: Record<string, unknown>;
  /** An assistant message to put before a user message that follows anything else. */
  filler?: unknown;
  /** A field that every assistant message must have, even when empty. */
  reasoningField?: "reasoning_content";
  /** What stands in for the signature of a call that another model made. */
  unsignedCall?: unknown;
  refusesEmptyText?: boolean;
}

const WITH_USAGE = { stream_options: { include_usage: true } };

export function dialectOf(settings: ModelSettings): Dialect {
  const { name, address } = settings;
  // The chat templates of these models insist that user and assistant take turns, whoever serves them.
  const filler = /stral|xtral|gemma/i.test(name) ? { role: "assistant", content: "(no reply)" } : undefined;
  const common = { fields: WITH_USAGE, filler };

  if (isServedBy("openrouter", settings)) {
    const fields = {
      // Left on, this drops the middle of a long conversation and still answers 200.
      plugins: [{ id: "context-compression", enabled: false }],
      cache_control: name.startsWith("anthropic/") ? { type: "ephemeral" } : undefined,
    };
    return { filler, fields: { ...WITH_USAGE, ...fields } };
  }
  if (isServedBy("gemini", settings)) {
    const unsignedCall = { google: { thought_signature: "skip_thought_signature_validator" } };
    return { ...common, unsignedCall, refusesEmptyText: true };
  }
  if (address.hostname === "api.deepseek.com") return { ...common, reasoningField: "reasoning_content" };
  // Mistral sends usage unasked, and refuses fields that it does not know.
  return address.hostname.endsWith(".mistral.ai") ? { filler } : common;
}
