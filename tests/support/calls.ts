// Tables of tool calls, made by a scripted model through the built program.
import assert from "node:assert/strict";
import { calls, says } from "./model.ts";
import type { Options, tempProject } from "./project.ts";

export type Project = Awaited<ReturnType<typeof tempProject>>;

/** A call and what the model must be told of it, or something to do between two calls. */
export type Row = [tool: string, args: unknown, told: string | RegExp] | (() => unknown);

/** Makes the calls in one run, and gives what the model was told of each. */
export async function expectCalls(project: Project, rows: Row[], flags = ["--yes"], options: Options = {}) {
  const waiting = [...rows];
  let thrown: unknown;
  async function next() {
    while (typeof waiting[0] === "function") {
      await Promise.try(waiting.shift() as () => unknown).catch((error) => thrown ??= error);
    }
    const row = waiting.shift();
    return Array.isArray(row) ? calls(row[0], row[1]) : says("done");
  }
  const made = rows.filter((row) => typeof row !== "function");
  const env = { IVRALO_CONTEXT: "1000000", ...options.env };
  const run = await project.run(Array(made.length + 1).fill(next), flags, { ...options, env });
  if (thrown) throw thrown;
  assert.equal(run.stdout, "done\n", run.stderr);
  const results = run.toolResults();
  made.forEach(([tool, args, told], i) => {
    const message = `${tool} ${JSON.stringify(args).slice(0, 200)} gave:\n${results[i].slice(0, 2000)}`;
    if (typeof told === "string") assert.equal(results[i], told, message);
    else assert.match(results[i], told, message);
  });
  return results;
}

export const utf8 = (text: string) => new Uint8Array(Buffer.from(text));
export const latin1 = (text: string) => new Uint8Array(Buffer.from(text, "latin1"));
const crlf = (text: string) => text.replaceAll("\n", "\r\n");

/** The ways in which editors save one text. */
export const SAVED_AS = {
  "plain": utf8,
  "bom": (text: string) => utf8(`\ufeff${text}`),
  "crlf": (text: string) => utf8(crlf(text)),
  "bom and crlf": (text: string) => utf8(`\ufeff${crlf(text)}`),
  "utf-16le": (text: string) => new Uint8Array(Buffer.from(`\ufeff${crlf(text)}`, "utf16le")),
  "utf-16be": (text: string) => new Uint8Array(Buffer.from(`\ufeff${text}`, "utf16le").swap16()),
  "no final newline": (text: string) => utf8(text.replace(/\n$/, "")),
};

/** One text in each of those ways, by file name. */
export function savedEveryWay(text: string) {
  return Object.fromEntries(Object.entries(SAVED_AS).map(([name, save]) => [`${name}.txt`, save(text)]));
}

export const numbered = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, i) => `${line(i + 1)}\n`).join("");

/** A file of this size that takes no room on the disk. */
export async function writeSparse(project: Project, name: string, bytes: number) {
  await project.write(name, "text\n".repeat(300_000));
  await Deno.truncate(`${project.root}/${name}`, bytes);
}
