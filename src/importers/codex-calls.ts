// Codex's calls. A model either calls a tool, or writes a script that calls several and prints what it likes.
import { attempt } from "../base/errors.ts";
import { asEdits, editsIn, type FileEdit } from "./patch.ts";
import { hunkOf } from "./tool-step.ts";
import { type LoggedCall, type Tool, tool, type Transcript } from "./transcript.ts";
import type { Fields } from "./values.ts";
import { fields, imagesOf, instant, integer, numberIn, parseFields, string, textOf } from "./values.ts";

const COMMAND = tool("command", "command");

export const TOOLS = new Map<string, Tool>([
  ["exec_command", tool("command", "cmd")],
  ["shell", COMMAND],
  ["shell_command", COMMAND],
  ["local_shell_call", COMMAND],
  ["view_image", tool("read", "path")],
  ["spawn_agent", tool("delegate", "message")],
  ["send_input", tool("delegate", "message")],
  ["wait_agent", { kind: "delegate", keys: [] }],
  ["close_agent", { kind: "delegate", keys: [] }],
]);

export const REMARKS =
  /^(Chunk ID: \w+|Wall time:? [\d.]+ seconds|Process (exited with code|running with session ID) -?\d+|Exit code: -?\d+|Original token count: \d+|Total output lines: \d+|Output:|Script (completed|failed|running.*)|Warning: truncated output .*)$/gm;

/** How much of an output its header may take. */
const HEADER_LENGTH = 300;

export class CodexCalls {
  readonly #byId = new Map<unknown, LoggedCall>();
  /** The event that says what a call did. */
  readonly #events = new Map<LoggedCall, Fields>();
  /** Commands that outlasted their call, by the number that the model was given to ask after them. */
  readonly #running = new Map<unknown, LoggedCall>();

  constructor(private readThread: (id: string | undefined) => Transcript | undefined) {}

  asked(item: Fields): LoggedCall {
    const written = string(item.arguments);
    const args = written === undefined
      ? item.input ?? item.action
      : attempt(() => JSON.parse(written)) ?? written;
    const call: LoggedCall = {
      id: string(item.call_id) ?? "",
      name: string(item.name ?? item.type) ?? "",
      args,
    };
    if (TOOLS.get(call.name) === COMMAND) call.subject = commandLine(fields(args).command);
    this.#byId.set(item.call_id, call);
    return call;
  }

  answered({ call_id, output }: Fields, at: number): void {
    const call = this.#byId.get(call_id);
    if (!call) return;
    const shown = textOf(fields(output).content ?? output);
    const header = shown.slice(0, HEADER_LENGTH).split(/^Output:/m)[0]!;
    // Older releases gave the model JSON.
    const json = shown.startsWith('{"') ? parseFields(shown) : {};
    call.shown = shown;
    call.images = imagesOf(output);
    call.endedAt = at || undefined;
    call.output = json.metadata ? string(json.output) : undefined;
    call.exitCode = integer(fields(json.metadata).exit_code) ??
      numberIn(header, /^(?:Process exited with code|Exit code:) (-?\d+)$/m);
    call.isError =
      /^(Script failed|unsupported call|aborted by user|failed (to|in) |\w+( \w+)? (failed|rejected))/
        .test(header);
    if (call.name === "spawn_agent") call.subagent ??= this.readThread(string(json.agent_id));

    const earlier = this.#running.get(fields(call.args).session_id);
    const session = numberIn(header, /^Process running with session ID (\d+)$/m);
    if (earlier) {
      // The rest of the output and the status reached the model here, so they count here.
      [call.tool, call.subject] = [COMMAND, string(fields(earlier.args).cmd)];
      if (call.exitCode !== undefined) this.#events.delete(earlier);
    } else if (session !== undefined) this.#running.set(session, call);
  }

  /** What a script did has no call of its own, and is added to `calls`, those of the last reply. */
  happened(item: Fields, times: Fields, calls: LoggedCall[] = []): void {
    let call = this.#byId.get(item.id);
    if (item.type === "CommandExecution" || item.type === "FileChange") {
      if (!call) {
        const cmd = commandLine(item.command);
        call = cmd
          ? { id: null, name: "exec_command", args: { cmd } }
          : { id: null, name: "apply_patch", args: {} };
        call.endedAt = instant(times.completed_at_ms);
        calls.push(call);
      }
      call.startedAt = instant(times.started_at_ms);
      this.#events.set(call, item);
    } else if (call?.name === "spawn_agent") {
      const [receiver] = Array.isArray(item.receiver_thread_ids) ? item.receiver_thread_ids : [];
      call.subagent ??= this.readThread(string(item.agent_thread_id ?? receiver));
    }
  }

  /** A reply's calls, with all that the events say of them. */
  completed(calls: LoggedCall[]): LoggedCall[] {
    const own = calls.filter(({ id }) => id !== null);
    const printed = own.map(({ shown = "" }) => shown).join("\n");
    const done = calls.flatMap((call) => {
      const event = this.#events.get(call) ?? {};
      call.output = string(event.aggregated_output) ?? call.output;
      call.exitCode = integer(event.exit_code) ?? call.exitCode;
      call.isError ||= event.status === "failed" || event.status === "declined";
      if (call.id === null) call.shown = partSeen(call.output ?? "", printed);
      return asEdits(call, event.changes ? editsOf(fields(event.changes)) : editsAskedFor(call));
    });
    if (own.length < calls.length) {
      // Each command's own step has these lines, beside its status.
      const outputs = calls.flatMap(({ id, shown }) => id === null && shown || []);
      const repeated = new Set(
        outputs.filter((output) => printed.includes(output.trim())).join("\n").split("\n"),
      );
      for (const script of own.filter((call) => !this.#events.has(call))) {
        script.remarks = script.shown?.split("\n")
          .filter((line) => repeated.has(line) || line.startsWith('{"chunk_id"'));
      }
    }
    return done;
  }
}

/** What the model asked a shell to run, without the words that start the shell. */
function commandLine(command: unknown): string | undefined {
  if (!Array.isArray(command)) return string(command);
  const words = command.flatMap((word) => string(word) ?? []);
  return /^-(l?c|Command)$/.test(words.at(-2) ?? "") ? words.at(-1) : words.join(" ");
}

/** The lines of a command's output that a script printed, as they are or inside JSON. */
function partSeen(output: string, printed: string): string {
  const escaped = JSON.stringify(output).slice(1, -1);
  if (printed.includes(escaped) || printed.includes(output.trim())) return output;
  const seen = new Set(printed.split(/\n|\\n|"output":"/));
  const isSeen = (line: string): boolean =>
    seen.has(line) || /["\\\t\r]/.test(line) && seen.has(JSON.stringify(line).slice(1, -1));
  return output.split("\n").filter((line) => line && isSeen(line)).join("\n");
}

function editsOf(changes: Fields): FileEdit[] {
  return Object.entries(changes).map(([file, change]) => {
    const { type, unified_diff, content } = fields(change);
    const whole = type === "delete" ? hunkOf(string(content), "") : hunkOf("", string(content));
    return { file, patch: string(unified_diff) ?? whole };
  });
}

/** For logs that have no event for an edit. */
function editsAskedFor({ name, args, subject }: LoggedCall): FileEdit[] {
  const text = subject ?? string(fields(args).cmd ?? fields(args).input ?? args) ?? "";
  return name === "apply_patch" || text.startsWith("apply_patch") ? editsIn(text) : [];
}
