import { parseArguments } from "../record/arguments.ts";
import type { Call } from "../record/model-step.ts";
import type { Draft } from "./draft.ts";
import type { Encoding } from "./model.ts";

/** Takes a reply's text piece by piece, then null at its end. */
export type Reader = (text: string | null) => void;

/** One provider's format. The transport does the sending, and is the same for all. */
export interface Wire extends Encoding {
  /** Under the provider's address. */
  path: string;
  reader(draft: Draft): Reader;
}

/** An error that the provider put inside a reply with status 200. */
export class ErrorInReply extends Error {
  constructor(readonly body: string) {
    super(body);
  }
}

/** A provider gets back the ids that it made, and ours for calls that it did not. */
export function wireId(call: Call, isOwn: boolean): string {
  return isOwn && call.providerId || call.id;
}

/** Providers refuse a whole conversation for one misspelt name in an earlier call. */
export function wireName(call: Call): string {
  return call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}

/** Servers parse the arguments that they are sent back, and fail on any that are not a JSON object. */
export function wireArguments(call: Call): object {
  try {
    const value = parseArguments(call.arguments);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
  } catch {
    return {};
  }
}

/** Servers refuse an empty list of tools or calls. */
export function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}
