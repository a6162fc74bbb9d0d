// "I ran it", "committed", "pushed", "installed": these hold if a step did that, and succeeded.
import { commandOf } from "../../record/call.ts";
import { hasOwnStatus, programsOf } from "../commands/shell.ts";
import { type Candidate, found, spanOf, type Support, UNCHECKED, unsupported } from "./claim.ts";
import type { Evidence } from "./evidence.ts";
import { admitsFailure, runsOf } from "./explain-check.ts";
import * as words from "./lexicon.ts";
import { type Call, citeCall } from "./outputs.ts";
import { CODE, isUnreal, type Sentence } from "./statements.ts";

type Deed = keyof typeof words.DEEDS;

const VERBS = Object.entries(words.DEEDS).map(([deed, verbs]) =>
  [deed as Deed, new RegExp(`\\b(?:${verbs})\\b`)] as const
);
/** The program that does it, and what that prints when it has worked or has not, whatever its status. */
const SIGNS: Record<Deed, { program: RegExp; worked?: RegExp; failed?: RegExp }> = {
  commit: {
    program: /^(?:git|jj|hg) (?:-\S+ (?:\S+ )?)*(?:commit|cherry-pick|revert|merge)\b/,
    worked: /^\[.+ [\da-f]{7,}\] .*/m,
    failed: /^(?:nothing (?:added )?to commit|no changes added|fatal: |error: |Author identity unknown).*/m,
  },
  push: {
    program: /^(?:\w+ (?:-\S+ (?:\S+ )?)*push|gh pr create)\b/,
    worked: /^(?:[ +]+\w+\.\.\.?\w+ +\S+ -> | \* \[new |Everything up-to-date|https:\S+\/pull\/\d).*/m,
    failed: /^(?: ! \[.*rejected|fatal: |error: failed to push).*/m,
  },
  install: {
    program: /^[\w.-]+ (?:\S+ ){0,2}(?:install|add|i|ci|get|sync)\b(?<!^git .*)/,
    worked: /^(?:Successfully installed|added \d+ package).*/m,
    failed: /^(?:ERROR: |E: |error: |npm (?:error|ERR!)).*/m,
  },
  run: { program: /^/, failed: /^.*: (?:command )?not found$/m },
};
/** `python3 ./bench/` is the same command as `python bench`. */
const SPELLING = /(?<=^python|^pip)[\d.]+$|^\.\/|\/$/g;
const VERSION = /(?<=.)[@=<>].*/;
const WORK = /\b(?:changes?|everything|fix|work|branch|commits?|all|it)\b[^,;]*$/;

export function actionClaims(sentence: Sentence, evidence: Evidence): Candidate[] {
  const { text, gist } = sentence;
  return VERBS.flatMap(([deed, verbs]): Candidate[] => {
    const verb = verbs.exec(gist);
    if (!verb || isUnreal(sentence, verb.index)) return [];
    const [before, after] = [gist.slice(0, verb.index), gist.slice(spanOf(verb).end)];
    const isOwn = words.DOER.test(before) || /[dt][iu][mk]$/.test(verb[0]);
    const isOfWork = (deed === "commit" || deed === "push") && WORK.test(before) &&
      !before.endsWith("already ");
    if (
      !isOwn && !isOfWork || words.NEGATION.test(before) ||
      /^ (?:state|version|by|into|out|no|nothing|none)\b/.test(after)
    ) return [];
    // The code that comes straight after the verb is what was run or installed.
    const code = [...text.matchAll(CODE)].find(({ index }) =>
      /^[ :]*(?:the )?$/.test(text.slice(spanOf(verb).end, index)) && index > verb.index
    );
    if (deed === "run" && !code) {
      const tests = /^ (?:\w+ ){0,3}(?:tests?|suite)\b/.exec(after);
      return tests ? [{ kind: "action", ...spanOf(verb), judge: () => judgeTestRun(evidence) }] : [];
    }
    const object = deed === "run" || deed === "install" ? code : undefined;
    const span = { start: verb.index, end: spanOf(object ?? verb).end };
    const judge = (): Support =>
      judgeDeed(
        deed,
        object?.[1] ?? "",
        isOwn && words.FIRST_PERSON.test(gist) || isOfWork || deed !== "install",
        evidence,
      );
    return [{ kind: "action", ...span, judge }];
  });
}

function judgeTestRun(evidence: Evidence): Support {
  const last = runsOf("tests", evidence).find(({ isLog }) => !isLog);
  return last ? found(citeCall(last.call)) : unsupported("no test was run");
}

function judgeDeed(deed: Deed, object: string, isSure: boolean, evidence: Evidence): Support {
  const { program, worked, failed } = SIGNS[deed];
  const wanted =
    programsOf(object)[0]?.words.map((word) => word.replace(deed === "run" ? SPELLING : VERSION, "")) ??
      [];
  const tries = evidence.calls.filter(({ step }) =>
    wanted.every((word) =>
      commandOf(step).includes(word) || deed === "install" && step.output.includes(word)
    ) &&
    programsOf(commandOf(step)).some(({ line }) => program.test(line))
  );
  const last = tries.at(-1);
  if (!last) {
    return isSure
      ? unsupported(object ? `no step ran or installed ${object}` : `no step ran a ${deed}`)
      : UNCHECKED;
  }
  const hasWorked = ({ step }: Call): boolean =>
    worked?.test(step.output) || !step.failure && !failed?.test(step.output);
  // To have run a command is true of one that failed, unless the answer keeps that back.
  const isOwnedUp = deed === "run" && last.step.exitCode !== undefined && admitsFailure(evidence);
  const done = isOwnedUp ? last : tries.findLast((call) => call.run === last.run && hasWorked(call));
  if (done) {
    const [command, line] = [commandOf(done.step), worked?.exec(done.step.output)?.[0]];
    const at = programsOf(command).findLastIndex((each) => program.test(each.line));
    const source = citeCall(done, line);
    return line || deed === "run" || hasOwnStatus(command, at)
      ? found(source)
      : { verdict: "unchecked", sources: [source] };
  }
  const line = failed?.exec(last.step.output)?.[0] ?? last.step.failure?.message;
  return unsupported("that command failed", citeCall(last, line), "failed");
}
