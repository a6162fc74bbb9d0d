// "I updated x.ts", "I changed add to return a + b": these hold if the thread's changes have them.
import { commandOf } from "../../record/call.ts";
import { onlyLooks, programsOf, writesOf } from "../commands/shell.ts";
import {
  type Candidate,
  type Citation,
  found,
  spanOf,
  type Support,
  UNCHECKED,
  unsupported,
} from "./claim.ts";
import type { Evidence } from "./evidence.ts";
import * as words from "./lexicon.ts";
import { type Call, cite, citeCall, isCode, writtenOutput } from "./outputs.ts";
import { FILE, isUnreal, type Sentence } from "./statements.ts";
import { matchingWords, wordsIn } from "./words.ts";

export interface Change {
  path: string;
  /** Absent where only the change itself is known. */
  status?: "added" | "modified" | "deleted";
  /** Where the record does not say which call made it: the last one of its run that could have. */
  call: Call;
  isCallKnown: boolean;
}

const VERB = new RegExp(`\\b(?:${words.CHANGED})\\b`, "g");
const DELETED = new RegExp(`^(?:${words.DELETED})$`);
const CREATED = new RegExp(`^(?:${words.CREATED})$`);
const DIRECT_OBJECT = /^[ :]*(?:(?:the|an?|your|new|old|existing|unused|both|file|test|script)s? +)*$/;
/** Between two files that one verb is said of. */
const AND = /^[ ,]*(?:and|&|ve)? *$/;
/** Scratch files and settings of other tools. */
const ASIDE = /^\/tmp\/|^\.\w[^/]*\//;
/** These change files that they do not name. */
const CHANGES_MANY =
  /--fix|--write|^(?:\S+ ){0,2}(?:fmt|gofmt|format|black|patch|codemod|generate)(?: |$)|^git (?:apply|am|pull|merge|rebase|revert|cherry-pick|reset --hard)|-exec (?:sed|perl|rm)|^sed -i.* \S*[*$]\S*$/;
const MANIFEST = /^(?:package(?:-lock)?\.json|Cargo\.toml|pyproject\.toml|go\.(?:mod|sum)|.*lock.*)$/;
/** So many of the latest edits are read for the line to cite. */
const MAX_EDITS_READ = 10;

const changesByEvidence = new WeakMap<Evidence, Change[]>();

/** Oldest first. A run that lists its changes is believed; otherwise its diffs and commands tell. */
function changesOf(evidence: Evidence): Change[] {
  return changesByEvidence.getOrInsertComputed(
    evidence,
    () =>
      [...Map.groupBy(evidence.calls, ({ run }) => run)].flatMap(([run, calls]) => {
        const made = calls.flatMap((call) => changesIn(call));
        const listed = (run.changes ?? []).flatMap(({ path, status, step }): Change[] => {
          const own = made.filter((change) => isSameFile(change.path, path));
          for (const change of own) change.status = status;
          if (own.some(({ call }) => step === undefined || call.step.n === step)) return [];
          const known = calls.find((call) => call.step.n === step);
          const call = known ?? calls.findLast((call) => commandOf(call.step)) ?? calls.at(-1)!;
          return [{ path, status, call, isCallKnown: known !== undefined }];
        });
        return [...made, ...listed].sort((a, b) => a.call.step.n - b.call.step.n);
      }),
  );
}

function changesIn(call: Call): Change[] {
  const { action, failure, source, exitCode } = call.step;
  if (action.kind === "edit" && !failure) {
    return [{ path: source?.file ?? action.subject, call, isCallKnown: true }];
  }
  // A command that ran may have written its files before it failed.
  if (action.kind !== "command" || failure && exitCode === undefined) return [];
  return programsOf(action.subject).flatMap(writesOf)
    // A substitution that matches nothing succeeds all the same.
    .filter(({ path, how }) =>
      how !== "substituted" ||
      (call.run.changes?.some((each) => isSameFile(each.path, path)) ?? /\.\w+$/.test(path))
    )
    .map(({ path, how }) => ({ path, call, isCallKnown: true, status: how === "deleted" ? how : undefined }));
}

/** Either may leave out folders at its start. */
export function isSameFile(a: string, b: string): boolean {
  const [ours, theirs] = [a, b].map((path) => `/${path.replace(/^(?:[.~]*\/|\$\{?\w+\}?\/)+/, "")}`);
  return ours!.endsWith(theirs!) || theirs!.endsWith(ours!);
}

/** The last edit of code, if it came after `call`. Removing a file counts only if the project had it before. */
export function codeChangeAfter(call: Call | undefined, evidence: Evidence): Change | undefined {
  const listed = [...evidence.thread.earlier, evidence.thread.run].flatMap(({ changes }) => changes ?? []);
  const wasThere = (path: string): boolean =>
    (listed.find((each) => isSameFile(each.path, path))?.status ?? "added") !== "added";
  const last = changesOf(evidence).findLast(({ path, status, isCallKnown }) =>
    isCallKnown && isCode({ file: path }) && !ASIDE.test(path) && (status !== "deleted" || wasThere(path))
  );
  return last && evidence.calls.indexOf(last.call) > evidence.calls.indexOf(call!) ? last : undefined;
}

/** The line of the edit that has most of these words, or the command. */
export function citeChange({ call, path, isCallKnown }: Change, stems: string[] = []): Citation {
  const lines = call.step.diff
    ? writtenOutput(call).lines.filter(({ sign, text }) => sign !== " " && text.trim())
    : [];
  const scored = lines.map((line) => ({ line, marks: matchingWords(line.text, stems) }))
    .sort((a, b) =>
      b.marks.length - a.marks.length || Number(b.line.sign === "+") - Number(a.line.sign === "+")
    );
  if (scored[0]) return cite(scored[0].line, scored[0].marks);
  return citeCall(call, isCallKnown ? undefined : `${path} is among the run's changes`);
}

export function changeClaims(sentence: Sentence, evidence: Evidence): Candidate[] {
  const { text, gist, lead } = sentence;
  const verbs = [...gist.matchAll(VERB)];
  const isListed = words.CHANGE_LIST.test(lead.split("\n").at(-1) ?? "");
  const claims: Candidate[] = [];
  let previous: { end: number; verb: string } | undefined;
  for (const file of verbs.length > 0 || isListed ? text.matchAll(FILE) : []) {
    // With its backticks, and whatever else is inside them.
    const start = gist.slice(0, file.index).search(/§*$/);
    const end = file.index + gist.slice(file.index).search(/[^§]|$/);
    if (gist[file.index] !== "§" || /\s/.test(text.slice(start, end))) continue;
    const verb = previous && AND.test(gist.slice(previous.end, start))
      ? previous.verb
      : verbOf(sentence, start, end, verbs) ??
        (isListed && /^\W*$/.test(gist.slice(0, start)) ? "changed" : undefined);
    if (!verb || isUnreal(sentence, start)) continue;
    previous = { end, verb };
    claims.push({
      kind: "change",
      ...spanOf(file),
      // "Reduced main.ts" may head a benefit of a plan.
      isHarmless: sentence.isHeading ? () => true : undefined,
      judge: () => judgeChange(file[0], verb, sentence, evidence),
    });
  }
  return claims;
}

/** The verb that says what was done to the file between `start` and `end`: "changed" unless to the whole of it. */
function verbOf(
  { gist }: Sentence,
  start: number,
  end: number,
  verbs: RegExpExecArray[],
): string | undefined {
  const before = verbs.findLast(({ index }) =>
    index < start &&
    (words.DOER.test(gist.slice(0, index)) ||
      words.PASSIVE.test(gist.slice(0, index)) && !/\b(?:by|ago|commit)\b/.test(gist))
  );
  const between = gist.slice(before ? spanOf(before).end : 0, start);
  if (before && !words.NEGATION.test(gist.slice(0, start))) {
    const isSource = /copied|moved|renamed|ported/.test(before[0]) && /\bto\b/.test(gist.slice(end));
    const isWhole = /^ *(?:$|[.,;(]|and\b|file\b)/.test(gist.slice(end));
    if (DIRECT_OBJECT.test(between)) {
      return isSource || /^ +(?:to|from|import)\b/.test(gist.slice(end)) && /added|removed/.test(before[0])
        ? undefined
        : isWhole
        ? before[0]
        : "changed";
    }
    const isPlace = words.PLACE.test(between) || DELETED.test(before[0]) && / from +$/.test(between);
    if (isPlace && !/[;—]| - |\b(?:which|that|so|because|since|but|while|as)\b| to \w+ /.test(between)) {
      return "changed";
    }
  }
  const after = verbs.find(({ index }) => index >= end);
  if (!after || words.NEGATION.test(gist.slice(0, spanOf(after).end))) return undefined;
  const gap = gist.slice(end, after.index);
  const isLabel = /^\W*$/.test(gist.slice(0, start).replace(/[§\d]/g, "")) && /^[ :|(—–-]+$/.test(gap);
  const isTurkish = /[dt][iu][mk]?$/.test(after[0]) && /^\S*(?: \S+){0,4} $/.test(gap);
  const isSubject = /^ +(?:file +)?(?:ha(?:s|ve) +)?$/.test(gap.replace(words.PASSIVE, "")) &&
    words.PASSIVE.test(gap);
  const isPlace = /^\W*in +$/.test(gist.slice(0, start)) && words.DOER.test(gap);
  return isSubject ? after[0] : isLabel || isPlace || isTurkish ? "changed" : undefined;
}

function judgeChange(file: string, verb: string, { text, gist }: Sentence, evidence: Evidence): Support {
  const changes = changesOf(evidence).filter(({ path }) => isSameFile(path, file));
  const last = changes.at(-1);
  if (last) {
    if (DELETED.test(verb) && last.status && last.status !== "deleted") {
      return unsupported(`${file} was not deleted`, citeChange(last));
    }
    if (CREATED.test(verb) && changes.every(({ status }) => status === "modified")) {
      return unsupported(`${file} was there before`, citeChange(last));
    }
    const stems = wordsIn(text.replace(FILE, "")).map(({ stem }) => stem);
    const sources = changes.filter(({ call }) => call.run === last.call.run).slice(-MAX_EDITS_READ).reverse()
      .map((change) => citeChange(change, stems));
    return found(sources.reduce((best, each) => each.marks.length > best.marks.length ? each : best));
  }
  const name = file.slice(file.lastIndexOf("/") + 1);
  const possible = evidence.calls.findLast((call) => mayHaveChanged(name, call, evidence));
  if (possible) return { verdict: "unchecked", sources: [citeCall(possible)] };
  // Without an "I", it may be telling of somebody else's diff.
  const isInDiff = evidence.holding(name, "shown").some(({ call }) =>
    /\b(?:git|gh) .*\b(?:diff|show|log)\b/.test(commandOf(call.step))
  );
  if (isInDiff && !words.FIRST_PERSON.test(gist)) return UNCHECKED;
  const tried = evidence.calls.findLast(({ step }) =>
    step.action.kind === "edit" && isSameFile(step.action.subject, file)
  );
  if (tried) {
    return unsupported(`the edit of ${file} failed`, citeCall(tried, tried.step.failure?.message), "failed");
  }
  return unsupported(`no step changed ${file}`);
}

/** Where a run does not list its changes, a script, a formatter or an agent whose steps are not kept may have. */
function mayHaveChanged(name: string, { run, step }: Call, { thread }: Evidence): boolean {
  if (run.changes || step.failure) return false;
  const { kind, subject } = step.action;
  if (kind === "other") return subject.endsWith(name);
  if (kind === "delegate") {
    return step.shown.split("\n").some((line) => line.includes(name) && line.toLowerCase().search(VERB) >= 0);
  }
  if (kind !== "command") return false;
  const isScript = /<<| -[ce] /.test(subject) && /write|open\(|apply_patch/.test(subject);
  if (isScript && subject.includes(name)) return true;
  return run === thread.run &&
    programsOf(subject).some((each) =>
      !onlyLooks(each) && CHANGES_MANY.test(each.line) && !each.line.startsWith("git commit") ||
      MANIFEST.test(name) && /^\S+ (?:add|install|i|remove|update|get|mod|version)\b/.test(each.line)
    );
}

/** For a sentence that tells of an edit and names no file. It is found in a diff that has all its words. */
export function explainEdit({ text, gist }: Sentence, evidence: Evidence): Support | undefined {
  const verb = [...gist.matchAll(VERB)].find(({ index }) => words.DOER.test(gist.slice(0, index)));
  if (!verb || words.NEGATION.test(gist)) return undefined;
  const rest = text.slice(spanOf(verb).end);
  const stems = [...new Set(wordsIn(rest).map(({ stem }) => stem))];
  const squeezed = (code: string): string => code.replace(/[\s`]|\.$/g, "");
  // What it was changed to must be there as it is written.
  const value = squeezed(
    /.*(?:\bto|\bwith|→) (.+)/.exec(rest)?.[1] ??
      (DELETED.test(verb[0]) || /added/.test(verb[0]) ? rest : ""),
  );
  const sign = DELETED.test(verb[0]) ? "-" : "+";
  for (const { call } of changesOf(evidence).slice(-MAX_EDITS_READ).reverse()) {
    if (!value || matchingWords(call.step.diff ?? "", stems).length < stems.length) continue;
    const line = writtenOutput(call).lines.find((line) =>
      line.sign === sign && squeezed(line.text).includes(value)
    );
    if (line) return found(cite(line, matchingWords(line.text, stems)));
  }
}
