// Claude Code: a file of JSON lines for each session, in a folder named after where it was started.
import { CANCELLED } from "../base/errors.ts";
import { basename, dirname, join } from "../base/path.ts";
import { requestFailure } from "./failures.ts";
import { headIfStartedIn, logFile, logsIn, namesIn, readFields, recordsOf } from "./log-files.ts";
import type { Entry, Importer, LoggedCall, Prompt, Request, Transcript } from "./transcript.ts";
import { tool } from "./transcript.ts";
import type { Fields } from "./values.ts";
import {
  count,
  fields,
  imagesOf,
  instant,
  list,
  numberIn,
  string,
  textOf,
  textsOf,
  usageOf,
} from "./values.ts";

/** A longer name of a project's folder is cut, and ends in a hash. */
const MAX_SLUG_LENGTH = 200;

/** The attachments that give the model something of the project's. */
const CONTEXT = [
  "file",
  "directory",
  "instructions",
  "nested_memory",
  "session_context",
  "selected_lines_in_ide",
];
/** Most of a log's bytes, which need not be parsed. */
const BOOKKEEPING = new RegExp(
  '^\\{"type":"(?!(user|assistant|system|attachment|api-request|call-started)")|' +
    `^\\{[^{]*"attachment":\\{"type":"(?!(queued_command|${CONTEXT.join("|")})")[^"]*"`,
);
/** Text in the user's role that the user did not type as a request. */
const INJECTED =
  /^\s*<(task-notification|system-reminder|ide_\w+|bash-(input|stdout|stderr)|user-memory-input|teammate-message)\b/;
const MAY_EXIT_1 = /(^|[|;&]) ?(grep|rg|find|diff|test|\[) [^|;&]*$/;
const LOCAL_COMMAND = /^(<local-command-|Caveat: The messages below)/;

export const claude: Importer = {
  title: "Claude Code",
  vendor: "anthropic",
  tools: new Map([
    ["Read", tool("read", "file_path", "numbered")],
    ["Grep", tool("search", "pattern", "matches")],
    ["Glob", tool("search", "pattern", "paths")],
    ["LS", tool("search", "path")],
    ["Edit", tool("edit", "file_path")],
    ["MultiEdit", tool("edit", "file_path")],
    ["Write", tool("edit", "file_path")],
    ["NotebookEdit", tool("edit", "notebook_path")],
    ["Bash", tool("command", "command")],
    ["PowerShell", tool("command", "command")],
    ["WebFetch", tool("fetch", "url")],
    ["WebSearch", tool("fetch", "query")],
    ["Agent", tool("delegate", "prompt")],
    ["Task", tool("delegate", "prompt")],
  ]),
  remarks:
    /^(Exit code \d+|<\/?persisted-output>|Output too large \(.*|Preview \(first .*|\(\w+ completed with no output\)|\.\.\. \[\d+ \w+ truncated\] \.\.\.|<system-reminder>[^]{0,2000}?<\/system-reminder>)$/gm,
  recognises: (head) => /^\{.*"parentUuid"\s*:/m.test(head),

  candidates({ root, home, environment }) {
    const projects = join(environment.CLAUDE_CONFIG_DIR || join(home, ".claude"), "projects");
    const slug = root.replace(/[^a-z0-9]/gi, "-").slice(0, MAX_SLUG_LENGTH);
    return namesIn(projects)
      .filter((name) => name.startsWith(slug) || name === environment.CLAUDE_CODE_PROJECT_DIR_NAME)
      .flatMap((name) => logsIn(join(projects, name), /^(?!agent-).*\.jsonl$/));
  },

  belongsTo: ({ path }, root) => headIfStartedIn(root, path) !== undefined,

  read({ path }) {
    const subagents = new Subagents(path);
    const transcript = new Reader(subagents).read(path);
    for (const request of subagents.asides()) {
      const next = transcript.entries.findIndex(({ at }) => at > request.at);
      transcript.entries.splice(next < 0 ? Infinity : next, 0, request);
    }
    return transcript;
  },
};

/** The subagents' logs of one session. Each is read once. */
class Subagents {
  readonly #folder: string;
  readonly #taken = new Set<string>();
  /** What each subagent's `.meta.json` says, by the id of the call that started it. */
  readonly #byCall = new Map<unknown, Fields>();

  constructor(private session: string) {
    this.#folder = join(session.replace(/\.jsonl$/, ""), "subagents");
    for (const name of namesIn(this.#folder)) {
      const agentId = /^agent-(.*)\.meta\.json$/.exec(name)?.[1];
      if (!agentId) continue;
      const meta = readFields(join(this.#folder, name));
      this.#byCall.set(meta.toolUseId, { ...meta, agentId });
    }
  }

  /** The requests that are logged apart from the conversation, such as those for summaries. */
  *asides(): Generator<Request, void> {
    const log = logFile(join(this.#folder, "model-calls", "calls.jsonl.record"));
    let model: string | undefined;
    for (const { attachment, timestamp } of log ? recordsOf(log.path) : []) {
      const { sent, came } = fields(attachment);
      model = string(fields(sent).model) ?? model;
      const [usage, at] = [usageIn(fields(came)), instant(timestamp)];
      if (usage && at) {
        yield { kind: "request", model, startedAt: at, at, text: "", calls: [], usage, isAside: true };
      }
    }
  }

  startedBy(call: LoggedCall, named: unknown): Transcript | undefined {
    const meta = this.#byCall.get(call.id);
    const id = string(meta?.agentId ?? named);
    if (!id || !/^[\w-]+$/.test(id) || this.#taken.has(id)) return undefined;
    this.#taken.add(id);
    // Release 2.0 kept them beside the sessions.
    const log = logFile(join(this.#folder, `agent-${id}.jsonl`)) ??
      logFile(join(dirname(this.session), `agent-${id}.jsonl`));
    const name = string(meta?.agentType ?? fields(call.args).subagent_type);
    return log && { ...new Reader(this).read(log.path), id, name };
  }
}

class Reader {
  readonly #entries: Entry[] = [];
  readonly #replies = new Map<unknown, Request>();
  readonly #calls = new Map<unknown, LoggedCall>();
  /** When requests and calls began, by their ids. */
  readonly #starts = new Map<unknown, number>();
  /** The turn of each record that has been read, and the reply that it is a part of. */
  readonly #places = new Map<unknown, { turn?: Prompt; reply?: Request }>();
  #turn: Prompt | undefined;
  /** A slash command, which is a prompt only if a model replies to it. */
  #command: Prompt | undefined;
  #lastRequest: Pick<Request, "startedAt" | "model"> = {};
  #keptFrom: Entry | undefined;
  #isSidechain: unknown;

  constructor(private subagents: Subagents) {}

  read(path: string): Transcript {
    let first: Fields | undefined;
    for (const record of recordsOf(path, BOOKKEEPING)) {
      if (!first && record.cwd) [first, this.#isSidechain] = [record, record.isSidechain];
      // Release 1 wrote subagents' records among the session's own. A resumed session may repeat records.
      if (record.isSidechain && !this.#isSidechain || record.uuid && this.#places.has(record.uuid)) continue;
      const reply = this.#record(record, instant(record.timestamp) ?? 0);
      this.#places.set(record.uuid, { turn: this.#turn, reply });
    }
    for (const [id, call] of this.#calls) {
      call.startedAt = this.#starts.get(id);
      call.subagent ??= this.subagents.startedBy(call, undefined);
    }
    return {
      id: string(first?.sessionId) ?? basename(path, ".jsonl"),
      folder: string(first?.cwd),
      version: string(first?.version),
      entries: this.#entries,
    };
  }

  #record(record: Fields, at: number): Request | undefined {
    const { type, subtype } = record;
    if (type === "assistant") return this.#reply(record, at);
    if (type === "user") this.#user(record, at);
    else if (type === "attachment") this.#attachment(record, at);
    else if (type === "api-request" && at) {
      this.#starts.set(record.id, at);
      this.#lastRequest = { startedAt: at, model: string(fields(record.params).model) };
    } else if (type === "call-started" && at) this.#starts.set(record.toolUseId, at);
    else if (subtype === "api_error") {
      const { formatted, message, status } = fields(record.error);
      this.#addRequest({
        ...this.#lastRequest,
        at,
        ...requestFailure(string(formatted ?? message), count(status)),
        retryWaitMs: typeof record.retryInMs === "number" ? count(Math.round(record.retryInMs)) : undefined,
      });
    } else if (subtype === "compact_boundary") {
      this.#keptFrom = this.#places.get(
        fields(fields(record.compactMetadata).preservedSegment).headUuid ?? "",
      )
        ?.reply;
    }
  }

  #addRequest(given: Partial<Request> & { at: number }): Request {
    if (this.#command) this.#begin(this.#command);
    const request: Request = { kind: "request", text: "", calls: [], ...given };
    this.#entries.push(request);
    return request;
  }

  #begin(prompt: Prompt): void {
    this.#entries.push(this.#turn = prompt);
    this.#command = undefined;
  }

  /** One reply is a record for each of its blocks, and each repeats the usage so far. */
  #reply(record: Fields, at: number): Request | undefined {
    const message = fields(record.message);
    if (record.isApiErrorMessage) {
      return this.#addRequest({
        at,
        ...requestFailure(textOf(message.content), count(record.apiErrorStatus)),
      });
    }
    if (message.model === "<synthetic>") return undefined;
    const reply = this.#replies.getOrInsertComputed(
      message.id ?? record,
      () =>
        this.#addRequest({
          at,
          model: string(message.model),
          startedAt: this.#starts.get(record.requestRef),
        }),
    );
    reply.text = [reply.text, textOf(message.content)].filter(Boolean).join("\n");
    for (const block of list(message.content)) {
      if (block.type === "thinking") {
        reply.reasoning = (reply.reasoning ?? "") + (string(block.thinking) ?? "");
      }
      if (block.type !== "tool_use" || this.#calls.has(block.id)) continue;
      const call = { id: string(block.id) ?? "", name: string(block.name) ?? "", args: block.input };
      this.#calls.set(block.id, call);
      reply.calls.push(call);
    }
    const usage = usageIn(message);
    if (usage && usage.output >= (reply.usage?.output ?? 0)) reply.usage = usage;
    reply.at = at;
    reply.cutOff = message.stop_reason === "max_tokens";
    reply.isUnfinished = message.stop_reason === "tool_use";
    return reply;
  }

  #user(record: Fields, at: number): void {
    const { content } = fields(record.message);
    const results = list(content).filter(({ type }) => type === "tool_result");
    for (const block of results) {
      this.#result(block, results.length === 1 ? fields(record.toolUseResult) : {}, at);
    }

    const typed: string[] = [];
    for (const text of textsOf(content)) {
      if (record.isCompactSummary) {
        this.#entries.push({ kind: "summary", at, text, keptFrom: this.#keptFrom });
      } else if (text.startsWith("[Request interrupted by user")) {
        this.#entries.push({ kind: "stop", at, failure: CANCELLED });
      } else if (LOCAL_COMMAND.test(text)) this.#command = undefined;
      else if (record.isMeta || INJECTED.test(text)) this.#addNote(text, at);
      else typed.push(text);
    }
    const images = record.isMeta ? undefined : imagesOf(content);
    if (typed.length === 0 && !images) return;
    const text = typed.join("\n");
    if (results.length > 0) return void this.#entries.push({ kind: "steering", at, text, images });

    const follows = record.parentUuid === null ? null : this.#places.get(record.parentUuid ?? "")?.turn;
    const id = string(record.uuid) ?? `${at} ${text}`;
    const command = slashCommand(text);
    if (command) this.#command = { kind: "prompt", id, at, text: command, follows };
    else this.#begin({ kind: "prompt", id, at, text, images, follows });
  }

  #addNote(text: string, at: number): void {
    this.#entries.push({ kind: "note", at, text });
  }

  #attachment(record: Fields, at: number): void {
    const { type, prompt, content } = fields(record.attachment);
    if (type === "queued_command") {
      const text = textOf(prompt);
      this.#entries.push({
        kind: INJECTED.test(text) ? "note" : "steering",
        at,
        text,
        images: imagesOf(prompt),
      });
    } else if (CONTEXT.includes(string(type) ?? "")) {
      const rendered = list(record.rendered).map((message) => textOf(message.content)).join("\n");
      const text = rendered || textOf(fields(fields(content).file ?? content).content ?? content);
      this.#entries.push({ kind: "context", at, text });
    }
  }

  #result(block: Fields, details: Fields, at: number): void {
    const call = this.#calls.get(block.tool_use_id);
    if (!call) return;
    const shown = textOf(block.content);
    call.shown = shown;
    call.images = imagesOf(block.content);
    call.endedAt = at || undefined;
    call.isError = block.is_error === true;
    call.line = count(fields(details.file).startLine);
    call.patch = list(details.structuredPatch).map(hunkText).join("");
    call.subagent = this.subagents.startedBy(call, details.agentId);
    if (claude.tools.get(call.name)?.kind !== "command") return;

    if (typeof details.stdout === "string") {
      call.output = [details.stdout, string(details.stderr)].filter(Boolean).join("\n");
    }
    call.outputBytes = count(details.persistedOutputSize);
    // The log has no status for a command that goes on, or whose status of 1 would have been no error.
    const { command, run_in_background } = fields(call.args);
    const isUnknown = run_in_background || details.backgroundTaskId || details.interrupted ||
      (call.output === undefined ? MAY_EXIT_1.test(textOf(command)) : details.returnCodeInterpretation);
    if (call.isError) call.exitCode = numberIn(shown, /^(?:Error: )?Exit code (\d+)/);
    else if (!isUnknown) call.exitCode = 0;
  }
}

function usageIn(message: Fields): Request["usage"] {
  const raw = fields(message.usage);
  return usageOf(raw, {
    input: [raw.input_tokens, raw.cache_read_input_tokens, raw.cache_creation_input_tokens],
    output: [raw.output_tokens],
    cacheRead: raw.cache_read_input_tokens,
    cacheWrite: raw.cache_creation_input_tokens,
    reasoning: fields(raw.output_tokens_details).thinking_tokens,
  });
}

function hunkText({ oldStart, oldLines, newStart, newLines, lines }: Fields): string {
  const range = (start: unknown, length: unknown): string => `${count(start) ?? 0},${count(length) ?? 0}`;
  const body = Array.isArray(lines) ? lines.map(string).join("\n") : "";
  return `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@\n${body}\n`;
}

/** The command as it was typed, if `text` is the record of one. */
function slashCommand(text: string): string | undefined {
  if (!text.startsWith("<command-")) return undefined;
  const part = (tag: string): string =>
    text.split(`<command-${tag}>`)[1]?.split(`</command-${tag}>`)[0] ?? "";
  return `${part("name")} ${part("args")}`.trim();
}
