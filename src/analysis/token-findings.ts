// What a server's token counts give away: a cache that was missed, and a prompt that was not read whole.
import { attempt } from "../base/errors.ts";
import { contextAt } from "../record/context.ts";
import { type Message, sum, textsOf, tokensIn } from "../record/message.ts";
import { BODY_TAIL } from "../record/request.ts";
import type { ModelStep, Run, Usage } from "../record/schema.ts";
import { modelSteps, type Thread } from "../record/thread.ts";

/** Providers cache nothing shorter. */
const MIN_MISSED_TOKENS = 1024;
/** Caches hold whole blocks, so a little is always missed. */
const MIN_MISSED_SHARE = 0.2;
/** Anthropic and OpenAI keep a cache for at least this long. */
const CACHE_LIFE_MS = 5 * 60_000;
/** No tokenizer makes so few tokens of so many bytes, but for an image. */
const MAX_BYTES_PER_TOKEN = 12;
const MIN_COUNTED_SHARE = 1 / 3;

interface TokenFinding {
  kind: "cache-missed" | "context-truncated";
  step: number;
  message: string;
  also: number[];
}

type Counted = ModelStep & { usage: Usage };

interface Request {
  thread: Thread;
  step: Counted;
}

/** `load` is called only where the counts are suspect. */
export async function tokenFindings(run: Run, load: () => Thread | Promise<Thread>): Promise<TokenFinding[]> {
  const steps = counted(run);
  const undercounted = steps.filter(({ name, usage, request }) =>
    name.startsWith("ollama/") && (request?.bytes ?? 0) > usage.input * MAX_BYTES_PER_TOKEN
  );
  if (undercounted.length === 0 && !steps.some((step) => mayHaveMissed(step, step))) return [];
  const thread = await load();
  return [...cacheFindings(thread), ...truncationFindings(thread, undercounted)];
}

function counted(run: Run): Counted[] {
  return modelSteps(run).filter((step): step is Counted => step.usage !== undefined && !step.failure);
}

function truncationFindings(thread: Thread, suspects: Counted[]): TokenFinding[] {
  const estimate = ({ n }: Counted): number => {
    const step = thread.run.steps[n - 1] as ModelStep;
    return sum(contextAt(thread, step).flatMap(textsOf), tokensIn);
  };
  const first = suspects.find((step) => step.usage.input < estimate(step) * MIN_COUNTED_SHARE);
  if (!first) return [];
  const message = `Ollama counted ${first.usage.input} tokens for a request of about ${estimate(first)}, ` +
    "so the model may not have seen all of it.";
  const also = suspects.filter(({ n }) => n > first.n).map(({ n }) => n);
  return [{ kind: "context-truncated", step: first.n, message, also }];
}

function missedTokens(before: Counted, { usage }: Counted): number {
  return Math.min(before.usage.input, usage.input) - (usage.cacheRead ?? 0);
}

function mayHaveMissed(before: Counted, step: Counted): boolean {
  const missed = missedTokens(before, step);
  return missed >= MIN_MISSED_TOKENS && missed >= before.usage.input * MIN_MISSED_SHARE;
}

function cacheFindings(thread: Thread): TokenFinding[] {
  const latest = new Map<number | null, Request>();
  const earlier = thread.earlier.at(-1);
  const last = earlier && counted(earlier).findLast(({ parent }) => parent === 1);
  if (last) latest.set(1, { step: last, thread: { run: earlier, earlier: thread.earlier.slice(0, -1) } });

  const misses = counted(thread.run).flatMap((step) => {
    const before = latest.get(step.parent);
    latest.set(step.parent, { thread, step });
    return before && wasDue(before.step, step) && mayHaveMissed(before.step, step) ? [{ before, step }] : [];
  });
  const [first, ...others] = misses;
  if (!first) return [];
  const tokens = sum(misses, ({ before, step }) => missedTokens(before.step, step));
  const usd = sum(misses, ({ before, step }) => {
    const { input, cacheRead = 0, uncachedCost = 0 } = step.usage;
    return uncachedCost * missedTokens(before.step, step) / (input - cacheRead);
  });
  const cause = causeOf(first.before, { thread, step: first.step });
  const message = `The prompt cache was missed${cause}. About ${tokens} tokens were read afresh` +
    `${others.length > 0 ? " in all" : ""}${usd > 0 ? `, which cost $${usd.toFixed(4)} more` : ""}.`;
  return [{ kind: "cache-missed", step: first.step.n, message, also: others.map(({ step }) => step.n) }];
}

/** The same model had just shown that it caches. */
function wasDue(before: Counted, step: Counted): boolean {
  const caches = Boolean(before.usage.cacheRead || before.usage.cacheWrite);
  return caches && before.name === step.name && step.startedAt - before.startedAt < CACHE_LIFE_MS;
}

/** In the order in which providers read a request. */
function causeOf(before: Request, after: Request): string {
  const [oldFields, newFields] = [fieldsOf(before.step), fieldsOf(after.step)];
  const field = Object.keys({ ...oldFields, ...newFields })
    .find((name) => JSON.stringify(oldFields[name]) !== JSON.stringify(newFields[name]));
  if (field === "tools") return ", as the tools had changed";

  const [sent, sentNow] = [contextAt(before.thread, before.step), contextAt(after.thread, after.step)];
  const textAt = (messages: Message[], i: number): string =>
    JSON.stringify(messages[i] && textsOf(messages[i]));
  const changed = sent.findIndex((_, i) => textAt(sent, i) !== textAt(sentNow, i));
  if (changed >= 0) {
    return `, as message ${changed + 1} (${nameOf(sent[changed]!, after.thread.run)}) had changed`;
  }
  return field
    ? `, as the request's ${field} had changed`
    : ", though the request began with the one before it";
}

function fieldsOf({ request }: ModelStep): Record<string, unknown> {
  return request && attempt(() => JSON.parse(request.head + BODY_TAIL)) || {};
}

function nameOf(message: Message, run: Run): string {
  if (message.role === "system") return "the instructions";
  const { from } = message;
  const ofRun = from.run === run.id ? "" : ` of run ${from.run.slice(0, 8)}`;
  const what = {
    user: "what the model was told in",
    assistant: "the reply of",
    tool: "the results of the calls of",
  };
  return `${what[message.role]} step ${from.step}${ofRun}`;
}
