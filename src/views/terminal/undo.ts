import { changeOf, changesOf } from "../../checkpoints/changes.ts";
import { MAX_FILE_MIB } from "../../checkpoints/state.ts";
import type { KeptReason, UndoPlan } from "../../checkpoints/undo.ts";
import { shortId } from "../format.ts";
import { firstFiles } from "./changes.ts";
import type { Style } from "./style.ts";
import { oneLine } from "./text.ts";

const MAX_FILES_SHOWN = 50;
const MAX_LEFT_OUT_SHOWN = 8;

const VERBS = { added: "restore", modified: "revert ", deleted: "remove " };

const KEPT: Record<KeptReason, string> = {
  "changed": "Left as they are, since they were changed afterwards:",
  "changed-during": "Changed by somebody else during the run, so they go back only to that version:",
  "no-copy": "Cannot be put back as they were, since the checkpoint has no copy:",
  "made-unsaved": "Left as they are, since the checkpoint has no copy of what the run put there:",
  "blocked": "Cannot be put back, since something else is in the way now:",
  "link": "Cannot be put back, since this build of ivralo may not make links:",
};

export function renderUndoPlan({ run, restores, kept }: UndoPlan, style: Style): string {
  const name = (path: string): string => oneLine(path, Infinity);
  const id = style.bold(shortId(run.id));
  const files = changesOf(restores).map(({ path, status }) => `${VERBS[status]}  ${name(path)}`);
  // A folder is worth a line where no file's line names it.
  const parents = new Set(restores.map(({ path }) => path.replace(/\/?[^/]*$/, "")));
  const folders = restores.filter((restore) => !parents.has(restore.path) && !changeOf(restore))
    .map(({ path, after }) => `${after === "absent" ? VERBS.deleted : VERBS.added}  ${name(path)}/`);
  const heading = restores.length === 0
    ? `There is nothing to put back for run ${id}.`
    : run.isUndone
    ? `Run ${id} has been undone. This brings its changes back:`
    : `This undoes run ${id}:`;
  const section = (title: string, rows: string[], max = MAX_FILES_SHOWN): string[] =>
    rows.length > 0 ? ["", title, ...firstFiles(rows, max)] : [];
  return [
    heading,
    ...firstFiles([...files, ...folders], MAX_FILES_SHOWN),
    ...[...Map.groupBy(kept, ({ reason }) => reason)].flatMap(([reason, own]) =>
      section(style.yellow(KEPT[reason]), own.map(({ path }) => name(path)))
    ),
    ...run.isUndone ? [] : [
      ...section(
        style.yellow("The run's commits and other moves of git's HEAD stay:"),
        run.commits.map(name),
      ),
      ...section(
        style.dim(
          `Ignored folders and files over ${MAX_FILE_MIB} MiB are not saved, so any change in these stays:`,
        ),
        run.leftOut.map(name),
        MAX_LEFT_OUT_SHOWN,
      ),
    ],
  ].join("\n");
}
