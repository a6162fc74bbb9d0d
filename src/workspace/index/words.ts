// What counts as a word, the same for what is indexed, what is asked and what is marked.
import { fold } from "../../base/text.ts";

const MAX_QUERY_WORDS = 32;
const MIN_PREFIX_LENGTH = 3;
const MAX_KNOWN_WORDS = 50_000;

const WORD = /[\p{L}\p{N}\p{M}]+/gu;
/** Between the parts of `parseHTTPReply`. */
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Chinese and Japanese have no spaces, so each character is a word. */
const IDEOGRAPH = /[\u3040-\u30ff\u3400-\u9fff]/g;

/** A word without case or accents, then its parts if it has several. */
function formsOf(word: string): string[] {
  const parts = word.replace(IDEOGRAPH, " $& ").trim().split(/ +/).flatMap((part) => part.split(HUMP));
  return (parts.length > 1 ? [word, ...parts] : [word])
    .map((form) => fold(form).normalize("NFD").replace(/[\u0300-\u036f]/g, ""));
}

/** Turns texts into the terms that FTS5 is given, less the words that `isLeftOut` picks. */
export function termMaker(isLeftOut: (word: string) => boolean = () => false): (text: string) => string {
  const known = new Map<string, string>();
  const termsOf = (word: string): string => isLeftOut(word) ? "" : formsOf(word).join(" ");
  return (text) => {
    if (known.size > MAX_KNOWN_WORDS) known.clear();
    return (text.match(WORD) ?? []).map((word) => known.getOrInsertComputed(word, termsOf)).join(" ");
  };
}

/** The words of a query, each as its forms. */
export type Query = string[][];

export function parseQuery(text: string): Query {
  return [...new Set(text.match(WORD))].slice(0, MAX_QUERY_WORDS).map(formsOf).filter(([whole]) => whole);
}

/** A query in FTS5's syntax. Its terms hold only letters and digits, and are quoted, so none is an operator. */
export function matchExpression(query: Query, joiner: "AND" | "OR"): string {
  const quoted = (term: string): string => `"${term}"${term.length >= MIN_PREFIX_LENGTH ? "*" : ""}`;
  return query.map(([whole = "", ...parts]) =>
    parts.length === 0 ? quoted(whole) : `(${quoted(whole)} OR (${parts.map(quoted).join(" AND ")}))`
  ).join(` ${joiner} `);
}

export interface Mark {
  start: number;
  end: number;
  /** Which of the query's terms is there. */
  term: string;
}

/** The words of a text that a query matches. */
export function* marksIn(text: string, query: Query): Generator<Mark, void> {
  const wanted = query.flat();
  const found = new Map<string, string | undefined>();
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const term = found.getOrInsertComputed(word, () => {
      const forms = formsOf(word);
      return wanted.find((term) =>
        forms.some((form) => term.length >= MIN_PREFIX_LENGTH ? form.startsWith(term) : form === term)
      );
    });
    if (term) yield { start: index, end: index + word.length, term };
  }
}
