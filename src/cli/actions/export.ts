import { exportText } from "../../record/export-file.ts";
import { redactor } from "../../record/redact.ts";
import { type ExportedRuns, threadIn } from "../../record/thread.ts";
import { findConversation, type Scope } from "../../session/find-run.ts";
import type { Project } from "../../session/project.ts";
import { plural, shortId } from "../../views/format.ts";
import { printableJson } from "../../views/json.ts";
import { inert } from "../../views/terminal/text.ts";
import { openProject } from "../events.ts";
import { stderr, stdout } from "../output.ts";
import { writeOut } from "../write-out.ts";

type Format = "html" | "md" | "json";

type ExportFlags = Scope & {
  format?: Format;
  onlyRun?: boolean;
  out?: string;
  noRedact?: boolean;
  directory?: string;
};

export async function exportSession(flags: ExportFlags, target = "last"): Promise<void> {
  const project = openProject(flags);
  const format = flags.format ?? formatOf(flags.out);
  const found = await findConversation(project, target, flags);
  const { run, runs } = flags.noRedact ? found : await redacted(project, found);
  const name = `${flags.onlyRun ? "run" : `session-${fileWords(run.session)}`}-${shortId(run.id)}.${format}`;
  const path = writeOut(project, flags.out, name, await rendered({ run, runs }, format, !flags.noRedact));
  const others = runs.length - 1 - threadIn({ run, runs }).earlier.length;
  const done = `Exported ${plural(runs.length, "run")} of the session ${inert(run.session)}`;
  if (others > 0) {
    stderr.line(
      `${done}, with ${others} that ${shortId(run.id)} does not follow. --only-run leaves out such runs.`,
    );
  } else if (path) stderr.line(`${done}.`);
  if (path) stdout.line(inert(path));
}

async function rendered(
  { run, runs }: ExportedRuns,
  format: Format,
  isRedacted: boolean,
): Promise<Iterable<string>> {
  if (format === "json") return exportText({ run, runs }).map(printableJson);
  const turns = await (await import("../../views/turn.ts")).turnsOf(runs);
  if (format === "md") return (await import("../../views/markdown.ts")).sessionMarkdown(run.session, turns);
  return [await (await import("../../views/html/page.tsx")).sessionPage(run.session, turns, isRedacted)];
}

function formatOf(out = ""): Format {
  return /\.(md|markdown)$/i.test(out) ? "md" : /\.json$/i.test(out) ? "json" : "html";
}

/** Some of a name's letters and digits, which any file system takes. */
function fileWords(name: string): string {
  return [...name.match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "unnamed"].slice(0, 40).join("");
}

async function redacted(project: Project, { run, runs }: ExportedRuns): Promise<ExportedRuns> {
  const copies = runs.map(redactor(await project.secrets()));
  return { run: copies[runs.indexOf(run)]!, runs: copies };
}
