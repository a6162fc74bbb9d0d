// Standard output, standard error and the exit status.
import { failureOf, UsageError } from "../base/errors.ts";
import { writeAll } from "../base/files.ts";
import { type Style, style } from "../views/terminal/style.ts";
import { inert } from "../views/terminal/text.ts";

const PIPE_WIDTH = 120;

/** Standard output or standard error. */
class Stream {
  #closed = false;

  constructor(private file: typeof Deno.stdout) {}

  get isTerminal(): boolean {
    return this.file.isTerminal();
  }

  get canRedraw(): boolean {
    return this.isTerminal && Deno.env.get("TERM") !== "dumb";
  }

  get style(): Style {
    if (!this.isTerminal) return style(false, PIPE_WIDTH);
    return style(!Deno.noColor && this.canRedraw, Deno.consoleSize().columns || PIPE_WIDTH);
  }

  /** A reader that has left, such as `head`, must not stop a run half-way, so the rest is dropped. */
  write(data: string | Uint8Array): void {
    try {
      if (!this.#closed) writeAll(this.file, data);
    } catch (error) {
      const isHungUp = (error as { code?: string }).code === "EIO";
      if (!(error instanceof Deno.errors.BrokenPipe) && !isHungUp) throw error;
      this.#closed = true;
    }
  }

  line(text: string): void {
    this.write(`${text}\n`);
  }
}

export const stdout = new Stream(Deno.stdout);
export const stderr = new Stream(Deno.stderr);

export function warn(text: string): void {
  stderr.line(`${stderr.style.yellow("warning:")} ${inert(text)}`);
}

export function complain(text: string): void {
  stderr.line(`${stderr.style.red("ivralo:")} ${inert(text)}`);
}

export const EXIT = { done: 0, failed: 1, usage: 2, needsApproval: 3, cancelled: 130 } as const;

export type ExitStatus = typeof EXIT[keyof typeof EXIT];

/** Tells the user of an error, and gives the status to exit with. */
export function report(error: unknown): ExitStatus {
  const { code, message } = failureOf(error);
  const isBug = code === "INTERNAL" && !(error instanceof UsageError);
  const text = !isBug
    ? message
    : Deno.env.get("IVRALO_DEBUG") && error instanceof Error
    ? error.stack ?? message
    : `${message}\nThis is a bug in ivralo. IVRALO_DEBUG=1 shows where.`;
  complain(text);
  return error instanceof UsageError ? EXIT.usage : code === "CANCELLED" ? EXIT.cancelled : EXIT.failed;
}
