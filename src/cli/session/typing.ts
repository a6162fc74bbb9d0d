// The line editor knows only single lines. This stands between it and the keys, so that a message can have many.

const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";
const MAX_SHOWN_PASTE_LENGTH = 300;

/** Stands for a newline while a message is edited. */
const NEWLINE = "⏎";

/** Turns what the terminal sends into keys for the editor, and the edited line back into the message. */
export class Typing {
  /** The text of a paste whose end has not come. */
  #paste: string | undefined;
  #partOfMarker = "";
  readonly #folded = new Map<string, string>();

  keys(input: string): string {
    // Ctrl-J comes alone. After other keys, the same code is an Enter that was typed ahead, or sent by a script.
    if (input === "\n" && this.#paste === undefined) return NEWLINE;
    const text = this.#partOfMarker + input;
    // deno-lint-ignore no-control-regex
    this.#partOfMarker = text.match(/\x1b\[(2(0[01]?)?)?$/)?.[0] ?? "";
    let rest = text.slice(0, text.length - this.#partOfMarker.length);
    let keys = "";
    while (rest) {
      const marker = this.#paste === undefined ? PASTE_START : PASTE_END;
      const from = Math.max(0, (this.#paste?.length ?? 0) - marker.length);
      const all = (this.#paste ?? "") + rest;
      const at = all.indexOf(marker, from);
      const before = at < 0 ? all : all.slice(0, at);
      rest = at < 0 ? "" : all.slice(at + marker.length);
      if (this.#paste === undefined) {
        keys += typed(before);
        if (at >= 0) this.#paste = "";
      } else if (at < 0) this.#paste = before;
      else {
        keys += this.shown(before);
        this.#paste = undefined;
      }
    }
    return keys;
  }

  /** Text as it stands in the editor. What is long, or would act as a key, is folded into a label. */
  shown(pasted: string): string {
    const text = pasted.replace(/\r\n?/g, "\n");
    // deno-lint-ignore no-control-regex
    if (text.length <= MAX_SHOWN_PASTE_LENGTH && !/[\x00-\x09\x0b-\x1f\x7f-\x9f⏎]/.test(text)) {
      return text.replaceAll("\n", NEWLINE);
    }
    const label = `[paste ${this.#folded.size + 1}: ${text.trimEnd().split("\n").length} lines]`;
    this.#folded.set(label, text);
    return label;
  }

  message(line: string): string {
    return line.replaceAll(NEWLINE, "\n").replace(
      /\[paste \d+: \d+ lines\]/g,
      (label) => this.#folded.get(label) ?? label,
    );
  }
}

/** Alt-Enter makes a new line. So does an Enter with more right behind it: a paste that the terminal did not mark. */
function typed(keys: string): string {
  // deno-lint-ignore no-control-regex
  return keys.replace(/\x1b[\r\n]|(?:\r\n|\r(?!\n)|\n)(?=[^])/g, NEWLINE);
}
