// Codex: a file of JSON lines for each thread, in folders by date. It tells each turn twice: as the items that
// the model saw or wrote, and as events.
import { CANCELLED } from "../base/errors.ts";
import { basename, dirname, join } from "../base/path.ts";
import { CodexCalls, REMARKS, TOOLS } from "./codex-calls.ts";
import { requestFailure } from "./failures.ts";
import { headIfStartedIn, logFile, namesIn, recordsOf } from "./log-files.ts";
import type { Entry, Importer, Request, Transcript } from "./transcript.ts";
import type { Fields } from "./values.ts";
import { count, fields, imagesOf, instant, string, textOf, textsOf, usageOf } from "./values.ts";

const LOG_NAME = /^rollout-.*\.jsonl(\.zst)?$/;
const BOOKKEEPING = /^\{[^{]*"type":"(world_state"|event_msg","payload":\{"type":"thread_settings)/;
/** What stands in the user's role, and was put there by the agent. */
const CONTEXT = /^\s*(# AGENTS\.md instructions|<(environment_context|user_instructions|skill)\b)/;
const INJECTED = /^\s*<(subagent_notification|hook_prompt|turn_aborted|user_shell_command)\b/;

export const codex: Importer = {
  title: "Codex",
  vendor: "openai",
  tools: TOOLS,
  remarks: REMARKS,
  recognises: (head) =>
    /^\{([^{\n]*"type"\s*:\s*"session_meta"|"id":"[^"]*","timestamp":"[^"]*","instructions")/m.test(head),

  candidates: ({ home, environment }) =>
    allLogs(environment.CODEX_HOME || join(home, ".codex")).flatMap((path) => logFile(path) ?? []),

  belongsTo({ path }, root) {
    const head = headIfStartedIn(root, path);
    return head !== undefined && !/^.*"source":\{"subagent"/.test(head);
  },

  read: ({ path }) => new Reader(new Threads(path)).read(path),
};

function allLogs(home: string): string[] {
  const beneath = (folder: string): string[] =>
    namesIn(folder).flatMap((name) =>
      LOG_NAME.test(name) ? [join(folder, name)] : /^\d+$/.test(name) ? beneath(join(folder, name)) : []
    );
  return [...beneath(join(home, "sessions")), ...beneath(join(home, "archived_sessions"))];
}

/** Finds the logs of the threads that a log names, each once. */
class Threads {
  readonly #taken = new Set<string>();
  #all: string[] | undefined;

  constructor(private log: string) {}

  take(id: string | undefined): string | undefined {
    if (!id || this.#taken.has(id)) return undefined;
    this.#taken.add(id);
    const folder = dirname(this.log);
    const isWanted = (path: string): boolean =>
      LOG_NAME.test(basename(path)) && path.includes(`-${id}.jsonl`);
    const near = namesIn(folder).find(isWanted);
    if (near) return join(folder, near);
    const home = /^(.*)[\\/](archived_sessions|sessions(?:[\\/]\d+){3})$/.exec(folder)?.[1];
    return (this.#all ??= home ? allLogs(home) : []).find(isWanted);
  }
}

class Reader {
  readonly #entries: Entry[] = [];
  readonly #calls = new CodexCalls((id) => {
    const path = this.threads.take(id);
    return path === undefined ? undefined : new Reader(this.threads).read(path);
  });
  #model: string | undefined;
  #window: number | undefined;
  /** The turn that is going on. It has no id in old logs. */
  #turn: { id?: string; at?: number; hasPrompt?: boolean } | undefined;
  /** The last request, and whether its reply may have more items. */
  #request: Request | undefined;
  #isReplyOpen = false;
  /** The user's last message as the model got it. The event that says it was the user's has no images. */
  #userContent: unknown;
  #hasEvents = true;
  #hasUsageRecords = false;
  #totalTokens: unknown;
  /** Some releases count a reply's tokens before they write it. */
  #earlyUsage: Request["usage"];

  constructor(private threads: Threads) {}

  read(path: string): Transcript {
    const meta = this.#readFile(path, Infinity);
    if (this.#turn?.id && this.#request) this.#request.isUnfinished = true;
    for (const entry of this.#entries) {
      if (entry.kind === "request") entry.calls = this.#calls.completed(entry.calls);
    }
    return {
      id: string(meta.id) ?? basename(path),
      folder: string(meta.cwd),
      version: string(meta.cli_version),
      name: string(meta.agent_nickname),
      entries: this.#entries,
    };
  }

  /** Reads the records before the ordinal `end`, and gives the header. */
  #readFile(path: string, end: number): Fields {
    let meta: Fields | undefined;
    let isCopy = false;
    for (const record of recordsOf(path, BOOKKEEPING)) {
      // The oldest logs have the items alone, with no wrapper.
      const payload = fields(record.payload ?? record);
      const ordinal = count(record.ordinal);
      if (!meta) {
        if (!payload.id) continue;
        meta = payload;
        this.#hasEvents = record.payload !== undefined;
        const base = fields(meta.history_base);
        const parent = this.threads.take(string(base.thread_id));
        if (parent) this.#readFile(parent, count(base.end_ordinal_exclusive) ?? Infinity);
        continue;
      }
      if (ordinal !== undefined && ordinal >= end) break;
      // A subagent may begin with a copy of its parent's turns. Ids are in the order of time.
      if (record.type === "session_meta") isCopy = fields(meta.source).subagent !== undefined;
      if (payload.type === "task_started" && (string(payload.turn_id) ?? "") > (string(meta.id) ?? "")) {
        isCopy = false;
      }
      const start = count(meta.subagent_history_start_ordinal);
      if (start !== undefined && ordinal !== undefined ? ordinal < start : isCopy) continue;
      this.#record(record, payload, instant(record.timestamp ?? meta.timestamp) ?? 0);
    }
    return meta ?? {};
  }

  #record({ type }: Fields, payload: Fields, at: number): void {
    if (type === "event_msg") this.#event(payload, at);
    else if (type === "response_item" || !this.#hasEvents) this.#item(payload, at);
    else if (type === "turn_context") this.#model = string(payload.model) ?? this.#model;
    else if (type === "compacted") this.#summarise(string(payload.message), at);
    else if (type === "token_usage_record") {
      this.#hasUsageRecords = true;
      const request = this.#request && !this.#request.usage ? this.#request : this.#reply(at);
      request.usage = usageIn(payload.usage);
      this.#isReplyOpen = false;
    }
  }

  #event(event: Fields, at: number): void {
    const { type } = event;
    const item = fields(event.item);
    if (type === "task_started") {
      this.#turn = { id: string(event.turn_id), at };
      this.#request = undefined;
      this.#isReplyOpen = false;
      this.#window = count(event.model_context_window);
    } else if (type === "user_message") {
      const text = textOf(event.message);
      if (!CONTEXT.test(text)) this.#prompt(text, at);
    } else if (type === "item_completed" && item.type === "UserMessage") {
      this.#prompt(textOf(item.content), at);
    } else if (type === "item_completed") this.#calls.happened(item, event, this.#request?.calls);
    else if (type === "token_count") this.#countTokens(fields(event.info));
    else if (type === "task_complete" || type === "turn_aborted") this.#endTurn(event, at);
  }

  #prompt(text: string, at: number): void {
    const images = imagesOf(this.#userContent);
    const { id, hasPrompt } = this.#turn ?? {};
    const key = id ?? `${at} ${text}`;
    this.#entries.push(
      id && hasPrompt
        ? { kind: "steering", at, text, images }
        : { kind: "prompt", id: key, at, text, images },
    );
    this.#turn = { id, hasPrompt: true };
    this.#isReplyOpen = false;
  }

  #endTurn({ type, error }: Fields, at: number): void {
    this.#turn = undefined;
    this.#isReplyOpen = false;
    if (type === "turn_aborted") this.#entries.push({ kind: "stop", at, failure: CANCELLED });
    else if (error) Object.assign(this.#reply(at), requestFailure(string(fields(error).message ?? error)));
  }

  /** For logs with no record of each request. The event repeats itself, so only a new total counts. */
  #countTokens(info: Fields): void {
    const total = fields(info.total_token_usage).total_tokens;
    if (this.#hasUsageRecords || total === undefined || total === this.#totalTokens) return;
    this.#totalTokens = total;
    const usage = usageIn(info.last_token_usage);
    if (!this.#request || this.#request.usage) this.#earlyUsage = usage;
    else [this.#request.usage, this.#isReplyOpen] = [usage, false];
  }

  #summarise(text: string | undefined, at: number): void {
    // The summary was first written down as a reply.
    const last = this.#request;
    if (last && last.calls.length === 0 && (text || "").endsWith(last.text)) {
      [last.isAside, last.startedAt] = [true, this.#turn?.hasPrompt ? undefined : this.#turn?.at];
    }
    this.#entries.push({ kind: "summary", at, text: text ?? "" });
    this.#isReplyOpen = false;
  }

  #item(item: Fields, at: number): void {
    const type = string(item.type) ?? "";
    if (type === "message" && item.role === "assistant") {
      const reply = this.#reply(at);
      reply.text = [reply.text, textOf(item.content)].filter(Boolean).join("\n");
    } else if (type === "message" && item.role === "user") this.#userItem(item.content, at);
    else if (type === "agent_message") this.#entries.push({ kind: "note", at, text: textOf(item.content) });
    else if (type === "reasoning") {
      const reply = this.#reply(at);
      reply.reasoning = [reply.reasoning, textOf(item.summary)].filter(Boolean).join("\n");
    } else if (type.endsWith("_call_output")) {
      this.#calls.answered(item, at);
      this.#isReplyOpen = false;
    } else if (type.endsWith("_call") && item.call_id) this.#reply(at).calls.push(this.#calls.asked(item));
  }

  #userItem(content: unknown, at: number): void {
    this.#userContent = content;
    for (const text of textsOf(content)) {
      if (CONTEXT.test(text)) this.#entries.push({ kind: "context", at, text });
      else if (INJECTED.test(text)) this.#entries.push({ kind: "note", at, text });
      else if (!this.#hasEvents) this.#prompt(text, at);
      this.#isReplyOpen = false;
    }
  }

  /** The reply that is being written, or a new one. */
  #reply(at: number): Request {
    if (!this.#request || !this.#isReplyOpen) {
      const [model, window, usage] = [this.#model, this.#window, this.#earlyUsage];
      this.#entries.push(this.#request = { kind: "request", model, window, usage, at, text: "", calls: [] });
      this.#earlyUsage = undefined;
      this.#isReplyOpen = true;
    }
    this.#request.at = at;
    return this.#request;
  }
}

function usageIn(value: unknown): Request["usage"] {
  const raw = fields(value);
  return usageOf(raw, {
    input: [raw.input_tokens],
    output: [raw.output_tokens],
    cacheRead: raw.cached_input_tokens,
    cacheWrite: raw.cache_write_input_tokens,
    reasoning: raw.reasoning_output_tokens,
  });
}
