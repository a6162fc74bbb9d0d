import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { basename } from "../../base/path.ts";
import { maskTokens } from "../../base/secret-shapes.ts";
import type { Secrets } from "../../base/secrets.ts";
import { changeOf, changesOf } from "../../checkpoints/changes.ts";
import { Checkpoint } from "../../checkpoints/checkpoint.ts";
import { parse, type Parsed } from "../../checkpoints/state.ts";
import { Store, type Transition } from "../../checkpoints/store.ts";
import { isSecretFileName } from "../../policy/paths.ts";
import { withRun } from "../../session/find-run.ts";
import { shortId } from "../../views/format.ts";
import { changesJson, jsonText } from "../../views/json.ts";
import { changeLine } from "../../views/terminal/changes.ts";
import { diffLine } from "../../views/terminal/style.ts";
import { lines, oneLine } from "../../views/terminal/text.ts";
import { unifiedDiff } from "../../workspace/splice.ts";
import type { CommonFlags } from "../command.ts";
import { openProject } from "../events.ts";
import { stderr, stdout } from "../output.ts";

const MAX_LEFT_OUT_SHOWN = 8;

export async function changes(flags: CommonFlags, reference?: string): Promise<void> {
  const project = openProject(flags);
  const run = await withRun(project, reference, flags.session, ({ run }) => run);
  using store = await Store.existing(project.root);
  if (store) await Checkpoint.finishKilled(store);
  const saved = store?.run(run.id);
  const transitions = store && saved && store.transitions(run.id);
  const files = transitions ? changesOf(transitions) : run.changes;
  if (flags.json) return stdout.line(jsonText({ version: 1, id: run.id, files: changesJson(files ?? []) }));

  const name = `Run ${shortId(run.id)}`;
  if (!files) return stdout.line(`${name} has no checkpoint here, so what it changed is not known.`);
  const unwatched = saved?.leftOut.slice(0, MAX_LEFT_OUT_SHOWN).map((path) => oneLine(path, Infinity));
  if (unwatched?.length) {
    stderr.line(stderr.style.dim(`Not looked at, being ignored or too large: ${unwatched.join(", ")}`));
  }
  if (files.length === 0) {
    return stdout.line(`${name} changed no files${unwatched?.length ? " that are saved" : ""}.`);
  }
  const { style } = stdout;
  if (!store || !transitions) {
    for (const change of files) stdout.line(changeLine(change, style));
    return stderr.line(`${name} has no checkpoint here, so there is no diff.`);
  }
  const secrets = await project.secrets();
  let gap = "";
  for (const transition of transitions) {
    const change = changeOf(transition);
    if (!change) continue;
    const body = lines(await diffOf(transition, store, secrets)).map((line) => diffLine(line, style));
    stdout.line(gap + [style.bold(changeLine(change, style)), ...body].join("\n"));
    gap = "\n";
  }
  if (saved.isUndone) stderr.line(`\n${name} has been undone.`);
}

/** The hunks, or in brackets why there are none. */
async function diffOf(transition: Transition, store: Store, secrets: Secrets): Promise<string> {
  const { path } = transition;
  const [before, after] = [parse(transition.before), parse(transition.after)];
  const kinds = [before.kind, after.kind];
  if (kinds.includes("ignored") || kinds.includes("unsaved")) return "[not in the checkpoint]";
  let mode = "";
  if (before.kind === "file" && after.kind === "file") {
    if (before.mode !== after.mode) mode = `[mode ${before.mode.toString(8)} to ${after.mode.toString(8)}]\n`;
    if (before.hash === after.hash) return mode;
  }
  if (isSecretFileName(basename(path))) return `${mode}[may hold secrets, so it is not shown]`;
  const [old, now] = [await textOf(before, store), await textOf(after, store)];
  if (old === undefined || now === undefined) return `${mode}[binary]`;
  // Masked before they are compared, as a hunk may have only a part of a key.
  const [from, to] = [maskTokens(secrets.mask(old)), maskTokens(secrets.mask(now))];
  if (from === to) return mode + (from ? "[only the encoding or a masked value differs]" : "[empty]");
  const diff = unifiedDiff(path, from, to);
  return mode + diff.slice(diff.indexOf("\n@@") + 1);
}

async function textOf(state: Parsed, store: Store): Promise<string | undefined> {
  if (state.kind === "link") return `[a link to ${state.target}]\n`;
  const text = state.kind === "file" ? legacyHookDecode(await store.content(state.hash)) : "";
  return text.includes("\0") ? undefined : text;
}
