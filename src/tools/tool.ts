import * as z from "zod";
import type { Action } from "../policy/action.ts";
import { Failed, type Failure } from "../record/failure.ts";
import type { ToolSpec } from "../record/member-step.ts";
import type { ToolStep } from "../record/tool-step.ts";
import type { Shell } from "../workspace/shell.ts";

export interface ToolResult
  extends Pick<ToolStep, "output" | "outputBytes" | "source" | "diff" | "exitCode" | "confined"> {
  failure?: Failure;
}

/** What a call needs from the member who makes it. */
export interface Caller {
  member: string;
  signal: AbortSignal;
  /** How many characters of output the model has room for. */
  room: number;
  /** The hash of each file as this member last read or wrote it, by workspace path. */
  seen: ReadonlyMap<string, string>;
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
  plan(args: unknown, context: Context): Plan | Promise<Plan>;
}

/** With no example, small models make up an absolute path. */
export const filePath = z.string().min(1).describe("A relative path, such as notes.txt");

interface Definition<Input, Context> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  parallel?: boolean;
  plan(input: Input, context: Context): Plan | Promise<Plan>;
}

/** A tool whose schema is at once its validator, its input's type and what the model is shown. */
export function defineTool<Input, Context = ToolContext>(
  { name, description, input, parallel = false, plan }: Definition<Input, Context>,
): Tool<Context> {
  const { $schema: _, ...parameters } = z.toJSONSchema(input, {
    io: "input",
    // Bounds that no sensible call comes near would only take up a small model's window.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      delete jsonSchema.minLength;
      delete jsonSchema.maxLength;
    },
  });
  return {
    spec: { name, description, parameters },
    parallel,
    plan(args, context) {
      const parsed = input.safeParse(asMeant(args, parameters.properties ?? {}), {
        error: (issue) =>
          issue.input === undefined ? "it is missing. Make the call again with it" : undefined,
      });
      if (parsed.success) return plan(parsed.data, context);
      const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(": "));
      const names = Object.keys(parameters.properties ?? {}).join(", ");
      throw new Failed("INVALID_ARGUMENT", `${problems.join("; ")}. The arguments of ${name} are ${names}.`);
    },
  };
}

/** Models often send null for an argument that they mean to leave out, and numbers and booleans in quotes. */
function asMeant(args: unknown, schemas: Record<string, boolean | { type?: unknown }>): unknown {
  if (typeof args !== "object" || args === null || Array.isArray(args)) return args;
  const given = Object.entries(args).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([name, value]) => {
    const schema = schemas[name];
    const isScalar = typeof schema === "object" && /^(integer|number|boolean)$/.test(String(schema.type));
    const isQuoted = typeof value === "string" && /^(true|false|0|[1-9]\d*)$/.test(value);
    return [name, isScalar && isQuoted ? JSON.parse(value) : value];
  }));
}
