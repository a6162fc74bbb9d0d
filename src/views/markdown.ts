// A conversation as Markdown.
import MarkdownIt, { type Env, type Token } from "markdown-it";
import { inReadingOrder, shortenings } from "../analysis/steps.ts";
import type { ModelStep, Run, Step, ToolStep } from "../record/schema.ts";
import { durationOf, failedItself, totalsOf } from "../record/summary.ts";
import { cost, duration, failureCounts, plural, shortId, tokens, utcTime } from "./format.ts";
import { isSafeLink, MAX_LEVEL } from "./markdown-rules.ts";
import { inert, lines, oneLine } from "./terminal/text.ts";
import type { Turn } from "./turn.ts";
import {
  attemptFacts,
  callFacts,
  callWords,
  findingWords,
  isInDiff,
  leftOutWords,
  placeWords,
} from "./words.ts";

/** What is missing is left out. */
type Blocks = (string | false | null | undefined)[];

/** The document, in pieces. */
export function* sessionMarkdown(session: string, turns: Turn[]): Generator<string> {
  yield `# Session ${escaped(session)}\n\n${plural(turns.length, "run")}, exported by ivralo.\n`;
  for (const [i, turn] of turns.entries()) {
    for (const block of turnBlocks(turn, i + 1)) if (block) yield `\n${block}\n`;
  }
}

function turnBlocks({ run, findings }: Turn, number: number): Blocks {
  const { changes = [] } = run;
  const totals = totalsOf(run);
  const shortened = new Set(shortenings(run));
  const facts = [
    `Run ${shortId(run.id)}`,
    run.status,
    utcTime(run.startedAt),
    duration(totals.durationMs),
    tokens(totals.tokens),
    cost(totals.cost).replace(/^\?$/, "cost unknown"),
    ...placeWords(run),
  ];
  return [
    `## ${number}. ${escaped(run.prompt, 80)}`,
    escaped(facts.join(" · ")),
    quoted(run.prompt),
    ...inReadingOrder(run).flatMap(({ step }) => {
      if (step.kind === "model") return modelBlocks(step, shortened.has(step));
      if (step.kind === "tool") return toolBlocks(step);
      if (step.kind !== "member") return [heading(step, step.kind), quoted(step.text)];
      return failedItself(step) ? [heading(step, "task"), failure(step)] : [];
    }),
    ...run.answer === null ? ["### No answer", failure(run)] : ["### Answer", quoted(run.answer)],
    changes.length > 0 && "### Changed files",
    changes.map(({ path, status, step }) => `- ${status}: ${escaped(path)}${step ? ` (step ${step})` : ""}`)
      .join("\n"),
    findings.length > 0 && "### Findings",
    findings.map((finding) => `- ${escaped(findingWords(finding))}`).join("\n"),
    `**Failures:** ${failureCounts(totals.failures)}`,
  ];
}

function heading(step: Step, name: string): string {
  const ms = durationOf(step);
  const parts = [`Step ${step.n}`, step.member, name, ms !== null && duration(ms)];
  return `### ${escaped(parts.filter(Boolean).join(" · "))}`;
}

function failure({ failure }: Pick<Run, "failure">): string | null {
  return failure && `**Failed ${failure.code}:** ${escaped(failure.message, failure.message.length * 6)}`;
}

/** A request that went well shows only in what the model said, and in the calls that follow. */
function modelBlocks(step: ModelStep, isShortened: boolean): Blocks {
  const { reply, response, note, n, member } = step;
  // A member's last words are its answer, and stand there.
  const said = reply?.text.trim() && (step.failure || reply.calls.length > 0)
    ? quoted(reply.text)
    : undefined;
  const told = note &&
    `**${step.request ? "ivralo" : "The agent"} told ${escaped(member)}:**\n\n${fenced(note)}`;
  return [
    isShortened && `---\n\n**The context was shortened at step ${n}**, and ${leftOutWords(step)}.`,
    told,
    ...step.failure
      ? [
        heading(step, step.name),
        failure(step),
        `Details: ${escaped(attemptFacts(step).join(" · "))}`,
        response?.body && fenced(response.body),
        said,
      ]
      : [said && `**Said by ${escaped(member)}:**\n\n${said}`],
  ];
}

function toolBlocks(step: ToolStep): Blocks {
  const { subject, others } = callWords(step);
  const facts = callFacts(step).join("; ");
  const named = others.filter(([name]) => !isInDiff(name, step)).map(([name, value]) => `${name}: ${value}`);
  const call = [subject, ...named].filter(Boolean).join("\n");
  return [
    heading(step, step.name),
    call && fenced(call, step.action.kind === "command" ? "sh" : ""),
    step.diff && fenced(step.diff, "diff"),
    step.output && `Output:\n\n${fenced(step.output)}`,
    failure(step),
    facts && `*${facts}*`,
  ];
}

// Recorded text inside a Markdown document, where it must neither load anything nor leave its place.
/**
 * They allow all that a reader's viewer might, so as to see what it would do. A viewer with tables drops
 * a row's surplus cells, which one without them shows.
 */
const VIEWERS = [new MarkdownIt({ html: true }), new MarkdownIt({ html: true }).disable("table")];
for (const viewer of VIEWERS) viewer.validateLink = () => true;

/** One line that shows as it is. */
export function escaped(text: string, width = 400): string {
  return oneLine(text, width).replace(/[\\`*[\]<>&|~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");
}

export function fenced(text: string, language = ""): string {
  const longest = text.match(/`+/g)?.reduce((most, run) => Math.max(most, run.length), 0) ?? 0;
  const fence = "`".repeat(Math.max(3, longest + 1));
  return [fence + language, ...lines(text), fence].join("\n");
}

/** Markdown as a quotation, whose end closes all that it opened. If it has anything active, as code. */
export function quoted(markdown: string): string {
  const quote = inert(markdown).trim().split("\n").map((line) => `> ${line}`.trimEnd()).join("\n");
  // A link definition would reach into the other turns.
  const found: Env = {};
  const isHarmless = VIEWERS.every((viewer) => viewer.parse(quote, found).every(isPassive)) &&
    !found.references;
  return isHarmless ? quote : fenced(markdown, "markdown");
}

function isPassive(token: Token): boolean {
  if (token.type.startsWith("html") || token.type === "image" || token.level > MAX_LEVEL) return false;
  if (token.type === "link_open") return isSafeLink(String(token.attrGet("href")));
  return token.children?.every(isPassive) ?? true;
}
