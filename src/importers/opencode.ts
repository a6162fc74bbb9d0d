// opencode: one SQLite database for all sessions, with JSON in its rows.
import { CANCELLED } from "../base/errors.ts";
import { join, resolve } from "../base/path.ts";
import { isWithin } from "../workspace/paths.ts";
import { requestFailure } from "./failures.ts";
import { logFile, logsIn } from "./log-files.ts";
import { asEdits, editsIn } from "./patch.ts";
import { type Database, readDatabase } from "./sqlite-reader.ts";
import type { Entry, Importer, LogFile, LoggedCall, Request, Transcript } from "./transcript.ts";
import { tool } from "./transcript.ts";
import type { Fields } from "./values.ts";
import {
  count,
  dollars,
  fields,
  imagesOf,
  instant,
  integer,
  parseFields,
  string,
  textOf,
  usageOf,
} from "./values.ts";

const ABORTED = "MessageAbortedError";

export const opencode: Importer = {
  title: "opencode",
  tools: new Map([
    ["read", tool("read", "filePath", "numbered")],
    ["grep", tool("search", "pattern")],
    ["glob", tool("search", "pattern", "paths")],
    ["list", tool("search", "path")],
    ["edit", tool("edit", "filePath")],
    ["multiedit", tool("edit", "filePath")],
    ["write", tool("edit", "filePath")],
    ["bash", tool("command", "command")],
    ["webfetch", tool("fetch", "url")],
    ["websearch", tool("fetch", "query")],
    ["task", tool("delegate", "prompt")],
  ]),
  remarks:
    /^(<(path|type)>.*|<\/?(content|file)>|\((End of file|Showing lines|Output capped|no output).*|\.\.\.output truncated\.\.\.|Full output saved to: .*)$/gm,
  recognises: (head) => head.startsWith("SQLite format 3\0"),

  candidates({ root, home, environment }) {
    const folder = join(environment.XDG_DATA_HOME || join(home, ".local", "share"), "opencode");
    const { OPENCODE_DB: chosen } = environment;
    // Each channel of releases has a database of its own.
    const files = chosen
      ? [logFile(resolve(folder, chosen)) ?? []].flat()
      : logsIn(folder, /^opencode.*\.db$/);
    return files.flatMap(({ path }) => readDatabase(path, (database) => sessionsIn(database, path)))
      .filter(({ folder }) => isWithin(root, folder));
  },

  /** A database's path stands for the workspace's latest session in it, or else the latest of all. */
  read: ({ path, session }, root) =>
    readDatabase(path, (database) => {
      const all = session === undefined ? sessionsIn(database, path) : [];
      const id = session ?? (all.find(({ folder }) => isWithin(root, folder)) ?? all[0])?.session ?? "";
      return readSession(database, id, new Set());
    }),
};

/** Newest first. */
function sessionsIn(database: Database, path: string): (LogFile & { folder: string })[] {
  return database.rows("session").filter(({ parent_id }) => !parent_id)
    .map(({ id, directory, time_updated }) => ({
      path,
      session: String(id),
      folder: String(directory),
      modifiedAt: instant(time_updated) ?? 0,
    }))
    .sort((a, b) => b.modifiedAt - a.modifiedAt);
}

/** `taken` has the sessions that have been read. */
function readSession(database: Database, id: string, taken: Set<string>): Transcript {
  taken.add(id);
  const byId = (a: Fields, b: Fields): number => String(a.id) < String(b.id) ? -1 : 1;
  const [session] = database.rows("session", ["id", id]);
  const messages = database.rows("message", ["session_id", id])
    .sort((a, b) => Number(a.time_created) - Number(b.time_created) || byId(a, b));
  const parts = Map.groupBy(database.rows("part", ["session_id", id]).sort(byId), (part) => part.message_id);

  function callsOf(part: Fields): LoggedCall[] {
    const call = callOf(part);
    const child = string(fields(fields(part.state).metadata).sessionId);
    if (!child || taken.has(child) || opencode.tools.get(call.name)?.kind !== "delegate") {
      return asEdits(call, editsIn(string(fields(call.args).patchText) ?? ""));
    }
    const name = string(fields(call.args).subagent_type);
    return [{ ...call, subagent: { ...readSession(database, child, taken), name } }];
  }

  const entries: Entry[] = [];
  /** What the user sends before this moment goes into the turn that is going on. */
  let busyUntil = 0;
  for (const row of messages) {
    const message = parseFields(String(row.data));
    const own = (parts.get(row.id) ?? []).map(({ data }) => parseFields(String(data)));
    if (message.role === "user") entries.push(...saidIn(message, own, busyUntil));
    else if (message.role === "assistant") {
      const request = requestOf(message, own, own.filter(({ type }) => type === "tool").flatMap(callsOf));
      entries.push(request);
      const isAborted = fields(message.error).name === ABORTED;
      if (isAborted) entries.push({ kind: "stop", at: endOf(request), failure: CANCELLED });
      else if (!request.isAside) busyUntil = request.calls.length > 0 ? endOf(request) : 0;
      else if (!request.failure) entries.push({ kind: "summary", at: request.at, text: request.text });
    }
  }
  return { id, folder: string(session?.directory), version: string(session?.version), entries };
}

function endOf({ at, calls }: Request): number {
  return Math.max(at, ...calls.map(({ endedAt = 0 }) => endedAt));
}

function saidIn(message: Fields, parts: Fields[], busyUntil: number): Entry[] {
  const at = instant(fields(message.time).created) ?? 0;
  const texts = parts.filter(({ type, ignored }) => type === "text" && !ignored);
  const text = textOf(texts.filter(({ synthetic }) => !synthetic));
  const added = textOf(texts.filter(({ synthetic }) => synthetic));
  const images = imagesOf(parts);
  if (!text && !images) return [{ kind: "note", at, text: added }];
  return [
    // A fork's copy has other ids, and the same times.
    at < busyUntil
      ? { kind: "steering", at, text, images }
      : { kind: "prompt", id: `${at} ${text}`, at, text, images },
    // Beside a prompt, these are the files that it names.
    { kind: "context", at, text: added },
  ];
}

function requestOf(message: Fields, parts: Fields[], calls: LoggedCall[]): Request {
  const { created, completed } = fields(message.time);
  const raw = fields(message.tokens);
  const { read, write } = fields(raw.cache);
  const error = fields(message.error);
  const { message: cause, statusCode } = fields(error.data);
  const textIn = (wanted: string): string => textOf(parts.filter(({ type }) => type === wanted));
  return {
    kind: "request",
    model: string(message.modelID),
    startedAt: instant(created),
    // A message is completed only when its calls are.
    at: calls[0]?.startedAt ?? instant(completed ?? created) ?? 0,
    text: textIn("text"),
    reasoning: textIn("reasoning"),
    calls,
    usage: usageOf(raw, {
      input: [raw.input, read, write],
      output: [raw.output, raw.reasoning],
      cacheRead: read,
      cacheWrite: write,
      reasoning: raw.reasoning,
    }),
    cost: dollars(message.cost),
    cutOff: message.finish === "length",
    isUnfinished: !completed && !error.name,
    isAside: message.summary === true,
    ...error.name && error.name !== ABORTED ? requestFailure(string(cause), count(statusCode)) : {},
  };
}

function callOf(part: Fields): LoggedCall {
  const { status, input, output, error, metadata, time, attachments } = fields(part.state);
  const { exit, diff } = fields(metadata);
  return {
    id: string(part.callID) ?? "",
    name: string(part.tool) ?? "",
    args: input,
    startedAt: instant(fields(time).start),
    endedAt: instant(fields(time).end),
    shown: status === "completed" || status === "error" ? string(output ?? error) ?? "" : undefined,
    images: imagesOf(attachments),
    isError: status === "error",
    exitCode: integer(exit),
    patch: string(diff),
  };
}
