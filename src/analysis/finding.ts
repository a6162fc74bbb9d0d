export type FindingKind =
  | "context-overflow"
  | "context-dropped"
  | "context-nearly-full"
  | "output-clipped"
  | "reply-cut-off"
  | "call-as-text"
  | "repeated-call"
  | "file-changed"
  | "last-command-failed"
  | "unsupported-number"
  | "mostly-waiting";

/** Something that may explain a bad run. */
export interface Finding {
  kind: FindingKind;
  step: number;
  message: string;
  /** The other steps in which the same happened. */
  also: number[];
}

/** One finding for all the steps that show the same thing, in words about the first. */
export function finding<S extends { n: number }>(
  kind: FindingKind,
  [first, ...others]: S[],
  words: (first: S) => string,
): Finding[] {
  return first ? [{ kind, step: first.n, message: words(first), also: others.map(({ n }) => n) }] : [];
}
