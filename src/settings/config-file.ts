import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import * as z from "zod";
import { UsageError } from "../record/failure.ts";

const text = z.string().trim().min(1);
const texts = z.array(text);
const price = z.number().nonnegative();
const name = z.string().regex(/^[A-Za-z][\w-]{0,31}$/, "must be a short name of letters, digits, - and _");

const member = z.strictObject({
  description: text.optional(),
  instructions: text.optional(),
  model: text.optional(),
  tools: texts.optional(),
});

const mcpServer = z.strictObject({
  command: text.optional(),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional(),
  url: z.url({ protocol: /^https?$/ }).optional(),
  headers: z.record(z.string(), z.string()).optional(),
  timeout_s: z.number().positive().max(3600).optional(),
}).refine((server) => !server.command !== !server.url, "needs either a command or a url");

const configSchema = z.strictObject({
  $schema: z.string(),
  team: z.record(name, member),
  policy: z.strictObject({ allow: texts, refuse: texts, hosts: texts, writable: texts }).partial(),
  verify: text,
  mcp: z.record(name, mcpServer),
  /** Dollars per million tokens. */
  prices: z.record(text, z.strictObject({ input: price, cached_input: price.optional(), output: price })),
}).partial();

export type ConfigFile = z.infer<typeof configSchema>;
export type MemberConfig = z.infer<typeof member>;
export type McpServerConfig = z.infer<typeof mcpServer>;

/** Reads the text of an `ivralo.json`, which may have comments and trailing commas. */
export function parseConfig(source: string, path: string): ConfigFile {
  const errors: ParseError[] = [];
  const value = parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = source.slice(0, errors[0].offset).split("\n").length;
    throw new UsageError(
      `${path}, line ${line}, is not valid JSON: ${printParseErrorCode(errors[0].error)}.`,
    );
  }
  const result = configSchema.safeParse(value ?? {});
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) =>
    `${issue.path.join(".") || "top level"}: ${issue.message}`
  );
  throw new UsageError(`${path}: ${problems.join("; ")}`);
}
