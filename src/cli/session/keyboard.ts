import { createInterface } from "node:readline";
import { PassThrough, Writable } from "node:stream";
import { isPermitted } from "../../base/errors.ts";
import { oneLine } from "../../views/terminal/text.ts";
import { stderr } from "../output.ts";
import { nextInput } from "../terminal/input.ts";
import { Typing } from "./typing.ts";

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
