// What `why` finds, as the views get it.

export type Verdict = "found" | "derived" | "from_prompt" | "unchecked" | "unsupported";

export type Kind = "check" | "change" | "action" | "name" | "quotation" | "number" | "sentence";

/** Offsets in a text. `end` is just past the last character. */
export interface Span {
  start: number;
  end: number;
}

/** One line that a model was shown. */
export interface Citation {
  /** The id of the run that holds `step`, which may be one that this run follows. */
  run: string;
  step: number;
  member: string;
  /** The members through whom it reached the answer, from the lead down to `member`. */
  chain: string[];
  /** A tool's name, or `prompt` or `instructions`. */
  tool: string;
  text: string;
  /** The parts of `text` that match; for an `unchecked` sentence, those that differ. */
  marks: Span[];
  file?: string;
  line?: number;
  url?: string;
  /** Of the file when it was read. */
  hash?: string;
  /** The file has changed or gone since. Set by the command, which may look. */
  changed?: true;
}

/** Why the nearest thing is no source. */
export type Shortfall =
  | "differs"
  | "other_subject"
  | "own_words"
  | "report"
  | "not_shown"
  | "failed"
  | "outdated";

export interface Nearest extends Citation {
  shortfall: Shortfall;
}

export interface Support {
  verdict: Verdict;
  /** Best first; the operands where `derived`; the closest lines where `unchecked`; none where `unsupported`. */
  sources: Citation[];
  /** How a derived number comes about, such as `(120 + 80) / 2 = 100`. */
  formula?: string;
  /** What the steps lack, or say instead, such as "no test was run". */
  reason?: string;
  nearest?: Nearest;
}

/** A claim at its offsets in a sentence, before it is judged. */
export interface Candidate extends Span {
  kind: Kind;
  /** A quick test that spares `judge` where only problems are wanted. If it is true, this is none. */
  isHarmless?(): boolean;
  /** `isAsked` where the user named this very claim, and so wants to know even of a guess that nothing backs it. */
  judge(isAsked: boolean): Support;
}

/** At its offsets in the answer. */
export interface Claim extends Span, Support {
  kind: Kind;
  text: string;
}

export const UNCHECKED: Support = { verdict: "unchecked", sources: [] };

export function found(...sources: Citation[]): Support {
  return { verdict: "found", sources };
}

export function unsupported(reason?: string, near?: Citation, shortfall: Shortfall = "differs"): Support {
  return { verdict: "unsupported", sources: [], reason, nearest: near && { ...near, shortfall } };
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

export function spanOf(match: RegExpExecArray): Span {
  return { start: match.index, end: match.index + match[0].length };
}

/** A span that counts from the start of `outer`, as it lies in the text that holds `outer`. */
export function within(outer: Span, { start, end }: Span): Span {
  return { start: outer.start + start, end: outer.start + end };
}
