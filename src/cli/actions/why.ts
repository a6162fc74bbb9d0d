import { explain } from "../../analysis/why/why.ts";
import { UsageError } from "../../base/errors.ts";
import type { Run } from "../../record/schema.ts";
import { shortId } from "../../views/format.ts";
import { claimsJson, jsonText } from "../../views/json.ts";
import { oneLine } from "../../views/terminal/text.ts";
import { renderClaims } from "../../views/terminal/why.ts";
import { markChanged } from "../changed-files.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import { isExportPath, withRun } from "../find-run.ts";
import { stdout } from "../output.ts";
import { Project } from "../project.ts";

type WhyFlags = { run?: string; json?: boolean; session?: string; directory?: string };

const MAX_QUOTE_LENGTH = 80;

export function why(flags: WhyFlags, claim?: string): Promise<ExitStatus> {
  if (claim?.trim() === "") {
    throw new UsageError("The claim is empty. Quote a number or sentence of the answer, or give none.");
  }
  const project = new Project(flags);
  return withRun(project, flags.run, flags.session, async ({ run, thread }) => {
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
    `Run ${shortId(id)} ${cause}, so it has no answer to check. \`ivralo trace\` shows how far it got.`,
  );
}

function notInAnswer({ id }: Run, claim: string): UsageError {
  return new UsageError(
    `"${oneLine(claim, MAX_QUOTE_LENGTH)}" is not in the answer of run ${shortId(id)}. ` +
      "Quote it as the answer has it, or give no claim to check them all.",
  );
}
