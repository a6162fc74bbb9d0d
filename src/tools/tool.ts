import type { Failure } from "../base/errors.ts";
import type { Action } from "../policy/action.ts";
import type { ToolKind } from "../record/call.ts";
import type { ToolSpec, ToolStep } from "../record/schema.ts";
import type { Shell } from "../shell/shell.ts";
import { type Arguments, type InputOf, readInput, schemaOf } from "./arguments.ts";

export interface ToolResult extends
  Pick<
    ToolStep,
    "output" | "outputBytes" | "remarks" | "source" | "layout" | "diff" | "exitCode" | "confined"
  > {
  failure?: Failure;
}

/** What a call needs from the member who makes it. */
export interface Caller {
  member: string;
  signal: AbortSignal;
  /** How many characters of output the model has room for. */
  room: number;
  /** The calls by which this member has read or changed files, oldest first. */
  fileCalls: readonly Pick<ToolStep, "name" | "source">[];
  /** Has another member do a task, as a step beneath this call. */
  delegate(member: string, task: string): Promise<ToolResult>;
}

export interface ToolContext extends Caller {
  root: string;
  shell: Shell;
  /** Whether the policy allows reading a resolved path, for tools that come upon many. */
  mayRead(path: string): boolean;
  /** Has a further action judged, such as following a redirect. Throws its refusal. */
  permit(action: Action): Promise<void>;
  /** Tells the user what a slow call is doing. */
  progress(text: string): void;
  /** Shows the user the last lines of a command that is still running. */
  showOutput(tail: string): void;
}

/** What a call would do, worked out without doing any of it. */
export interface Plan {
  action: Action;
  /** Shown with the question, where the user is asked: an edit's diff. */
  preview?(): Promise<string>;
  run(): Promise<ToolResult>;
}

export interface Tool<Context = ToolContext> {
  spec: ToolSpec;
  /** Calls in one reply may run side by side. */
  parallel: boolean;
  /** Absent where it is not known what the tool does. */
  action?: ToolKind;
  plan(args: unknown, context: Context): Plan | Promise<Plan>;
}

interface Definition<Declared extends Arguments, Context> {
  name: string;
  description: string;
  input: Declared;
  action: ToolKind;
  parallel?: boolean;
  plan(input: InputOf<Declared>, context: Context): Plan | Promise<Plan>;
}

/** A tool whose `input` is at once its validator, its input's type and what the model is shown. */
export function defineTool<Declared extends Arguments, Context = ToolContext>(
  { name, description, input, action, parallel = false, plan }: Definition<Declared, Context>,
): Tool<Context> {
  return {
    spec: { name, description, parameters: schemaOf(input) },
    parallel,
    action,
    plan: async (args, context) => plan(await readInput(name, input, args), context),
  };
}
