import { Failed, type Failure } from "../base/errors.ts";
import type { Action } from "../policy/action.ts";
import type { ToolKind } from "../record/call.ts";
import type { ToolSpec, ToolStep } from "../record/schema.ts";
import type { Jobs } from "../shell/jobs.ts";
import type { Shell } from "../shell/shell.ts";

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
  jobs: Jobs;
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

interface Definition<Declared extends Arguments, Context> extends Omit<ToolSpec, "parameters"> {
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

// A tool's arguments, in JSON Schema's own words: zod would add a fifth to a short run, to make the same.
interface Types {
  string: string;
  integer: number;
  number: number;
  boolean: boolean;
}

export interface Argument {
  type: keyof Types;
  optional?: true;
  description?: string;
  enum?: string[];
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
}

export type Arguments = Record<string, Argument>;

export type InputOf<Declared extends Arguments> = {
  [Name in keyof Declared]:
    | Types[Declared[Name]["type"]]
    | (Declared[Name] extends { optional: true } ? undefined : never);
};

/** With no example, small models make up an absolute path. */
export const filePath = {
  type: "string",
  minLength: 1,
  description: "A relative path, such as notes.txt",
} satisfies Argument;

/** What the model is shown. Lengths that no sensible call comes near would only take up its window. */
function schemaOf(declared: Arguments): Record<string, unknown> {
  const shown = Object.entries(declared)
    .map(([name, { optional: _, minLength: _least, maxLength: _most, ...schema }]) => [name, schema]);
  const required = Object.keys(declared).filter((name) => !declared[name]?.optional);
  return {
    type: "object",
    properties: Object.fromEntries(shown),
    ...required.length > 0 && { required },
    additionalProperties: false,
  };
}

/** Throws `INVALID_ARGUMENT`, with every problem named. */
async function readInput<Declared extends Arguments>(
  tool: string,
  declared: Declared,
  args: unknown,
): Promise<InputOf<Declared>> {
  const { validate } = await import("@cfworker/json-schema");
  const isObject = typeof args === "object" && args !== null && !Array.isArray(args);
  // Models often send null for an argument that they mean to leave out.
  const given = new Map(Object.entries(isObject ? args : {}).filter(([, value]) => value !== null));
  const problems = [...given.keys()].filter((name) => !Object.hasOwn(declared, name))
    .map((name) => `there is no argument "${name}"`);
  for (const [name, { optional, ...schema }] of Object.entries(declared)) {
    if (given.has(name)) {
      given.set(name, unquoted(given.get(name), schema));
      const [wrong] = validate(given.get(name), schema).errors;
      if (wrong) problems.push(`${name}: ${wrong.error.replace(/\.$/, "")}`);
    } else if (!optional) problems.push(`${name}: it is missing. Make the call again with it`);
  }
  if (isObject && problems.length === 0) return Object.fromEntries(given) as InputOf<Declared>;
  const cause = isObject ? problems.join("; ") : "The arguments must be an object";
  throw new Failed(
    "INVALID_ARGUMENT",
    `${cause}. The arguments of ${tool} are ${Object.keys(declared).join(", ")}.`,
  );
}

/** Models often send numbers and booleans in quotes. */
function unquoted(value: unknown, { type }: Argument): unknown {
  const isQuoted = type !== "string" && typeof value === "string" && /^(true|false|0|[1-9]\d*)$/.test(value);
  return isQuoted ? JSON.parse(value) : value;
}
