import { type Citation, type Claim, explain } from "../../analysis/why/why.ts";
import { sha256 } from "../../base/bytes.ts";
import { failureOf, UsageError } from "../../base/errors.ts";
import { MASK } from "../../base/secrets.ts";
import type { Run } from "../../record/schema.ts";
import { isExportPath, type Scope, withAnyRun } from "../../session/find-run.ts";
import { shortId } from "../../views/format.ts";
import { jsonText } from "../../views/json.ts";
import { oneLine } from "../../views/terminal/text.ts";
import { renderClaims } from "../../views/terminal/why.ts";
import { claimsJson } from "../../views/why-json.ts";
import { resolvePath, workspacePath } from "../../workspace/paths.ts";
import { readTextFile } from "../../workspace/text-file.ts";
import type { CommonFlags } from "../command.ts";
import { openProject } from "../events.ts";
import { EXIT, type ExitStatus, stdout } from "../output.ts";

type WhyFlags = CommonFlags & Scope & { run?: string };

const MAX_QUOTE_LENGTH = 80;

export function why(flags: WhyFlags, claim?: string): Promise<ExitStatus> {
  if (claim?.trim() === "") {
    throw new UsageError("The claim is empty. Quote a number or sentence of the answer, or give none.");
  }
  const project = openProject(flags);
  return withAnyRun(project, flags.run, flags, async ({ run, thread }) => {
    if (!run.answer?.trim()) throw noAnswer(run);
    const explained = explain(await thread(), claim);
    if (claim !== undefined && explained.length === 0) throw notInAnswer(run, claim);

    // An export may be of any workspace, so the files here say nothing about it.
    const claims = isExportPath(flags.run ?? "") ? explained : await markChanged(explained, project.root);
    stdout.line(flags.json ? jsonText(claimsJson(run, claims)) : renderClaims(run, claims, stdout.style));
    return claim !== undefined && claims[0]?.verdict === "unsupported" ? EXIT.failed : EXIT.done;
  });
}

function noAnswer({ id, status, failure }: Run): UsageError {
  const cause = {
    ok: "ended without a word",
    running: "is still going",
    failed: `failed with ${failure?.code}`,
    cancelled: "was cancelled",
    interrupted: "was interrupted",
  }[status];
  return new UsageError(
    `Run ${shortId(id)} ${cause}, so it has no answer to check. \`ivralo trace ${
      shortId(id)
    }\` shows how far it got.`,
  );
}

function notInAnswer({ id }: Run, claim: string): UsageError {
  return new UsageError(
    `"${oneLine(claim, MAX_QUOTE_LENGTH)}" is not in the answer of run ${shortId(id)}. ` +
      "Quote it as the answer has it, or give no claim to check them all.",
  );
}

type Today = { hash: string; text: string; lines: string[] } | "gone" | "unknown";

/** The same claims, with `changed` on each source whose file has changed or gone. */
async function markChanged(claims: Claim[], root: string): Promise<Claim[]> {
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
