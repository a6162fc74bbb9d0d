// Gemini CLI: a journal for each session, in which a later record replaces one with the same id.
import { sha256 } from "../base/bytes.ts";
import { attempt } from "../base/errors.ts";
import { basename, dirname, join } from "../base/path.ts";
import { asText } from "../base/text.ts";
import { isWithin } from "../workspace/paths.ts";
import { requestFailure } from "./failures.ts";
import { logFile, logsIn, namesIn, readFields, recordsOf } from "./log-files.ts";
import type { Entry, Importer, LoggedCall, Prompt, Request, Summary, Transcript } from "./transcript.ts";
import { tool } from "./transcript.ts";
import type { Fields } from "./values.ts";
import { fields, imagesOf, instant, list, numberIn, string, textOf, usageOf } from "./values.ts";

const SNAPSHOT = /^\s*(<scratchpad>[^]*|```\w*\s*)?<state_snapshot>/;

export const gemini: Importer = {
  title: "Gemini CLI",
  vendor: "google",
  tools: new Map([
    ["read_file", tool("read", "file_path")],
    ["grep_search", tool("search", "pattern")],
    ["search_file_content", tool("search", "pattern")],
    ["glob", tool("search", "pattern", "paths")],
    ["list_directory", tool("search", "dir_path")],
    ["replace", tool("edit", "file_path")],
    ["write_file", tool("edit", "file_path")],
    ["run_shell_command", tool("command", "command")],
    ["web_fetch", tool("fetch", "prompt")],
    ["google_web_search", tool("fetch", "query")],
    ["invoke_agent", tool("delegate", "prompt")],
    ["delegate_to_agent", tool("delegate", "agent_name")],
    ["complete_task", tool("delegate", "result")],
  ]),
  remarks:
    /^(<\/?untrusted_context>|Exit Code: .*|Process Group PGID: .*|(Output|Error|Signal|Background PIDs): \((empty|none)\)|Output too large\. .*|IMPORTANT: The file content has been truncated\.\n.*\n.*|--- FILE CONTENT .*)$/gm,
  recognises: (head) => /^\s*\{[^{]*"projectHash"\s*:/.test(head),

  async candidates({ root, home, environment }) {
    const projects = join(environment.GEMINI_CLI_HOME || home, ".gemini", "tmp");
    // Older releases named a project's folder so, and left no other trace of its path.
    const hash = await sha256(new TextEncoder().encode(root));
    return namesIn(projects)
      .filter((name) => name === hash || isWithin(root, folderOf(join(projects, name)) ?? ""))
      .flatMap((name) => logsIn(join(projects, name, "chats"), /^session-.*\.jsonl?$/));
  },

  read: ({ path }) => ({ ...read(path, new Set()), folder: folderOf(dirname(dirname(path))) }),
};

function folderOf(project: string): string | undefined {
  return attempt(() => Deno.readTextFileSync(join(project, ".project_root")).trim());
}

/** `taken` has the subagents that have been read. */
function read(path: string, taken: Set<string>): Transcript {
  const messages = new Map<unknown, Fields>();
  let id: string | undefined;
  // Older releases wrote one document.
  for (const record of path.endsWith(".json") ? [readFields(path)] : recordsOf(path)) {
    id ??= string(record.sessionId);
    const history = list(record.messages ?? fields(record.$set).messages);
    for (const message of history) messages.getOrInsert(message.id, message);
    // A patch shortens or drops messages that the model has already seen, so they are left as they were.
    if (record.$patch || history.length > 0) messages.set(record, { endsRewrite: true });
    else if (record.id || record.$rewindTo) messages.set(record.id ?? record, record);
  }
  id ??= basename(path);

  function subagentOf({ agentId, args }: Fields): Transcript | undefined {
    if (typeof agentId !== "string" || !/^[\w-]+$/.test(agentId + id) || taken.has(agentId)) return undefined;
    taken.add(agentId);
    const log = logFile(join(dirname(path), id!, `${agentId}.jsonl`));
    return log && { ...read(log.path, taken), name: string(fields(args).agent_name) };
  }
  return { id, entries: entriesOf(messages.values(), subagentOf) };
}

type SubagentOf = (call: Fields) => Transcript | undefined;

function entriesOf(messages: Iterable<Fields>, subagentOf: SubagentOf): Entry[] {
  const entries: Entry[] = [];
  /** The turn that was going on before each message. */
  const turnsBefore = new Map<unknown, Prompt | null>();
  let turn: Prompt | null = null;
  /** After a summary, the agent writes a reply to it, and then copies of the messages that it keeps. */
  let rewrite: { summary: Summary; replies: number } | undefined;
  for (const message of messages) {
    if (rewrite && (message.endsRewrite || message.tokens)) {
      const kept = rewrite.replies - 1;
      if (kept > 0) rewrite.summary.keptFrom = entries.filter(({ kind }) => kind === "request").at(-kept);
      rewrite = undefined;
    }
    if (rewrite) {
      if (message.type === "gemini") rewrite.replies++;
      continue;
    }
    const at = instant(message.timestamp) ?? 0;
    const text = textOf(message.content);
    if (message.$rewindTo) {
      if (turnsBefore.has(message.$rewindTo)) turn = turnsBefore.get(message.$rewindTo) ?? null;
      continue;
    }
    turnsBefore.set(message.id, turn);
    if (message.type === "gemini") {
      entries.push(...replyOf(message, at, subagentOf));
    } else if (message.type === "error") {
      // After an answer, it is about something else, such as a slash command.
      const last = entries.at(-1);
      if (last?.kind === "request" && last.calls.length === 0) continue;
      entries.push({ kind: "stop", at, failure: requestFailure(text).failure });
    } else if (
      message.type !== "user" || !text || list(message.content).some((part) => part.functionResponse)
    ) {
      continue;
    } else if (text.startsWith("<session_context>")) {
      entries.push({ kind: "context", at, text });
    } else if (SNAPSHOT.test(text)) {
      rewrite = { summary: { kind: "summary", at, text }, replies: 0 };
      entries.push(rewrite.summary);
    } else {
      const images = imagesOf(message.content);
      entries.push(
        turn = { kind: "prompt", id: `${at} ${string(message.id)}`, at, text, images, follows: turn },
      );
    }
  }
  return entries;
}

function replyOf(message: Fields, at: number, subagentOf: SubagentOf): Entry[] {
  const raw = fields(message.tokens);
  const calls = list(message.toolCalls).map((call) => ({ ...callOf(call), subagent: subagentOf(call) }));
  const request: Request = {
    kind: "request",
    model: string(message.model),
    at,
    text: textOf(message.content),
    reasoning: list(message.thoughts).flatMap(({ description }) => string(description) ?? []).join("\n"),
    calls,
    usage: usageOf(raw, {
      input: [raw.input, raw.tool],
      output: [raw.output, raw.thoughts],
      cacheRead: raw.cached,
      reasoning: raw.thoughts,
    }),
  };
  // A subagent answers by a call.
  const report = calls.find(({ name, shown, isError }) => name === "complete_task" && shown && !isError);
  if (!report) return [request];
  const { result = report.args } = fields(report.args);
  return [request, {
    kind: "stop",
    at: report.endedAt ?? at,
    answer: asText(fields(result).response ?? result),
  }];
}

function callOf({ id, name, args, status, timestamp, result, resultDisplay }: Fields): LoggedCall {
  const call: LoggedCall = { id: string(id) ?? "", name: string(name) ?? "", args };
  const responses = list(result).map((part) => fields(part.functionResponse));
  const { output, error } = fields((responses.find((each) => each.id === id) ?? responses[0])?.response);
  if (status !== "success" && status !== "error" && status !== "cancelled") return call;

  const shown = string(output ?? error) ?? "";
  const kind = gemini.tools.get(call.name)?.kind;
  call.shown = shown;
  call.images = imagesOf(result);
  call.endedAt = instant(timestamp);
  call.isError = status !== "success";
  call.patch = string(fields(resultDisplay).fileDiff);
  if (kind === "read") {
    call.subject = string(fields(args).absolute_path);
    call.line = numberIn(shown.slice(0, 200), /^Status: Showing lines (\d+)/m) ?? 1;
  }
  if (kind === "command" && !call.isError) {
    call.output = string(resultDisplay) || undefined;
    // Its last lines are the agent's own, and leave out a status of 0.
    const ending = shown.slice(-300);
    const isUnknown = fields(args).is_background || /^Signal: \w/m.test(ending);
    call.exitCode = numberIn(ending, /^[^]*\nExit Code: (\d+)$/m) ?? (isUnknown ? undefined : 0);
  }
  return call;
}
