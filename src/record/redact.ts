import { maskTokens } from "../base/secret-shapes.ts";
import { isSecretName, type Secrets } from "../base/secrets.ts";
import { BODY_TAIL } from "./request.ts";
import type { Run, Step } from "./schema.ts";

/** Gives a copy of a run, with `masked` set on each step in which something was hidden. */
export type Redactor = (run: Run) => Run;

/** Fields that tie the record together, or hold one of a few fixed words or an image. */
const STRUCTURE = new Set(
  [
    "id",
    "follows",
    "replayOf",
    "run",
    "callId",
    "providerId",
    "hash",
    "sha256",
    "kind",
    "status",
    "verdict",
    "layout",
    "data",
  ],
);
/** Fields whose shape a model or a provider chose, so that any key or value in them may be a secret. */
const FREE_FORM = new Set(["args", "added", "native", "raw"]);
const MAX_NAMED_VALUE_LENGTH = 512;

/** The one pass over whatever is made to be passed on: pages, exports and spans. */
export function redactor(secrets: Secrets): Redactor {
  const pass = new Pass(secrets);
  return ({ steps, ...fields }) => ({ ...pass.record(fields), steps: steps.map((step) => pass.step(step)) });
}

class Pass {
  /** A tool's output comes again in what the model was shown and in the next request. */
  readonly #scanned = new Map<string, string>();
  #changes = 0;

  constructor(private secrets: Secrets) {}

  #text(text: string): string {
    const hidden = this.#scanned.getOrInsertComputed(text, () => maskTokens(this.secrets.mask(text)));
    if (hidden !== text) this.#changes++;
    return hidden;
  }

  step(step: Step): Step {
    const before = this.#changes;
    const copy = this.record(step);
    return this.#changes > before ? { ...copy, masked: true } : copy;
  }

  record<T>(value: T): T {
    return this.#copy(value, "", false) as T;
  }

  #copy(value: unknown, key: string, isFree: boolean): unknown {
    if (typeof value === "string") return this.#field(value, key, isFree);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.#copy(item, key, isFree));
    const entries = Object.entries(value).map(([name, item]) => [
      isFree ? this.#text(name) : name,
      this.#copy(item, name, isFree || FREE_FORM.has(name)),
    ]);
    return Object.fromEntries(entries);
  }

  #field(text: string, key: string, isFree: boolean): string {
    if (key === "arguments") return this.#json(text, "");
    if (!isFree) {
      if (key === "head" || key === "tools") return this.#json(text, key === "head" ? BODY_TAIL : "");
      return STRUCTURE.has(key) ? text : this.#text(text);
    }
    if (text.length > MAX_NAMED_VALUE_LENGTH || !isSecretName(key)) return this.#text(text);
    // Some values are known for secrets only by the name that they are assigned to.
    const lead = 'secret="';
    return this.#text(lead + text).slice(lead.length);
  }

  /** JSON held in a string, short of its `tail`. It stays valid, and as it was where it holds no secret. */
  #json(text: string, tail: string): string {
    const before = this.#changes;
    try {
      const copy = this.#copy(JSON.parse(text + tail), "", true);
      if (this.#changes > before) return JSON.stringify(copy).slice(0, -tail.length || undefined);
    } catch {
      // A model's arguments need not be JSON.
    }
    return this.#text(text);
  }
}
