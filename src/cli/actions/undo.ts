import { Failed, UsageError } from "../../base/errors.ts";
import { changesOf } from "../../checkpoints/changes.ts";
import { Checkpoint } from "../../checkpoints/checkpoint.ts";
import { Store } from "../../checkpoints/store.ts";
import { applyUndo, planUndo } from "../../checkpoints/undo.ts";
import { commandOf } from "../../record/call.ts";
import type { Run } from "../../record/schema.ts";
import { withRun } from "../../session/find-run.ts";
import { plural, shortId } from "../../views/format.ts";
import { renderUndoPlan } from "../../views/terminal/undo.ts";
import type { CommonFlags } from "../command.ts";
import { openProject } from "../events.ts";
import { confirm, isAttended } from "../input.ts";
import { complain, stdout } from "../output.ts";

export async function undo(
  flags: Omit<CommonFlags, "json"> & { yes?: boolean },
  reference?: string,
): Promise<void> {
  const project = openProject(flags);
  const run = await withRun(project, reference, flags.session, ({ run }) => run);
  const id = shortId(run.id);
  if (run.status === "running") throw new Failed("CONFLICT", `Run ${id} is still going on. Stop it first.`);
  using store = await Store.existing(project.root);
  if (store) await Checkpoint.finishKilled(store);
  const saved = store?.run(run.id);
  if (!store || !saved) return nothingSaved(run, store);

  const shown = await planUndo(store, saved);
  stdout.line(renderUndoPlan(shown, stdout.style));
  if (shown.restores.length === 0) return;
  if (!saved.isUndone && run.steps.some((step) => step.kind === "tool" && commandOf(step))) {
    stdout.line(
      stdout.style.dim("\nA file that you saved while one of its commands ran counts as that command's."),
    );
  }
  if (!flags.yes && !isAttended()) {
    throw new UsageError("Nothing was changed, as there is no terminal to ask in. Add --yes to go ahead.");
  }
  if (!flags.yes && !await confirm("\nGo ahead?")) return stdout.line("Nothing was changed.");
  if (
    !flags.yes && JSON.stringify(await planUndo(store, store.run(run.id) ?? saved)) !== JSON.stringify(shown)
  ) {
    throw new Failed("CONFLICT", "The files changed while you were asked, so nothing was done. Try again.");
  }

  const errors = await applyUndo(store, shown);
  for (const [path, message] of errors) complain(`${path}: ${message}`);
  if (errors.size > 0) {
    const failed = plural(errors.size, "path");
    throw new Failed("UNAVAILABLE", `${failed} could not be put back. \`ivralo undo ${id}\` tries again.`);
  }
  const files = plural(changesOf(shown.restores).length, "file");
  stdout.line(
    `\n${
      saved.isUndone ? "Redid" : "Undid"
    } the changes to ${files}. To take this back, run \`ivralo undo ${id}\` again.`,
  );
}

function nothingSaved(run: Run, store: Store | undefined): void {
  const id = shortId(run.id);
  if (run.changes?.length) {
    throw new Failed("NOT_FOUND", `Run ${id} has no checkpoint in this workspace. Undo it where it ran.`);
  }
  stdout.line(
    `Run ${id} ${run.changes ? "changed no files" : "has no checkpoint"}, so there is nothing to undo.`,
  );
  const latest = store?.latestRunWithChanges();
  if (latest) stdout.line(`The last run that changed files here: \`ivralo undo ${shortId(latest)}\`.`);
}
