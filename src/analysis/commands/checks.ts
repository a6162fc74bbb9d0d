// How a run of tests, a build, a type check or a linter came out. The output decides, since a pipe or
// `|| true` hides the exit status.
import { commandOf } from "../../record/call.ts";
import type { ToolStep } from "../../record/schema.ts";
import { hasOwnStatus, onlyLooks, type Program, programsOf } from "./shell.ts";

export const CHECKS = ["tests", "build", "types", "lint"] as const;
export type Check = typeof CHECKS[number];

export interface Outcome {
  /** `unknown` where the status is hidden and the output does not say. */
  result: "passed" | "failed" | "unknown";
  /** The line of the output that says so. */
  line?: string;
  /** The lines that count tests. */
  tallies: Tally[];
  /** The command only showed a log, which may be of any age. */
  isLog: boolean;
}

export interface Tally {
  line: string;
  passed?: number;
  failed?: number;
  skipped?: number;
  total?: number;
}

/** A task runner, up to the name of its task. */
const TASK =
  "(?:npm|pnpm|yarn|bun|deno|make|just|rake|turbo|nx|mix|composer|cargo|go|dotnet|swift|zig|bazel|" +
  "flutter|dart|mvnw?|gradlew?|sbt)(?: \\S+){0,4}? (?:[\\w-]*:)*";
/** Such a task may run any check but the tests. */
const ANY = `(?!cargo|deno check)${TASK}(?:check|ci|verify|validate)|pre-commit|(?:check|ci|verify)\\.sh`;
const program = (names: string): RegExp => new RegExp(`^(?:(?:pnpm|yarn) )?(?:${names})(?![\\w./])`);
const PROGRAMS: Record<Check, RegExp> = {
  tests: program(
    `${TASK}(?:tests?|nextest|e2e)|pytest|py\\.test|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|ctest|` +
      "playwright test|make check|mvnw? .*(?:verify|package|install)|(?:node|tsx) (?:\\S+ )*--test|" +
      "python[\\d.]* manage\\.py test|(?:(?:python[\\d.]*|node|tsx|ruby|(?:ba)?sh) (?:\\S*/)?)?" +
      "(?:(?:run_?)?tests?(?:[_-][\\w-]+)?|[\\w-]+[._-](?:test|spec)s?)\\.\\w+",
  ),
  build: program(
    `${TASK}(?:build|compile|package|assemble)|make(?: -\\S+| all)*$|cmake --build|ninja|tsc|tsgo|py_compile|` +
      `compileall|build|(?:vite|next|docker) build|webpack|gcc|g\\+\\+|clang|javac|rustc|cargo check|${ANY}`,
  ),
  types: program(
    `${TASK}(?:type-?check|check-?types|types|check|vet)|(?:vue-)?tsc|tsgo|mypy|pyright|ty|${ANY}`,
  ),
  lint: program(
    `${TASK}(?:lint|clippy|vet)|eslint|oxlint|biome|ruff(?! format)|flake8|pylint|golangci-lint|rubocop|` +
      `shellcheck|stylelint|${ANY}`,
  ),
};
const NO_RUN = /^\w+ (?:install|add|i|ci)\b(?<!mvn.*)| --(?:version|help|collect-only|no-run|list)\b/;

const lines = (...forms: RegExp[]): RegExp =>
  new RegExp(`^(?:${forms.map(({ source }) => source).join("|")}).*`, "gm");
const TALLY = lines(
  /[= ]*\d+ (?:passed|failed|errors?|skipped)\b.* in [\d.]+ ?s/, // pytest
  /Ran \d+ tests? in|FAILED \((?:failures|errors)=/, // unittest
  / *Tests:? +\d+ (?:passed|failed|skipped)/, // Jest, Vitest
  /[#ℹ] (?:tests|pass|fail|skipped) +\d+$/, // node --test, tape
  /(?:ok|FAILED) \| \d+ passed|test result: /, // deno test, cargo test
  /(?:\[\w+\] )?Tests run: \d+(?!.*Time elapsed)/, // Maven
  / *\d+ (?:passing|failing|pass|fail|passed|failed)(?: \(|$)|\d+ examples?, \d+ failure/, // Mocha, Bun, RSpec
  /(?:Passed|Failed)! +- |[^\w\n]*\d+(?:(?: of |\/)\d+)? tests passed/,
);
const PASSED = lines(
  /OK(?: \(|$)|PASS$|ok +\t\S+\t|\[INFO\] BUILD SUCCESS|[^\w\n]*[Aa]ll (?:\w+ ){0,2}tests passed/,
);
const STOPPED =
  /npm (?:error|ERR!)|.*ELIFECYCLE|make.*: \*\*\*|\[ERROR\] \S|.*BUILD FAIL|error: could not compile/;
const FAILED: Record<"tests" | "others", RegExp> = {
  tests: lines(
    STOPPED,
    / ?FAIL(?:ED)?\b|--- FAIL|not ok \d+(?!.*# TODO)|✖ failing tests|error: [Tt]est failed/,
    / *Test (?:Suites:|Files) +\d+ failed/,
  ),
  others: lines(
    STOPPED,
    /(?:\S+ (?:- )?)?(?:fatal )?error(?: TS\d+|\[\w+\])?: |\S+\.go:\d+:\d+: /,
    / +\d+:\d+ +error |✖ \d+ problems? \([1-9]|Found [1-9]\d* errors?(?!.* 0 remaining)/,
  ),
};
/** These tell of a failure only where no tally follows, since passing tests may print them too. */
const CRASHED = lines(
  /[\w.]*(?:Error|Exception): |.*: (?:command )?not found$|.*No module named| +code: 'ERR_ASSERT/,
);
const COUNT = {
  passed: /(\d+)(?:(?: of |\/)\d+)? (?:tests )?pass|(?:pass|Passed:) +(\d+)/g,
  failed:
    /(\d+) (?:fail|error)|(?:fail|Failed:|Failures:|Errors:) +(\d+)|(?<!expected )(?:failures|errors)=(\d+)/g,
  skipped: /(\d+) (?:skipped|ignored)|[Ss]kipped:? +(\d+)/g,
  total:
    /(\d+) (?:total|examples?)|(?:^Ran|[#ℹ] tests|Tests run:|Total:) +(\d+)|\d(?: of |\/)(\d+) tests|\((\d+)\)$/g,
};
// deno-lint-ignore no-control-regex
const COLOUR = /\x1b\[[\d;]*m|\r/g;
/** Results stand at the end of an output. */
const MAX_LENGTH_READ = 50_000;

/** The checks that a command line runs, by the names of its programs. */
export function checksIn(command: string): Check[] {
  const programs = programsOf(command);
  return CHECKS.filter((check) => programs.some((each) => runs(each, check)));
}

function runs({ line }: Program, check: Check): boolean {
  return PROGRAMS[check].test(line) && !NO_RUN.test(line);
}

/** Undefined where the step is no run of that check. */
export function outcomeOf(step: ToolStep, check: Check): Outcome | undefined {
  const command = commandOf(step);
  if (!command) return undefined;
  const programs = programsOf(command);
  // No model asks for the project's `verify` command, which stands for all its checks.
  const at = step.callId === null ? programs.length - 1 : programs.findLastIndex((each) => runs(each, check));
  if (at < 0 && check !== "tests") return undefined;
  // Work is stashed to see how the code did without it.
  const stash = programs.findLast(({ line }, i) =>
    (at < 0 || i < at) && /^git stash(?! list| show)/.test(line)
  );
  if (stash && (at < 0 || !/ (?:pop|apply)/.test(stash.line))) return undefined;

  const output = step.output.slice(-MAX_LENGTH_READ).replace(COLOUR, "");
  const find = (form: RegExp): string[] =>
    (output.match(form) ?? []).filter((line) => !isEchoed(line, programs));
  const tallies = check === "tests" ? find(TALLY).map(tallyOf) : [];
  const passed = tallies.findLast((tally) => tally.passed)?.line ?? find(PASSED).at(-1);
  if (at < 0 && tallies.length === 0 && !/tests passed|\t/.test(passed ?? "")) return undefined;
  const isLog = at < 0 && programs.every(onlyLooks);
  const outcome = (result: Outcome["result"], line?: string): Outcome => ({ result, line, tallies, isLog });

  const rest = programs.slice(at < 0 ? -1 : at);
  const failed = tallies.findLast(hasFailures)?.line ??
    find(FAILED[check === "tests" ? check : "others"]).at(0);
  const isClean = at >= 0 && hasOwnStatus(command, at) && !step.failure;
  // A runner's own good status outweighs a line that only looks like a failure, but not a count of them.
  if (failed && (!isClean || tallies.some(hasFailures))) return outcome("failed", failed);
  if (step.failure && rest.length === 1) return outcome("failed", find(CRASHED).at(-1));
  if (passed) {
    return tallies.some(({ total }) => total === 0) ? outcome("unknown") : outcome("passed", passed);
  }
  if (isClean) return outcome("passed");
  const crash = find(CRASHED).at(-1);
  if (crash) return outcome("failed", crash);
  const echoed = rest[1]?.line.includes("$?") && /\b(\d+)\s*$/.exec(output.slice(-20))?.[1];
  if (echoed && rest[0]?.then === ";") return outcome(echoed === "0" ? "passed" : "failed");
  // Compilers and linters end with their errors, so an end without any is a pass.
  const showsEnd = rest[0]?.outputs.length === 0 && !step.failure &&
    rest.slice(1).every(({ line }) => /^(?:tail|tee|cat|true|echo)\b/.test(line) || !output.trim());
  return outcome(check !== "tests" && showsEnd ? "passed" : "unknown");
}

function isEchoed(line: string, programs: Program[]): boolean {
  return programs.some((each) => /^(?:echo|printf) /.test(each.line) && each.line.includes(line));
}

function tallyOf(line: string): Tally {
  const counts = Object.entries(COUNT).flatMap(([name, form]) => {
    const found = [...line.matchAll(form)].map((match) => Number(match.slice(1).find(Boolean)));
    return found.length > 0 ? [[name, found.reduce((sum, count) => sum + count)]] : [];
  });
  return { line, ...Object.fromEntries(counts) };
}

function hasFailures({ failed, passed, total, line }: Tally): boolean {
  return Boolean(failed) || line.includes("tests passed") && total !== undefined && passed !== total;
}

/** What a check that failed said, where its command ended well all the same. */
export function hiddenFailure(step: ToolStep): string | undefined {
  if (step.failure || !commandOf(step)) return undefined;
  const failed = CHECKS.map((check) => outcomeOf(step, check))
    .find((outcome) => outcome?.result === "failed" && !outcome.isLog);
  return failed && (failed.line?.replace(/^[= ]+|[= ]+$/g, "") ?? "its status was not 0");
}
