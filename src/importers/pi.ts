// pi: a file of JSON lines for each session, whose records form a tree.
import { CANCELLED } from "../base/errors.ts";
import { basename, join, resolve } from "../base/path.ts";
import { requestFailure } from "./failures.ts";
import { headIfStartedIn, logsIn, namesIn, readFields, recordsOf } from "./log-files.ts";
import type { Entry, Importer, LoggedCall, Prompt, Request } from "./transcript.ts";
import { tool } from "./transcript.ts";
import type { Fields } from "./values.ts";
import {
  count,
  dollars,
  fields,
  imagesOf,
  instant,
  list,
  numberIn,
  string,
  textOf,
  usageOf,
} from "./values.ts";

export const pi: Importer = {
  title: "pi",
  tools: new Map([
    ["read", tool("read", "path")],
    ["grep", tool("search", "pattern", "matches")],
    ["find", tool("search", "pattern", "paths")],
    ["ls", tool("search", "path")],
    ["edit", tool("edit", "path")],
    ["write", tool("edit", "path")],
    ["bash", tool("command", "command")],
    ["powershell", tool("command", "command")],
  ]),
  remarks:
    /^(Command (exited with code \d+|aborted|timed out.*)|\(no output\)|\[(Showing l|\d+ more lines).*\]|\.\.\. \(\d+ more lines.*)$/gm,
  recognises: (head) => /^\{[^{\n]*"type"\s*:\s*"session"/m.test(head),

  candidates({ root, home, environment }) {
    const expanded = (path: string): string => resolve(root, path.replace(/^~(?=$|[\\/])/, () => home));
    const own = expanded(environment.PI_CODING_AGENT_DIR || "~/.pi/agent");
    const chosen = environment.PI_CODING_AGENT_SESSION_DIR ||
      string(readFields(join(own, "settings.json")).sessionDir);
    const sessions = join(own, "sessions");
    const slug = `--${root.replace(/^[\\/]/, "").replace(/[\\/:]/g, "-")}-`;
    const folders = namesIn(sessions).filter((name) => name.startsWith(slug)).map((name) =>
      join(sessions, name)
    );
    return [...new Set(chosen ? [expanded(chosen), ...folders] : folders)]
      .flatMap((folder) => logsIn(folder, /\.jsonl$/));
  },

  belongsTo: ({ path }, root) => headIfStartedIn(root, path) !== undefined,

  read({ path }) {
    const reader = new Reader();
    let header: Fields | undefined;
    for (const record of recordsOf(path)) {
      if (record.type === "session") header ??= record;
      reader.read(record);
    }
    const id = string(header?.id) ?? basename(path, ".jsonl");
    return { id, folder: string(header?.cwd), entries: reader.entries };
  },
};

class Reader {
  readonly entries: Entry[] = [];
  readonly #calls = new Map<unknown, LoggedCall>();
  /** By a record's id or, in version 1, its index: its turn, and the place in `entries` that it begins at. */
  readonly #places = new Map<unknown, { turn: Prompt | null; entry: number }>();
  #turn: Prompt | null = null;

  read(record: Fields): void {
    const at = instant(record.timestamp) ?? 0;
    const entry = this.entries.length;
    const parent = record.parentId === null ? { turn: null } : this.#places.get(record.parentId);
    if (parent) this.#turn = parent.turn;

    if (record.type === "message") this.#message(record, at);
    else if (record.type === "custom_message") this.#addNote(textOf(record.content), at);
    else if (record.type === "branch_summary") this.#addNote(textOf(record.summary), at);
    if (record.usage) {
      const model = string(record.model);
      this.entries.push({
        kind: "request",
        model,
        at,
        text: "",
        calls: [],
        isAside: true,
        ...spending(record),
      });
    }
    if (record.type === "compaction") {
      const kept = this.#places.get(record.firstKeptEntryId ?? record.firstKeptEntryIndex);
      this.entries.push({
        kind: "summary",
        at,
        text: textOf(record.summary),
        keptFrom: kept && this.entries[kept.entry],
      });
    }
    this.#places.set(record.parentId === undefined ? this.#places.size : record.id, {
      turn: this.#turn,
      entry,
    });
  }

  #addNote(text: string, at: number): void {
    this.entries.push({ kind: "note", at, text });
  }

  #message(record: Fields, at: number): void {
    const message = fields(record.message);
    const { role, content } = message;
    if (role === "assistant") this.#reply(message, at);
    else if (role === "toolResult") this.#result(message, at);
    else if (role === "user") {
      const said = { at, text: textOf(content), images: imagesOf(content) };
      if (this.#isSteering(record)) this.entries.push({ kind: "steering", ...said });
      else {
        const id = `${at} ${string(record.id) ?? said.text}`;
        this.entries.push(this.#turn = { kind: "prompt", id, ...said, follows: this.#turn });
      }
    } else if (role === "system") {
      this.entries.push({ kind: "context", at, text: textOf(fields(message.sections).project_context) });
    } else if (role === "bashExecution") {
      if (!message.excludeFromContext) {
        this.#addNote(`$ ${textOf(message.command)}\n${textOf(message.output)}`, at);
      }
    } else this.#addNote(textOf(content), at);
  }

  /** Only its time tells: it was sent before the calls had ended. Version 1, with no ids, only queued prompts. */
  #isSteering({ id, message }: Fields): boolean {
    const last = this.entries.at(-1);
    if (last === this.#turn || last?.kind === "steering") return true;
    const sentAt = instant(fields(message).timestamp) ?? Infinity;
    return id !== undefined && last?.kind === "request" &&
      last.calls.some(({ endedAt = 0 }) => sentAt < endedAt);
  }

  #reply(message: Fields, at: number): void {
    const blocks = list(message.content);
    const calls = blocks.filter(({ type }) => type === "toolCall").map(({ id, name, arguments: args }) => {
      const call = { id: string(id) ?? "", name: string(name) ?? "", args };
      this.#calls.set(id, call);
      return call;
    });
    this.entries.push({
      kind: "request",
      model: string(message.model),
      startedAt: instant(message.timestamp),
      at,
      text: textOf(message.content),
      reasoning: blocks.flatMap(({ thinking }) => string(thinking) ?? []).join("\n"),
      calls,
      cutOff: message.stopReason === "length",
      ...spending(message),
      ...message.stopReason === "aborted" && { failure: CANCELLED },
      ...message.stopReason === "error" && requestFailure(string(message.errorMessage)),
    });
  }

  #result(message: Fields, at: number): void {
    const call = this.#calls.get(message.toolCallId);
    if (!call) return;
    const details = fields(message.details);
    const kind = pi.tools.get(call.name)?.kind;
    const shown = textOf(message.content);
    call.shown = shown;
    call.images = imagesOf(message.content);
    call.endedAt = at || undefined;
    call.startedAt = typeof message.durationMs === "number" ? instant(at - message.durationMs) : undefined;
    call.isError = message.isError === true;
    call.patch = string(details.patch);
    if (kind === "read") call.line = count(fields(call.args).offset) || 1;
    if (kind !== "command") return;
    call.outputBytes = count(fields(details.truncation).totalBytes);
    call.exitCode = call.isError ? numberIn(shown.slice(-100), /Command exited with code (\d+)\s*$/) : 0;
  }
}

function spending(record: Fields): Pick<Request, "usage" | "cost"> {
  const raw = fields(record.usage);
  const { input, output, cacheRead, cacheWrite, reasoning } = raw;
  return {
    usage: usageOf(raw, {
      input: [input, cacheRead, cacheWrite],
      output: [output],
      cacheRead,
      cacheWrite,
      reasoning,
    }),
    cost: dollars(fields(raw.cost).total),
  };
}
