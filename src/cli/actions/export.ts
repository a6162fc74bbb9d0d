import { type Conversation, threadOf } from "../../record/conversation.ts";
import { exportText } from "../../record/export-file.ts";
import { UsageError } from "../../record/failure.ts";
import { redactor } from "../../record/redact.ts";
import type { Run } from "../../record/run.ts";
import type { History } from "../../store/history.ts";
import { plural, shortId } from "../../views/format.ts";
import { printableJson } from "../../views/json.ts";
import { inert } from "../../views/terminal/text.ts";
import { findStored, isExportPath, NO_RUNS, noSuchSession, readExport } from "../find-run.ts";
import { stderr, stdout } from "../output.ts";
import { Project } from "../project.ts";
import { readHistory } from "../wiring/history.ts";
import { writeOut } from "../write-out.ts";

type Format = "html" | "md" | "json";

type ExportFlags = {
  format?: Format;
  onlyRun?: boolean;
  out?: string;
  noRedact?: boolean;
  session?: string;
  directory?: string;
};

export async function exportSession(flags: ExportFlags, target = "last"): Promise<void> {
  const project = new Project(flags);
  const format = flags.format ?? formatOf(flags.out);
  const found = await findConversation(project, target, flags);
  const { run, runs } = flags.noRedact ? found : await redacted(project, found);
  const name = `${flags.onlyRun ? "run" : `session-${fileWords(run.session)}`}-${shortId(run.id)}.${format}`;
  const path = writeOut(project, flags.out, name, await rendered({ run, runs }, format, !flags.noRedact));
  const others = runs.length - narrowed({ run, runs }).runs.length;
  const done = `Exported ${plural(runs.length, "run")} of the session ${inert(run.session)}`;
  if (others > 0) {
    stderr.line(
      `${done}, with ${others} that ${shortId(run.id)} does not follow. --only-run leaves out such runs.`,
    );
  } else if (path) stderr.line(`${done}.`);
  if (path) stdout.line(inert(path));
}

/** Without the runs that the named one does not follow. */
function narrowed({ run, runs }: Conversation): Conversation {
  return { run, runs: [...threadOf(run, new Map(runs.map((each) => [each.id, each]))).earlier, run] };
}

async function rendered(
  { run, runs }: Conversation,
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

async function redacted(project: Project, { run, runs }: Conversation): Promise<Conversation> {
  const copies = runs.map(redactor(await project.secrets()));
  return { run: copies[runs.indexOf(run)]!, runs: copies };
}

/** A session's name comes before a run's id or a file that is spelled the same. */
async function findConversation(
  project: Project,
  target: string,
  { session, onlyRun }: ExportFlags,
): Promise<Conversation> {
  await using history = await readHistory(project);
  const name = target.trim().normalize();
  const isLast = name.toLowerCase() === "last";
  const isSession = !isLast && (await history?.runs({ session: name, limit: 1 }))?.length;
  if (!isSession && isExportPath(target)) {
    const file = await readExport(target);
    return onlyRun ? narrowed(file) : file;
  }
  if (!history) throw new UsageError(NO_RUNS);
  if (!isSession && !isLast && !/^[0-9a-f]+$/i.test(name)) throw noSuchSession(name);
  const run = await (isSession ? findStored(history, "last", name) : findStored(history, name, session));
  return {
    run,
    runs: onlyRun ? [...(await history.thread(run)).earlier, run] : await sessionOf(history, run),
  };
}

/** The runs of a run's session and all that they follow, each after the one that it follows. */
async function sessionOf(history: History, run: Run): Promise<Run[]> {
  const listed = (await history.runs({ session: run.session })).map(({ id }) => id).reverse();
  // In a shared history, a teammate's session may have the name of one of the user's own.
  const ids = listed.includes(run.id) ? listed : [run.id];
  const texts = new Map<string, string>();
  const runs = new Map<string, Run>();
  for (const newest of ids) {
    const chain: Run[] = [];
    for (let id: string | null = newest; id && !runs.has(id); id = chain[0]?.follows ?? null) {
      const link = id === run.id ? run : await history.run(id, texts);
      if (!link) break;
      chain.unshift(link);
    }
    for (const link of chain) runs.set(link.id, link);
  }
  return [...runs.values()];
}
