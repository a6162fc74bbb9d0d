// Cuts what a model was shown into lines, each with the place that it came from.
import type { CallAction, Run, ToolStep } from "../../record/schema.ts";
import type { Citation, Span } from "./claim.ts";
import { inFolder, type Layout, layoutOfCommand } from "../commands/printed.ts";
import { type Figure, figuresIn, hasDecimalComma } from "./numbers.ts";

/** A tool's result, or a prompt. */
export interface Output
  extends Pick<Citation, "run" | "step" | "member" | "chain" | "tool" | "url" | "hash"> {
  /** Absent for a prompt. */
  kind?: CallAction["kind"];
  layout?: ToolStep["layout"];
  /** What was asked for: a path, a command, a pattern or an address. */
  subject: string;
  /** The same thing was looked at again, or changed, later on. */
  isOutdated?: boolean;
  decimalComma: boolean;
  lines: Line[];
}

export interface Line {
  output: Output;
  text: string;
  file?: string;
  line?: number;
  indent: number;
  /** In a diff: `+`, `-` or a space. */
  sign?: string;
  /** Kept by `figuresOn`. */
  figures?: Figure[];
}

/** The language and the decimal mark of an output are judged by so many of its first characters. */
const SAMPLE_LENGTH = 4000;
/** A longer line, such as minified JSON, has any word and any number somewhere, so it is taken in pieces. */
const MAX_LINE_LENGTH = 1000;
const PIECE = /[^]{20,400}?(?:[}\]],|[.!?] (?=[A-Z])|$)|[^]{1,400}(?:[ ;]|,(?!\d))|[^]{1,400}/g;
const PREFIXES = {
  "number": /^ *(?<line>\d+)(?:[\t→]|: |:$)/,
  "number:": /^(?<line>\d+)[:-]/,
  // grep puts dashes in place of the colons on the lines around a match.
  "file:number:": /^(?<file>[^\s:]+?\.\w+(?=-\d+-)|[^:]+(?=:\d+:))[:-](?<line>\d+)[:-]/,
};

/** A tool step, with the run that holds it. */
export interface Call {
  run: Run;
  step: ToolStep;
}

function originOf({ run, step }: Call): Omit<Output, "lines" | "decimalComma"> {
  const { n, member, name, source, action: { kind, subject }, layout } = step;
  const [url, hash] = [source?.url, source?.hash];
  return {
    run: run.id,
    step: n,
    member,
    chain: chainTo(run, step),
    tool: name,
    url,
    hash,
    kind,
    layout,
    subject,
  };
}

/** What a call showed, or `text` in its place. */
export function toolOutput(call: Call, text = call.step.shown): Output {
  const { step } = call;
  const output = makeOutput(originOf(call), text, layoutOf(step), new Set(step.remarks));
  if (step.exitCode) output.lines.push({ output, text: `exit status ${step.exitCode}`, indent: 0 });
  return output;
}

/** The line that `toolOutput` adds for a command, which is no part of what it printed. */
export function isExitStatus({ text }: Line): boolean {
  return text.startsWith("exit status");
}

/** What a model wrote in a call: an edit's diff, or a command. */
export function writtenOutput(call: Call): Output {
  const { diff, source, action } = call.step;
  if (diff === undefined) return makeOutput(originOf(call), action.subject, {});
  const output = makeOutput(originOf(call), "", {});
  let next: number | undefined;
  for (const row of diff.split(/\r?\n/)) {
    const [sign = "", text] = [row[0], row.slice(1, MAX_LINE_LENGTH)];
    if (sign === "@") next = Number(/\+(\d+)/.exec(row)?.[1] ?? 0);
    if (next === undefined || !/[-+ ]/.test(sign)) continue;
    const line = sign === "-" || next === 0 ? undefined : next++;
    output.lines.push({
      output,
      text,
      sign,
      file: source?.file ?? action.subject,
      line,
      indent: indentOf(text),
    });
  }
  return output;
}

/** Whether a line is in a file that is no prose, log or patch. */
export function isCode({ file = "" }: Pick<Line, "file">): boolean {
  return /\.\w+$/.test(file) && !/\.(?:mdx?|rst|txt|log|diff|patch|out)$/.test(file);
}

function indentOf(text: string): number {
  return text.trim() ? text.length - text.trimStart().length : Infinity;
}

export function promptOutput(run: Run, tool: "prompt" | "instructions", text: string, step = 1): Output {
  const member = run.steps[0]?.member ?? "";
  return makeOutput({ run: run.id, step, member, chain: [member], tool, subject: "" }, text, {});
}

function chainTo({ steps }: Run, step: ToolStep): string[] {
  const chain: string[] = [];
  for (let n = step.parent, below = step.n; n !== null && n < below;) {
    const above = steps[n - 1];
    if (above?.kind === "member") chain.unshift(above.member);
    [below, n] = [n, above?.parent ?? null];
  }
  return chain;
}

function layoutOf(step: ToolStep): Layout {
  if (step.layout === "numbered") return { file: step.source?.file, prefix: "number" };
  if (step.layout === "matches") return { prefix: "file:number:" };
  if (step.action.kind === "read") return { file: step.source?.file, first: step.source?.line };
  return step.action.kind === "command" && !step.failure ? layoutOfCommand(step.action.subject) : {};
}

function makeOutput(
  fields: Omit<Output, "lines" | "decimalComma">,
  shown: string,
  { file, first, prefix, folder = "" }: Layout,
  remarks = new Set<string>(),
): Output {
  const decimalComma = hasDecimalComma(shown.slice(0, SAMPLE_LENGTH));
  const output: Output = { ...fields, decimalComma, lines: [] };
  const add = (text: string, file: string | undefined, line: number | undefined): void => {
    const indent = indentOf(text);
    for (const piece of text.length > MAX_LINE_LENGTH ? text.match(PIECE) ?? [] : [text]) {
      output.lines.push({ output, text: piece, file, line, indent });
    }
  };
  let next = first;
  for (const text of shown.split(/\r?\n/)) {
    if (remarks.has(text)) {
      // It may stand for lines that were left out.
      next = undefined;
      continue;
    }
    const position = next && next++;
    const match = prefix && PREFIXES[prefix].exec(text);
    if (match) {
      const { file: named, line } = match.groups ?? {};
      add(
        text.slice(match[0].length),
        named ? inFolder(folder, named) : file,
        first ? position : Number(line),
      );
    } else if (text.trim()) {
      add(text, prefix === "file:number:" ? undefined : file, position);
    }
  }
  return output;
}

export function figuresOn(line: Line): Figure[] {
  return line.figures ??= figuresIn(withFieldsApart(line), line.output.decimalComma);
}

export function isRow(line: Line): boolean {
  return /[|;\t]./.test(withFieldsApart(line).trim());
}

/** In `bolt,120,450` the commas part fields, and do not group digits. */
export function withFieldsApart({ text, file, output }: Line): string {
  if (!text.includes(",")) return text;
  const unquoted = text.replace(/"[^"]*"/g, '""');
  const isCsv = /\.csv\b/i.test(file ?? output.subject) && !/[;\t]/.test(unquoted);
  if (!isCsv && (unquoted.includes(", ") || !/[^\d\s],\S|\S,[^\d\s]|\[\d+,\d/.test(unquoted))) return text;
  return text.replace(/"[^"]*"|,/g, (found) => found === "," ? "|" : found);
}

/** A call as a source: `text`, which it printed, or else what it was asked to do. */
export function citeCall(call: Call, text = call.step.action.subject, file?: string): Citation {
  return cite({ output: makeOutput(originOf(call), "", {}), text, file, indent: 0 }, []);
}

export function cite({ output, text, file, line }: Line, marks: Span[]): Citation {
  const { run, step, member, chain, tool, url, hash } = output;
  const spans = marks.map(({ start, end }) => ({ start, end })).sort((a, b) => a.start - b.start);
  return { run, step, member, chain, tool, text, marks: spans, file, line, url, hash };
}
