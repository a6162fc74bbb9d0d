import type { Draft } from "../wire.ts";

/** Gemini's is `thought`. */
const OPENING_TAGS = ["<think>", "<thinking>", "<thought>"];

/** Parts reasoning from text, for a server that leaves it in tags at the start of the content. */
export class ThinkTags {
  /** What may be the start of a tag, which the next piece will show. */
  #held = "";
  #closingTag = "";
  #state: "start" | "reasoning" | "gap" | "text" = "start";

  constructor(private draft: Draft) {}

  /** `isThought` is Gemini's mark, which comes with the tags or without. */
  add(piece: string | null | undefined, isThought = false): void {
    let text = this.#held + (piece ?? "");
    this.#held = "";
    if (this.#state === "start") text = this.#readStart(text);
    if (this.#state === "text" && isThought) return this.draft.addReasoning(text);
    if (this.#state === "reasoning") text = this.#readReasoning(text);
    if (this.#state === "gap") {
      text = text.trimStart();
      if (text) this.#state = "text";
    }
    this.draft.addText(text);
  }

  end(): void {
    const { draft, draft: { reply } } = this;
    if (this.#state === "reasoning") draft.addReasoning(this.#held);
    else draft.addText(this.#held);
    this.#held = "";
    // Some chat templates put the opening tag in the prompt, so that only the closing one arrives.
    const closing = reply.reasoning ? null : /^<\/think>$\s*/m.exec(reply.text);
    const before = closing ? reply.text.slice(0, closing.index) : "";
    if (!closing || /<think>|```/.test(before)) return;
    reply.reasoning = before.trim() || undefined;
    reply.text = reply.text.slice(closing.index + closing[0].length);
  }

  #readStart(text: string): string {
    const start = text.trimStart();
    const tag = OPENING_TAGS.find((each) => start.startsWith(each));
    if (tag) {
      this.#state = "reasoning";
      this.#closingTag = tag.replace("<", "</");
      return start.slice(tag.length);
    }
    // Endless white space is not held, so that it counts towards the limit of a reply.
    if (text.length < 100 && OPENING_TAGS.some((each) => each.startsWith(start))) this.#held = text;
    else this.#state = "text";
    return this.#held ? "" : text;
  }

  #readReasoning(text: string): string {
    const whole = text.indexOf(this.#closingTag);
    const last = text.lastIndexOf("<");
    const end = whole >= 0
      ? whole
      : last >= 0 && this.#closingTag.startsWith(text.slice(last))
      ? last
      : text.length;
    const reasoning = text.slice(0, end);
    this.draft.addReasoning(this.draft.reply.reasoning ? reasoning : reasoning.trimStart());
    if (whole >= 0) this.#state = "gap";
    else this.#held = text.slice(end);
    return whole >= 0 ? text.slice(end + this.#closingTag.length) : "";
  }
}
