// Whether a model could be asked, found out without spending tokens.
import type Anthropic from "@anthropic-ai/sdk";
import { isLoopback } from "../settings/address.ts";
import { isServedBy, type ModelSettings } from "../settings/model-settings.ts";
import { addressAdvice, connectionFailure, providerFailure } from "./failures.ts";
import { askServer, request, withoutCredentials } from "./http.ts";
import type { ModelDetails } from "./providers/ollama-server.ts";

export interface ModelCheck {
  ok: boolean;
  /** What was found or, where it is not ok, the cause and the advice. */
  detail: string;
}

class Unusable extends Error {}

/** Checks that the server answers, takes the key and has the model. It never throws, and ends with `signal`. */
export async function checkModel(model: ModelSettings, signal: AbortSignal): Promise<ModelCheck> {
  const { id, name, address } = model;

  async function get<T>(path: string, body?: unknown): Promise<T> {
    const reply = await request(model, path, JSON.stringify(body), signal);
    const text = withoutCredentials(await reply.text(), model);
    if (!reply.ok) {
      throw new Unusable(providerFailure(reply.status, reply.headers, text, model).failure.message);
    }
    return JSON.parse(text) ?? {};
  }

  function hasModelUntil(end: string | null | undefined, isRetired: boolean): string {
    if (isRetired) throw new Unusable(`${id} has been retired. Choose another model.`);
    return end ? `has the model, until ${String(end).slice(0, 10)}` : "has the model";
  }

  async function find(): Promise<string> {
    if (model.api === "ollama") {
      const { capabilities } = await get<ModelDetails>("/api/show", { model: name });
      if (!capabilities || capabilities.includes("tools")) return "has the model";
      throw new Unusable(`${id} cannot call tools. Choose a model that can.`);
    }
    if (model.api === "messages") {
      const path = `/v1/models/${encodeURIComponent(name)}`;
      // A local server may have only the list.
      const told = await (isLoopback(address)
        ? askServer<Anthropic.ModelInfo>(model, path, undefined, signal)
        : get<Anthropic.ModelInfo>(path));
      if (told) {
        return hasModelUntil(told.retires_at, told.lifecycle === "retired");
      }
    }
    // Azure lists its catalogue, and a model there has the name of its deployment.
    if (address.hostname.endsWith(".azure.com")) {
      await get("/models");
      return "cannot be asked whether it has the deployment";
    }
    const isOpenRouter = isServedBy("openrouter", model);
    const [{ data }] = await Promise.all([
      get<{ data?: { id?: string; shutdown_date?: string | null }[] }>(
        model.api === "messages" ? "/v1/models" : "/models",
      ),
      // OpenRouter lists its models to anyone.
      isOpenRouter && get("/key"),
    ]);
    const names = (data ?? []).map((each) => String(each.id).replace(/^models\//, ""));
    const spellings = [name, `${name}:latest`, isOpenRouter ? name.replace(/:\w+$/, "") : name];
    const listed = data?.find((_, i) => spellings.includes(names[i]!));
    if (listed) {
      return hasModelUntil(listed.shutdown_date, Date.parse(listed.shutdown_date ?? "") < Date.now());
    }
    // A server with one model, as llama.cpp's is, answers to any name.
    if (names.length === 1) return `serves ${names[0]}`;
    const some = names.slice(0, 3).join(", ") || "none";
    throw new Unusable(`${address.origin} does not list ${name}. Check the name; it has ${some}.`);
  }

  try {
    return {
      ok: true,
      detail: `${id}: ${address.origin} answers${
        model.key || model.headers.authorization ? ", takes the key" : ""
      } and ${await find()}`,
    };
  } catch (error) {
    if (signal.aborted) return { ok: false, detail: `${id}: ${address.origin} did not answer in time.` };
    if (error instanceof Unusable) return { ok: false, detail: error.message };
    const detail = error instanceof SyntaxError
      ? `${address.origin} does not answer as a model's API. ${addressAdvice(model)}`
      : connectionFailure(error, model).failure.message;
    return { ok: false, detail: `${id}: ${detail}` };
  }
}
