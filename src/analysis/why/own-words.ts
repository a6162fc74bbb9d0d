// Text that a model wrote proves nothing when it is read back.
import { posix } from "../../base/path.ts";
import { commandOf } from "../../record/call.ts";
import type { ToolStep } from "../../record/schema.ts";
import type { Line } from "./outputs.ts";

const PRINTS_OR_WRITES =
  /\b(?:echo|printf|print|console\.log|Write-(?:Output|Host)|Set-Content|sed +-i)\b|<</;
const COPY = /\b(?:cp|mv|cat)(?: +-\w+)* +["']?([\w./-]+)["']? +(?:>+ *)?["']?([\w./-]+)/g;
const QUOTED = /"([^"\n]{4,})"|'([^'\n]{4,})'/g;

/** The lines that an edit added. */
export function addedLines({ diff = "" }: ToolStep): string[] {
  return diff.split(/\r?\n/).slice(2).filter((line) => line.startsWith("+")).map((line) => line.slice(1));
}

function tokensOf(text: string): string[] {
  return text.match(/[\w\u00c0-\uffff]+/g) ?? [];
}

/** All that the models of a thread have written so far. */
export class OwnWords {
  readonly #linesByFile = new Map<string, Set<string>>();
  /** Whole lines, and the strings in them that a program might print. */
  readonly #printable = new Set<string>();
  readonly #commands: { step: ToolStep; command: string; tokens: Set<string> }[] = [];

  add(step: ToolStep): void {
    const command = commandOf(step);
    const writes = PRINTS_OR_WRITES.test(command);
    if (writes) {
      this.#commands.push({ step, command, tokens: new Set(tokensOf(command.replace(/\\[nt]/g, " "))) });
    }
    for (const [, from = "", to = ""] of command.matchAll(COPY)) {
      const lines = this.#linesByFile.get(posix.normalize(from));
      if (!lines) continue;
      // The target may be a folder.
      for (const copy of [posix.normalize(to), posix.join(to, posix.basename(from))]) {
        this.#linesByFile.set(copy, new Set(lines));
      }
    }
    const file = step.source?.file ?? "";
    for (const line of writes ? command.split("\n") : addedLines(step)) {
      if (file) this.#linesByFile.getOrInsert(file, new Set()).add(line.trim());
      this.#printable.add(line.trim());
      for (const [, double, single] of line.matchAll(QUOTED)) {
        this.#printable.add((double ?? single ?? "").trim());
      }
    }
  }

  /** A test for the lines that `step` showed. */
  testFor(step: ToolStep): (line: Line) => boolean {
    const readBy = commandOf(step).match(/[\w./-]+\.\w+/g) ?? [];
    const writersByFile = new Map<string | undefined, Set<string>[]>();
    const writersOf = (file: string | undefined): Set<string>[] => {
      const names = (file ? [file] : readBy).map((path) => path.replace(/.*\//, ""));
      return this.#commands
        .filter((writer) => writer.step === step || names.some((name) => writer.command.includes(name)))
        .map(({ tokens }) => tokens);
    };
    return ({ text, file }) => {
      const written = file === undefined || file.startsWith("/")
        ? this.#printable
        : this.#linesByFile.get(file);
      return written?.has(text.trim()) ||
        writersByFile.getOrInsertComputed(file, writersOf).some((tokens) =>
          tokensOf(text).every((token) => tokens.has(token))
        );
    };
  }
}
