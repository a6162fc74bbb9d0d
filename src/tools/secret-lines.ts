// A diff or a search of a whole folder prints lines of files that may not be read. These are masked.
import { maskPrivateKeys } from "../base/secret-shapes.ts";
import { MASK, Secrets } from "../base/secrets.ts";
import { isSecretFileName } from "../policy/paths.ts";

// deno-lint-ignore no-control-regex
const COLOUR = /\x1b\[[\d;]*[mK]/g;

// Both may come after what `git log --graph` draws.
const DIFF_HEADER = /^[|\\/ ]{0,256}(?:diff -|--- |\+\+\+ |commit [0-9a-f]{7})/;
const HUNK_HEADER = /^([|\\/ ]{0,256})@@+ ((?:[-+]\d+(?:,\d+)? ){2,16})@@+/;
/** The `api/.env` of `api/.env:3:text`. */
const MATCHED_FILE = /^(?:[^:=\0]{0,1024}\/)?([^\s/:=\0]{1,255})(?=[:\0](?! |\d+$))/;
const AFTER_FILE = /^([:=\0-])(?:\d+\1)?/;
const ASSIGNMENT = /^(?:#\s?)?\s{0,16}(?:export )?[A-Za-z_][\w.-]{0,127} ?=(?=[^=])/;
/** A line as `.env` has them, which a pipe or `grep -h` has parted from its file's name. */
const STRAY_VARIABLE = /^(?:\d+[:-])?[-+ ]?(?:export )?([A-Z][A-Z\d_]*)=["']?([^\s"'$`][^"'\r]*)/;

export function maskSecretLines(output: string): string {
  const lines = output.split("\n");
  const plain = output.replace(COLOUR, "").split("\n");
  const files = secretFilesMatched(plain);
  const diff = new DiffReader();
  const masked = plain.map((line, i) => {
    const hidden = diff.read(line) ?? maskMatch(line, files) ?? maskStray(line);
    return hidden === line ? lines[i] : hidden;
  });
  return maskPrivateKeys(masked.join("\n"));
}

class DiffReader {
  #isSecret = false;
  #indent = 0;
  /** The lines that the hunk has yet to show, on all its sides together. */
  #left = 0;

  /** The line as it may be shown, or undefined where it is in no hunk. */
  read(line: string): string | undefined {
    const [header, graph = "", ranges = ""] = HUNK_HEADER.exec(line) ?? [];
    if (header) {
      this.#indent = graph.length;
      this.#left = ranges.trim().split(" ").reduce((sum, range) => sum + Number(range.split(",")[1] ?? 1), 0);
      // git quotes an earlier line of the file after the ranges.
      return this.#isSecret ? header : line;
    }
    const sign = line.charAt(this.#indent).match(/[-+ \\]/)?.[0] ?? "";
    if (this.#left > 0 && (sign || !DIFF_HEADER.test(line))) {
      this.#left -= sign === "\\" ? 0 : sign === " " ? 2 : 1;
      const start = this.#indent + sign.length;
      // The lines of `--word-diff` have no sign.
      if (this.#isSecret) return sign === "\\" ? line : line.slice(0, start) + maskLine(line.slice(start));
      return sign ? line : undefined;
    }
    this.#left = 0;
    if (DIFF_HEADER.test(line)) {
      const isSecret = line.split(/[\s"]/).some((word) => isSecretFileName(word.split("/").at(-1)!));
      // The new name may be /dev/null, or a harmless one.
      this.#isSecret = isSecret || this.#isSecret && line.includes("+++ ");
    }
  }
}

function secretFilesMatched(lines: string[]): Set<string> {
  const files = new Set<string>();
  for (const line of lines) {
    // The first word may be the file, or a revision.
    for (const from of [0, line.match(/^[^\s:]{1,256}:/)?.[0].length ?? 0]) {
      const [path, name] = MATCHED_FILE.exec(line.slice(from)) ?? [];
      if (name && isSecretFileName(name)) files.add(line.slice(0, from) + path);
    }
  }
  return files;
}

/** The lines around a match have a `-` after the file's name, which may hold one too. */
function maskMatch(line: string, files: Set<string>): string | undefined {
  if (files.size === 0) return undefined;
  for (const { index } of line.slice(0, 2048).matchAll(/[:=\0-]/g)) {
    if (!files.has(line.slice(0, index))) continue;
    const start = index + AFTER_FILE.exec(line.slice(index))![0].length;
    return line.slice(0, start) + maskLine(line.slice(start));
  }
}

/** A variable's name is kept, since that is most often what was looked for. */
function maskLine(text: string): string {
  return text.trim() ? (ASSIGNMENT.exec(text)?.[0] ?? "") + MASK : text;
}

function maskStray(line: string): string {
  const [, name, value] = STRAY_VARIABLE.exec(line) ?? [];
  return name && value ? new Secrets([[name, value]]).mask(line) : line;
}
