import { parse, printParseErrorCode, visit } from "jsonc-parser";
import * as z from "zod";
import { UsageError } from "../base/errors.ts";
import { HOST_EXAMPLES, httpUrl, parseHost } from "./address.ts";
import { EFFORTS } from "./effort.ts";

const MAX_NESTING = 32;
const MAX_PROBLEMS_SHOWN = 5;
const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };
const WHERE_MODEL_IS_SET = "Set the model with IVRALO_MODEL in .env or the environment, or with --model";

const text = z.string().trim().min(1);
const texts = z.array(text);
const host = text.refine(parseHost, `must be ${HOST_EXAMPLES}`);
// "C:\temp" is valid JSON, with a tab in it.
const folder = text.regex(/^\P{Cc}*$/u, "has a control character. Write a backslash twice");
const price = z.number().nonnegative();
const name = z.string().regex(/^[A-Za-z][\w-]{0,31}$/, "must be a short name of letters, digits, - and _");

const member = z.strictObject({
  description: text.optional(),
  instructions: text.optional(),
  model: text.optional(),
  effort: z.enum(EFFORTS).optional(),
  tools: texts.optional(),
});

const mcpServer = z.strictObject({
  command: text.optional(),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional(),
  url: text.refine((url) => url.includes("${") || httpUrl(url), "must be an http or https URL").optional(),
  headers: z.record(z.string(), z.string()).optional(),
  timeout_s: z.number().positive().max(3600).optional(),
}).refine((server) => !server.command !== !server.url, "needs either a command or a url");

const configSchema = z.strictObject({
  $schema: z.string(),
  team: z.record(name, member),
  policy: z.strictObject({ allow: texts, refuse: texts, hosts: z.array(host), writable: z.array(folder) })
    .partial(),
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
  checkSyntax(source, path);
  const result = configSchema.safeParse(parse(source, [], LENIENT) ?? {});
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, MAX_PROBLEMS_SHOWN).map((issue) => {
    const { message } = issue.code === "invalid_key" && issue.issues[0] || issue;
    const isModel = issue.code === "unrecognized_keys" && issue.path.length === 0 &&
      issue.keys.includes("model");
    return `${issue.path.join(".") || "top level"}: ${message}${isModel ? `. ${WHERE_MODEL_IS_SET}` : ""}`;
  });
  throw new UsageError(`${path}: ${problems.join("; ")}`);
}

/** Also what `parse` would take without a word: of two equal keys it keeps the last, and so drops refusals. */
function checkSyntax(source: string, path: string): void {
  const keysByDepth: Set<string>[] = [];
  function fail(line: number, problem: string): never {
    throw new UsageError(`${path}, line ${line + 1}: ${problem}.`);
  }
  function open(_offset: number, _length: number, line: number): void {
    if (keysByDepth.push(new Set()) > MAX_NESTING) {
      fail(line, `more than ${MAX_NESTING} levels of nesting`);
    }
  }
  const close = (): void => void keysByDepth.pop();
  visit(source, {
    onObjectBegin: open,
    onArrayBegin: open,
    onObjectEnd: close,
    onArrayEnd: close,
    onObjectProperty(key, _offset, _length, line) {
      if (keysByDepth.at(-1)?.has(key)) fail(line, `"${key}" is set twice. Join the two`);
      keysByDepth.at(-1)?.add(key);
    },
    onLiteralValue(value, _offset, _length, line) {
      if (String(value).includes("\ufffd")) fail(line, "this is not UTF-8. Save the file as UTF-8");
    },
    onError(error, offset, length, line) {
      const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, " $&").toLowerCase();
      // No more than a character, as the rest may be a key.
      const at = length > 0 ? ` at ${JSON.stringify(source[offset])}` : "";
      fail(line, `this is not valid JSON (${cause}${at})`);
    },
  }, LENIENT);
}
