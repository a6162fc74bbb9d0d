// A logged call as a tool step, which has to describe itself.
import type { Failure } from "../base/errors.ts";
import { posix } from "../base/path.ts";
import { actionOf } from "../record/call.ts";
import type { CallAction, ToolStep } from "../record/schema.ts";
import { toolFailure } from "./failures.ts";
import type { Importer, LoggedCall } from "./transcript.ts";
import { fields, list, string } from "./values.ts";

/** Paths in a call are relative to `folder`, and those in a record to `root`. */
export interface Site {
  importer: Importer;
  folder: string;
  root: string;
}

type Described = Omit<ToolStep, "n" | "parent" | "member" | "startedAt" | "endedAt" | "callId">;

export function describeCall(call: LoggedCall, site: Site): Described {
  const { name, args, shown = "", exitCode, outputBytes, images } = call;
  const tool = call.tool ?? site.importer.tools.get(name);
  const action = actionOf(tool, args);
  action.subject = call.subject ?? action.subject;
  const isAboutFile = (action.kind === "read" || action.kind === "edit") && action.subject !== "";
  if (isAboutFile) action.subject = pathIn(site, action.subject);

  const failure = failureOf(call, action);
  const isOnlyAnError = failure !== null && exitCode === undefined && action.kind !== "command";
  const remarks =
    (isOnlyAnError ? [shown] : [...shown.match(site.importer.remarks) ?? [], ...call.remarks ?? []])
      .flatMap((remark) => remark.split("\n")).filter((line) => line.trim());
  const seen = isOnlyAnError ? "" : withoutLines(shown, remarks);
  const output = call.output ?? seen;
  const withheld = output.trim().length - seen.trim().length;
  const hasWorked = call.shown !== undefined && !failure;
  return {
    kind: "tool",
    name,
    args,
    action,
    failure,
    output,
    outputBytes,
    shown,
    images,
    remarks: remarks.length > 0 ? remarks : undefined,
    withheld: withheld > 0 && !shown.includes(output.trim()) ? withheld : undefined,
    source: isAboutFile ? { file: action.subject, line: call.line } : urlOf(action),
    layout: hasWorked ? tool?.layout : undefined,
    diff: hasWorked && action.kind === "edit" ? diffOf(call, action.subject) : undefined,
    exitCode,
  };
}

function failureOf({ exitCode, isError, shown = "" }: LoggedCall, { kind }: CallAction): Failure | null {
  if (exitCode) return { code: "COMMAND_FAILED", message: `The command exited with status ${exitCode}.` };
  return isError ? toolFailure(shown, kind === "command") : null;
}

function urlOf({ kind, keys, subject }: CallAction): ToolStep["source"] {
  return kind === "fetch" && keys[0] === "url" ? { url: subject } : undefined;
}

function withoutLines(text: string, lines: string[]): string {
  if (lines.length === 0) return text;
  const unwanted = new Set(lines);
  return text.split("\n").filter((line) => !unwanted.has(line)).join("\n");
}

/** A log may come from Windows, wherever it is read. A path outside the workspace stays absolute. */
function pathIn({ folder, root }: Site, path: string): string {
  const isWindows = /^[a-z]:[\\/]/i.test(folder);
  const absolute = (each: string): string =>
    posix.resolve(slashed(folder, isWindows), slashed(each, isWindows));
  const relative = posix.relative(absolute(root), absolute(path));
  return relative === ".." || relative.startsWith("../") ? absolute(path) : relative || ".";
}

function slashed(path: string, isWindows: boolean): string {
  return isWindows
    ? path.replaceAll("\\", "/").replace(/^[a-z]:/i, (drive) => `/${drive.toUpperCase()}`)
    : path;
}

function diffOf({ patch, args }: LoggedCall, file: string): string | undefined {
  const start = patch?.search(/^@@/m) ?? -1;
  const hunks = patch && start >= 0 ? patch.slice(start) : hunksOfArguments(args);
  return hunks ? `--- ${file}\n+++ ${file}\n${hunks.replace(/\n?$/, "\n")}` : undefined;
}

/** Where the log has no diff, the arguments still say which lines went out and in, though not where. */
function hunksOfArguments(args: unknown): string {
  const given = fields(args);
  return (Array.isArray(given.edits) ? list(given.edits) : [given]).map((edit) =>
    hunkOf(
      string(edit.old_string ?? edit.oldString ?? edit.oldText),
      string(edit.new_string ?? edit.newString ?? edit.newText ?? edit.new_source ?? edit.content),
    )
  ).join("");
}

export function hunkOf(before = "", after = ""): string {
  const signed = (sign: string, text: string): string =>
    text && `${sign}${text.replace(/\n$/, "").replaceAll("\n", `\n${sign}`)}\n`;
  return before || after ? `@@\n${signed("-", before)}${signed("+", after)}` : "";
}
