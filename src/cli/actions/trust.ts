import { UsageError } from "../../record/failure.ts";
import { everyClaim } from "../../settings/claims.ts";
import { isAttended } from "../confirm.ts";
import { stdout } from "../output.ts";
import { Project } from "../project.ts";
import { askForTrust, renderClaims } from "../trust.ts";

export async function trust({ yes, directory }: { yes?: boolean; directory?: string }): Promise<void> {
  const project = new Project({ directory });
  const claims = everyClaim(await project.sources());
  if (claims.length === 0) return stdout.line("Nothing in this workspace's settings needs trust.");

  if (!yes && isAttended()) {
    if (!await askForTrust(claims, project.trust)) return stdout.line("Not trusted.");
  } else {
    stdout.line(`${renderClaims(claims, stdout.style)}\n`);
    if (yes) await project.trust.remember(claims, true);
    else if ((await project.untrusted(claims)).length > 0) {
      throw new UsageError(
        "These are not all trusted, and there is no terminal to ask in. Add --yes to trust them.",
      );
    }
  }
  stdout.line("Trusted, for as long as these values stay the same.");
}
