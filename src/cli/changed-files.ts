// Tells whether the files that `why` cites are still as the model saw them.
import type { Citation, Claim } from "../analysis/why/why.ts";
import { sha256 } from "../base/bytes.ts";
import { failureOf } from "../base/errors.ts";
import { MASK } from "../base/secrets.ts";
import { resolvePath, workspacePath } from "../workspace/paths.ts";
import { readTextFile } from "../workspace/text-file.ts";

type Today = { hash: string; text: string; lines: string[] } | "gone" | "unknown";

/** The same claims, with `changed` on each source whose file has changed or gone. */
export async function markChanged(claims: Claim[], root: string): Promise<Claim[]> {
  const files = new Map<string | undefined, Today>();
  for (const { file } of claims.flatMap(({ sources }) => sources)) {
    if (file && !files.has(file)) files.set(file, await look(root, file));
  }
  const mark = (source: Citation): Citation =>
    hasChanged(source, files.get(source.file) ?? "unknown") ? { ...source, changed: true } : source;
  return claims.map((claim) => ({ ...claim, sources: claim.sources.map(mark) }));
}

async function look(root: string, file: string): Promise<Today> {
  try {
    const path = resolvePath(root, file);
    // A command, or somebody else's export, may name any file.
    if (/^(?:\.\.\/|\w:)/.test(workspacePath(root, path))) return "unknown";
    const { bytes, text } = readTextFile(path, file);
    return { hash: await sha256(bytes), text, lines: text.split("\n") };
  } catch (error) {
    return failureOf(error).code === "NOT_FOUND" ? "gone" : "unknown";
  }
}

function hasChanged({ hash, text, line }: Citation, today: Today): boolean {
  if (typeof today === "string") return today === "gone";
  if (hash) return hash !== today.hash;
  // Searches and commands leave no hash, so the line itself is compared, but for what was cut or masked.
  const place = line ? today.lines[line - 1] ?? "" : today.text;
  return !text.replaceAll(MASK, "…").split("…").every((part) => place.includes(part));
}
