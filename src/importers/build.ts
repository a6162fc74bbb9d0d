// From a transcript to runs: a turn is a run, and a subagent a member.
import { sha256 } from "../base/bytes.ts";
import type { Failure } from "../base/errors.ts";
import { now } from "../base/time.ts";
import { isDeeperThan } from "../record/call.ts";
import { passedOn } from "../record/recorder.ts";
import type { MemberStep, ModelStep, Run, Step, SummaryStep, ToolStep } from "../record/schema.ts";
import { isWithin } from "../workspace/paths.ts";
import { LOG_ENDS } from "./failures.ts";
import { describeCall, type Site } from "./tool-step.ts";
import type { Entry, Importer, LoggedCall, Prompt, Request, Stop, Transcript } from "./transcript.ts";

/** A turn that has been silent for longer is taken to be dead. */
const MAX_SILENCE_MS = 10 * 60_000;
const MAX_ARGUMENT_DEPTH = 100;
const UNKNOWN_MODEL = "unknown";
const NO_PROMPT = "(The log has no prompt for this turn.)";

/** What all the members of a session share. */
interface Shared extends Site {
  /** How many calls have been given an id. */
  calls: number;
}

export async function buildRuns(
  agent: string,
  importer: Importer,
  transcript: Transcript,
  workspace: string,
): Promise<Run[]> {
  const { id: session, folder = workspace, version, entries } = transcript;
  const root = isWithin(workspace, folder) ? workspace : folder;
  const lead = new MemberBuilder({ importer, folder, root, calls: 0 }, "lead");
  const runs = new Map<Prompt, Run>();
  const turns = turnsOf(entries, session);
  const ids = await runIds(agent, turns.map(({ prompt }) => prompt));
  let previous: Run | undefined;
  for (const [i, { prompt, entries }] of turns.entries()) {
    const followed = prompt.follows === null
      ? undefined
      : prompt.follows && runs.get(prompt.follows) || previous;
    const run: Run = {
      id: ids[i]!,
      session,
      follows: followed?.id ?? null,
      replayOf: null,
      origin: { agent, version },
      prompt: prompt.text,
      startedAt: prompt.at,
      endedAt: null,
      status: "running",
      answer: null,
      failure: null,
      steps: [],
    };
    const { endedAt, answer, failure } = lead.doTask(run, null, prompt, entries);
    if (endedAt !== null) Object.assign(run, { endedAt, answer, failure, status: statusOf(failure) });
    const isLive = i === turns.length - 1 && Math.abs(now() - lead.clock) < MAX_SILENCE_MS;
    if (!isLive) markUnended(run);
    runs.set(prompt, previous = run);
  }
  return [...runs.values()];
}

interface Turn {
  prompt: Prompt;
  entries: Entry[];
}

/** What comes before the first prompt belongs to its turn, unless a model has replied to it. */
function turnsOf(entries: Entry[], session: string): Turn[] {
  const turns: Turn[] = [];
  const before: Entry[] = [];
  for (const entry of entries) {
    if (entry.kind === "prompt") {
      turns.push({ prompt: entry, entries: before.splice(0) });
    } else if (turns.length > 0) {
      turns.at(-1)!.entries.push(entry);
    } else if (entry.kind === "request" && !entry.isAside) {
      const prompt: Prompt = {
        kind: "prompt",
        id: session,
        at: entry.startedAt ?? entry.at,
        text: NO_PROMPT,
      };
      turns.push({ prompt, entries: [...before.splice(0), entry] });
    } else if (entry.kind !== "stop") {
      before.push(entry.kind === "summary" ? { ...entry, kind: "note" } : entry);
    }
  }
  return turns;
}

function runIds(agent: string, prompts: Prompt[]): Promise<string[]> {
  const uses = new Map<string, number>();
  return Promise.all(prompts.map(async ({ id }) => {
    const use = uses.get(id) ?? 0;
    uses.set(id, use + 1);
    return (await sha256(new TextEncoder().encode(`${agent} ${use} ${id}`))).slice(0, 32);
  }));
}

function statusOf(failure: Failure | null): Run["status"] {
  return !failure ? "ok" : failure.code === "CANCELLED" ? "cancelled" : "failed";
}

function markUnended(run: Run): void {
  if (run.endedAt === null) Object.assign(run, { status: "interrupted", failure: LOG_ENDS });
  for (const step of run.steps.toReversed()) {
    if (step.endedAt !== null) continue;
    step.failure ??= LOG_ENDS;
    const parent = run.steps[(step.parent ?? 0) - 1];
    if (parent?.endedAt === null) parent.failure ??= passedOn(step, step.failure);
  }
}

type Opening = Pick<Step, "n" | "parent" | "member" | "startedAt" | "endedAt" | "failure">;

/** Writes one member's steps, over as many tasks as it has. */
class MemberBuilder {
  /** The latest moment that the log has shown. */
  clock = 0;
  #model = UNKNOWN_MODEL;
  #instructions = "";
  #notes: string[] = [];
  /** The last step, and for each entry the last step before it: what a summary may replace. */
  #last: SummaryStep["through"] | undefined;
  readonly #lastBefore = new Map<Entry, SummaryStep["through"] | undefined>();

  constructor(private shared: Shared, private name: string) {}

  doTask(run: Run, parent: number | null, prompt: Prompt, entries: Entry[]): MemberStep {
    this.clock = prompt.at;
    this.#lastBefore.set(prompt, this.#last);
    const task: MemberStep = {
      ...this.#open(run, parent, prompt.at, null),
      kind: "member",
      name: this.name,
      model: this.#model,
      instructions: "",
      tools: "[]",
      task: prompt.text,
      images: prompt.images,
      answer: null,
    };
    run.steps.push(task);

    let ending: { entry: Request | Stop; step?: ModelStep } | undefined;
    for (const entry of entries) {
      this.#lastBefore.set(entry, this.#last);
      if (entry.kind === "request") {
        const attempt = ending?.step?.failure ? ending.step.attempt + 1 : 1;
        const step = this.#request(run, task, entry, attempt);
        if (!entry.isAside) ending = { entry, step };
      } else if (entry.kind === "stop") {
        ending = { entry };
      } else {
        this.#say(run, task, entry);
      }
    }
    task.instructions = this.#instructions;
    return Object.assign(task, ending && outcomeOf(ending.entry, ending.step, task.startedAt));
  }

  #open(run: Run, parent: number | null, startedAt: number, endedAt: number | null): Opening {
    const n = run.steps.length + 1;
    this.#last = { run: run.id, step: n };
    this.clock = Math.max(this.clock, endedAt ?? startedAt);
    // Clocks are set back, and some records are stamped late.
    endedAt = endedAt === null ? null : Math.max(startedAt, endedAt);
    return { n, parent, member: this.name, startedAt, endedAt, failure: null };
  }

  #say(run: Run, task: MemberStep, entry: Exclude<Entry, Request | Stop>): void {
    const { text } = entry;
    const at = entry.at || this.clock;
    if (entry.kind === "summary") {
      const through = entry.keptFrom && this.#lastBefore.get(entry.keptFrom) || this.#last!;
      if (!text) return;
      run.steps.push({ ...this.#open(run, task.n, at, at), kind: "summary", name: "summary", text, through });
    } else if (entry.kind === "context") {
      if (!this.#instructions.includes(text)) this.#instructions += `${text}\n\n`;
    } else if (entry.kind === "steering" && task.parent === null) {
      const { images } = entry;
      run.steps.push({ ...this.#open(run, task.n, at, at), kind: "user", name: "user", text, images });
    } else if (text) {
      // Whatever a subagent is told is a model's words, and not the user's.
      this.#notes.push(text);
    }
  }

  #request(run: Run, task: MemberStep, request: Request, attempt: number): ModelStep {
    const { text, reasoning, usage, window, retryWaitMs, failure = null, status, isAside } = request;
    const endedAt = request.at || this.clock;
    const startedAt = request.startedAt ?? Math.min(this.clock, endedAt);
    if (!isAside) task.model = this.#model = request.model ?? this.#model;
    // The calls of a failed reply were not made.
    const calls = (failure ? [] : request.calls).map((call) => ({
      call: isDeeperThan(call.args, MAX_ARGUMENT_DEPTH)
        ? { ...call, args: "(nested too deeply to keep)" }
        : call,
      id: call.id === null ? null : String(++this.shared.calls).padStart(9, "0"),
    }));
    const asked = calls.flatMap(({ call: { id: providerId, name, args }, id }) => {
      const written = typeof args === "string" ? args : JSON.stringify(args ?? {});
      return id ? [{ id, providerId: providerId || undefined, name, arguments: written }] : [];
    });
    const reply = {
      text,
      reasoning: reasoning || undefined,
      calls: asked,
      cutOff: request.cutOff || undefined,
    };
    const step: ModelStep = {
      ...this.#open(run, task.n, startedAt, endedAt),
      kind: "model",
      name: request.model ?? this.#model,
      attempt,
      failure,
      note: !isAside && this.#notes.splice(0).join("\n\n") || undefined,
      window,
      response: status === undefined ? undefined : { status },
      reply: isAside || failure && !text ? undefined : reply,
      usage,
      cost: usage && (request.cost ?? null),
      retryWaitMs,
    };
    run.steps.push(step);
    this.clock = Math.max(this.clock, endedAt + (retryWaitMs ?? 0));
    for (const { call, id } of calls) this.#call(run, task, call, id, endedAt);
    return step;
  }

  #call(run: Run, task: MemberStep, call: LoggedCall, callId: string | null, askedAt: number): void {
    const endedAt = call.shown === undefined ? null : call.endedAt ?? askedAt;
    const startedAt = call.startedAt ?? Math.min(askedAt, endedAt ?? askedAt);
    const step: ToolStep = {
      ...this.#open(run, task.n, startedAt, endedAt),
      ...describeCall({ ...call, args: call.args ?? {} }, this.shared),
      callId,
    };
    run.steps.push(step);

    const { subagent } = call;
    if (!subagent) return;
    const first = subagent.entries.find((entry) => entry.kind === "prompt");
    const prompt = first ?? { kind: "prompt", id: "", at: startedAt, text: step.action.subject || NO_PROMPT };
    new MemberBuilder(this.shared, subagent.name ?? "subagent")
      .doTask(run, step.n, prompt, subagent.entries.filter((entry) => entry !== first));
  }
}

/** Undefined where the task had not ended with `last`. */
function outcomeOf(
  last: Request | Stop,
  step: ModelStep | undefined,
  startedAt: number,
): Partial<MemberStep> | undefined {
  const endedAt = Math.max(startedAt, step?.endedAt ?? last.at);
  if (last.kind === "request" && (last.isUnfinished || last.retryWaitMs !== undefined)) return undefined;
  if (last.failure) return { endedAt, failure: step ? passedOn(step, last.failure) : last.failure };
  if (last.kind === "stop") return { endedAt, answer: last.answer ?? "" };
  return last.calls.length === 0 ? { endedAt, answer: last.text } : undefined;
}
