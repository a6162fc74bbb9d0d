// A tool's arguments, in JSON Schema's own words: zod would add a fifth to a short run, to make the same.
import { Failed } from "../base/errors.ts";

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
export function schemaOf(declared: Arguments): Record<string, unknown> {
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
export async function readInput<Declared extends Arguments>(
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
