// A file, a symbol, a flag or a quotation: it holds if it occurs in what the model saw or wrote.
import { type Candidate, type Citation, found, overlaps, type Span, spanOf, type Support } from "./claim.ts";
import { UNCHECKED, unsupported } from "./claim.ts";
import { type Evidence, indexOfWhole, type Passage } from "./evidence.ts";
import { isSameFile } from "./explain-change.ts";
import * as words from "./lexicon.ts";
import { cite, citeCall, isCode, type Line } from "./outputs.ts";
import { CODE, FILE, isProposed, type Sentence } from "./statements.ts";
import { matchingWords, wordsIn } from "./words.ts";

/** `max_retries`, `maxRetries`, `HttpError`, `--dry-run`, or a hash. A single word could be anything. */
const SYMBOL =
  /(?<![\w-])(?:--[a-z][\w-]+|_*[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+_*|_*[A-Za-z][a-z\d]+(?:[A-Z][A-Za-z\d]+)+|(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{6,40})(?!\w)/g;
const QUOTATION = /["“]([^"“”`\n]+ [^"“”`\n]+?)[.,]?["”]/g;
const DEFINES = /\b(?:def|fn|func|function|class|struct|interface|type|enum|const|let) $|^\W*$/;
const ADDRESS = /\w+:\/\/[^\s)`]+/g;
/** So many of the latest passages with a name are read for the best line, and so many lines in each. */
const [MAX_PASSAGES, MAX_LINES] = [20, 10];

export function nameClaims(sentence: Sentence, answer: Sentence[], evidence: Evidence): Candidate[] {
  const { text, gist } = sentence;
  const addresses = [...text.matchAll(ADDRESS)].map(spanOf);
  const claim = (
    kind: Candidate["kind"],
    span: Span,
    ifAbsent: (name: string, isAsked: boolean) => Support,
  ): Candidate => {
    const name = text.slice(span.start, span.end);
    const judge = (isAsked: boolean): Support =>
      sourceOf(name, sentence, evidence) ??
        (!isAsked && needNotExist(name, sentence, span, answer) ? UNCHECKED : ifAbsent(name, isAsked));
    return { kind, ...span, judge, isHarmless: () => evidence.has(name) };
  };
  const absent = (name: string): Support =>
    isKnown(name, evidence)
      ? UNCHECKED
      : unsupported("it is in nothing that the model saw or wrote", siblingOf(name, evidence));
  // Any library's symbol may be named from memory, so something must show that this one is the project's.
  const absentSymbol = (name: string, isAsked: boolean): Support => {
    const isProduct = /^[A-Z][^_]+$/.test(name) && gist[text.indexOf(name)] !== "§";
    const isFlag = name.startsWith("--") && text.includes(`\`${name}`);
    const isMeant = isFlag || !isProduct && (isAsked || isOfProject(sentence)) || siblingOf(name, evidence);
    return isMeant ? absent(name) : UNCHECKED;
  };
  const inner = (match: RegExpExecArray): Span => ({
    start: match.index + 1,
    end: match.index + 1 + match[1]!.length,
  });

  const files = [...text.matchAll(FILE)].map((match) => claim("name", spanOf(match), absent));
  const symbols = [...text.matchAll(SYMBOL)].map((match) => claim("name", spanOf(match), absentSymbol));
  const code = [...text.matchAll(CODE)].filter(([, code = ""]) => !/^(?:[a-z]+|[\W\d]+|.{1,3})$/i.test(code))
    .flatMap((match) => {
      // `parse()` names a function, whatever its arguments are.
      const name = match[1]!.replace(/\(\)$/, "");
      const span = { start: match.index + 1, end: match.index + 1 + name.length };
      if (evidence.has(name)) return /^[a-z]+$/.test(name) ? [] : claim("name", span, absent);
      const other = withOtherNumber(match[1]!, evidence);
      const isLine = files.some((file) => overlaps(file, span));
      return other && !isLine
        ? claim("quotation", span, () => unsupported("the code has another number", other))
        : [];
    });
  const quotations = [...text.matchAll(QUOTATION)].filter(({ index }) => gist[index] !== "§").map((match) =>
    claim(
      "quotation",
      inner(match),
      (name) => words.SAYS.test(gist.slice(0, match.index)) ? absent(name) : UNCHECKED,
    )
  );
  return [...code, ...quotations, ...files, ...symbols].filter((span) =>
    !addresses.some((address) => overlaps(address, span))
  );
}

/** Whether it is said to be absent, is proposed here or elsewhere in the answer, or is common knowledge. */
function needNotExist(name: string, sentence: Sentence, { start, end }: Span, answer: Sentence[]): boolean {
  const base = name.slice(name.lastIndexOf("/") + 1);
  const proposes = (other: Sentence): boolean => {
    const at = other === sentence ? start : indexOfWhole(other.text, base);
    return at >= 0 && isProposed(other, at);
  };
  return words.NEGATION.test(sentence.gist.slice(0, end + 16)) || words.ABSENCE.test(sentence.gist) ||
    words.WELL_KNOWN.test(name) || answer.some(proposes);
}

/** Whether a sentence tells of an edit, or says in which file something is. */
function isOfProject({ text, gist, lead }: Sentence): boolean {
  return words.TELLS_OF_EDIT.test(`${lead} ${gist}`) ||
    [...text.matchAll(FILE)].some(({ 0: file, index }) =>
      words.IN_FILE.test(text.slice(0, index)) && !words.WELL_KNOWN.test(file)
    );
}

/** The line with the name that has most of the sentence's other names and words; of equals, the latest. */
function sourceOf(name: string, { text, gist, lead }: Sentence, evidence: Evidence): Support | undefined {
  const isFile = name.match(FILE)?.[0] === name;
  const opened = isFile &&
    evidence.calls.findLast(({ step }) =>
      !step.failure && step.source?.file && isSameFile(step.source.file, name)
    );
  if (opened) return found(citeCall(opened));
  const rest = text.replace(name, " ");
  const stems = wordsIn(rest).map(({ stem }) => stem);
  const others = [...rest.match(SYMBOL) ?? [], ...rest.match(/\d[\d.]*\d/g) ?? []];
  const isOfEdit = words.TELLS_OF_EDIT.test(`${lead} ${gist}`);
  // The model's own notes and messages only repeat its answer.
  const isNote = (line: Line, { role }: Passage): boolean =>
    role === "report" ||
    !isFile && (role === "own_words" && !isCode(line) || /\bgit commit/.test(line.output.subject));
  const scoreOf = (line: Line, { call }: Passage): number => {
    const isEdit = isOfEdit && call.run === evidence.thread.run && /[-+]/.test(line.sign ?? "");
    const rest = line.text.replace(name, " ");
    return others.filter((other) => rest.includes(other)).length * 3 + matchingWords(rest, stems).length / 2 +
      (isEdit ? 2 : 0) + (line.sign === "+" ? 0.5 : 0) +
      (DEFINES.test(line.text.slice(0, line.text.indexOf(name))) ? 1 : 0) -
      (line.output.isOutdated ? 1 : 0);
  };
  const lines = evidence.holding(name).take(MAX_PASSAGES).toArray()
    .flatMap((passage) =>
      evidence.read(passage).lines.values().filter((line) => indexOfWhole(line.text, name) >= 0).take(
        MAX_LINES,
      )
        .map((line) => ({ line, isNote: isNote(line, passage), score: scoreOf(line, passage) })).toArray()
    );
  const [best] = lines.sort((a, b) => Number(a.isNote) - Number(b.isNote) || b.score - a.score);
  const given = best?.isNote === false
    ? undefined
    : evidence.given.lines.findLast((line) => indexOfWhole(line.text, name) >= 0);
  const line = given ?? best?.line;
  if (!line) return undefined;
  const start = indexOfWhole(line.text, name);
  const verdict = given ? "from_prompt" : best?.isNote ? "unchecked" : "found";
  return { verdict, sources: [cite(line, [{ start, end: start + name.length }])] };
}

/** Whether it occurs in another spelling, or only in the conversation: "SyncState" for `sync_state`. */
function isKnown(name: string, { runs, passages, given, thread, codeBlocks }: Evidence): boolean {
  const parts =
    name.slice(name.lastIndexOf("/") + 1).replace(/(?<=[a-z]{3})s$/, "").match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ??
      [];
  const spelling = new RegExp(parts.join("[\\W_]{0,2}"), "i");
  const said = runs.flatMap(({ steps }) =>
    steps.flatMap((step) => {
      if (step.kind === "tool") return JSON.stringify(step.args ?? "");
      return step.kind === "model" && step.reply?.calls.length ? step.reply.text : [];
    })
  );
  return [
    ...codeBlocks,
    ...thread.earlier.map(({ answer }) => answer ?? ""),
    ...given.lines.map(({ text }) => text),
    ...passages.filter(({ role }) => role !== "not_shown").map(({ text }) => text),
    ...said,
  ].some((text) => spelling.test(text));
}

/** A line with a symbol that differs only in its last word. */
function siblingOf(name: string, evidence: Evidence): Citation | undefined {
  const [, start, next] = /^(\w{3,}?)(_|(?=[A-Z]))[A-Z]?[a-z\d]+$/.exec(name) ?? [];
  return start ? lineMatching(new RegExp(`\\b${start}${next || "[A-Z]"}\\w+`), evidence) : undefined;
}

/** The latest line within reach that the model saw or wrote and that matches. */
export function lineMatching(
  form: RegExp,
  evidence: Evidence,
  accepts = (_: Line): boolean => true,
): Citation | undefined {
  for (const role of ["shown", "own_words", "report"] as const) {
    for (const passage of evidence.recent(role).toReversed()) {
      const line = form.test(passage.text) &&
        evidence.read(passage).lines.findLast((line) => form.test(line.text) && accepts(line));
      if (line) return cite(line, [spanOf(form.exec(line.text)!)]);
    }
  }
}

/** A line with the same code as `retries = 3`, but for the number. */
function withOtherNumber(code: string, evidence: Evidence): Citation | undefined {
  const pieces = code.split(/(?<![\w#.]|\w-)\d+(?:\.\d+)?(?!\w)/);
  if (pieces.length === 1 || !/[a-z]{3}/i.test(code)) return undefined;
  const loose = (piece: string): string =>
    (piece.match(/\w+|[^\s"']/g) ?? []).map(RegExp.escape).join("[\\s\"']*");
  const [same, other] = [loose(code), pieces.map(loose).join("[\\s\"']*[\\d.]+[\\s\"']*")].map((form) =>
    new RegExp(`${form}(?!\\d)`)
  );
  return lineMatching(same!, evidence) ? undefined : lineMatching(other!, evidence);
}
