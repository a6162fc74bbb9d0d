import { createInterface } from "node:readline";
import { PassThrough, Writable } from "node:stream";
import { isPermitted } from "../../base/errors.ts";
import { oneLine } from "../../views/terminal/text.ts";
import { nextInput } from "../input.ts";
import { stderr } from "../output.ts";

const CTRL_C = "\x03";
const CTRL_Z = "\x1a";
const BACKSPACE = "\x7f";
const ESCAPE = "\x1b";

export interface LineOptions {
  /** Earlier messages, newest first. */
  history?: string[];
  completions?: string[];
  signal?: AbortSignal;
}

/** The terminal's keys, for as long as a session lasts. They go to a line editor or, between lines, wait for the next. */
export class Keyboard implements Disposable {
  readonly #typing = new Typing();
  #reading = new AbortController();
  #editor: PassThrough | undefined;
  #typedAhead = "";
  /** Called for Ctrl-C or Escape while it is set, in place of anything else that they do. */
  onCancel: (() => void) | undefined;

  constructor() {
    this.#take();
  }

  /** What has been typed for the next message, as a row to show during a run. */
  typedAhead(): string[] {
    const text = this.#typedAhead.replaceAll("\r", " ");
    return text ? [stderr.style.dim(`> ${oneLine(text, stderr.style.width - 3)}`)] : [];
  }

  /** Reads a message. Null where the user wants to leave, or `signal` aborts. */
  line(prompt: string, { history = [], completions = [], signal }: LineOptions): Promise<string | null> {
    const input = this.#editor = new PassThrough();
    const output = new Writable({
      write(chunk: Uint8Array, _encoding, done): void {
        stderr.write(chunk);
        done();
      },
    });
    Object.defineProperty(output, "columns", { get: () => stderr.style.width });
    const editor = createInterface({
      input,
      output,
      prompt,
      signal,
      terminal: true,
      history: history.map((message) => this.#typing.shown(message)),
      historySize: history.length + 1,
      completer: (line: string) => [line ? completions.filter((word) => word.startsWith(line)) : [], line],
    });
    return new Promise((resolve) => {
      let message: string | null = null;
      editor.on("line", (line) => {
        message = this.#typing.message(line);
        editor.close();
      });
      editor.on("SIGINT", () => {
        if (!editor.line) stderr.write(`\n${stderr.style.dim("Ctrl-D or /exit leaves.")}`);
        else editor.write("", { ctrl: true, name: "e" });
        stderr.line("");
        message = "";
        editor.close();
      });
      editor.on("close", () => {
        this.#editor = undefined;
        if (message === null) stderr.line("");
        resolve(message);
      });
      editor.prompt();
      // A question during a run must not be answered by what was typed before it was asked.
      if (this.onCancel) return;
      input.write(this.#typing.keys(this.#typedAhead));
      this.#typedAhead = "";
    });
  }

  /** Gives the terminal back, as other commands expect to find it, until the result is disposed of. */
  lend(): Disposable {
    this[Symbol.dispose]();
    return { [Symbol.dispose]: () => this.#take() };
  }

  [Symbol.dispose](): void {
    this.#reading.abort();
    stderr.write("\x1b[?2004l");
    Deno.stdin.setRaw(false);
  }

  async #take(): Promise<void> {
    Deno.stdin.setRaw(true);
    // Asks the terminal to mark what is pasted.
    stderr.write("\x1b[?2004h");
    const { signal } = this.#reading = new AbortController();
    for (let text; (text = await nextInput(signal)) !== null;) this.#press(this.#typing.keys(text));
    if (!signal.aborted) this.#editor?.end();
  }

  #press(keys: string): void {
    if (keys === CTRL_Z) this.#suspend();
    else if (this.onCancel && (keys.includes(CTRL_C) || keys === ESCAPE)) {
      this.#typedAhead = "";
      this.onCancel();
    } else if (this.#editor) this.#editor.write(keys);
    else if (keys === BACKSPACE) this.#typedAhead = [...this.#typedAhead].slice(0, -1).join("");
    else if (!keys.startsWith(ESCAPE)) this.#typedAhead += keys;
  }

  #suspend(): void {
    if (Deno.build.os === "windows" || !isPermitted({ name: "run" })) return;
    using _lent = this.lend();
    Deno.kill(0, "SIGTSTP");
  }
}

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
