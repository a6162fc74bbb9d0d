import { UsageError } from "../../base/errors.ts";
import { allTrustRequests } from "../../settings/trust-requests.ts";
import { inert } from "../../views/terminal/text.ts";
import { openProject, renderTrustRequests } from "../events.ts";
import { isAttended } from "../input.ts";
import { stdout } from "../output.ts";

type TrustFlags = { yes?: boolean; revoke?: boolean; directory?: string };

export async function trust({ yes, revoke, directory }: TrustFlags): Promise<void> {
  const project = openProject({ directory });
  const { mode, prefixes } = await project.keptApprovals.read();
  const kept = [
    ...mode === "ask" ? [] : [`the mode ${mode}`],
    ...prefixes.map((prefix) => `\`${inert(prefix)}\``),
  ].join(", ");
  if (revoke) {
    if (kept) await project.keptApprovals.write({ mode: "ask", prefixes: [] });
    return stdout.line(kept ? `Taken back: ${kept}.` : "No approval is kept for this workspace.");
  }
  if (kept) stdout.line(`Kept for this workspace, until \`ivralo trust --revoke\`: ${kept}.`);

  const requests = allTrustRequests(await project.sources());
  if (requests.length === 0) return stdout.line("Nothing in this workspace's settings needs trust.");

  if (!yes && isAttended()) {
    if (!await project.askForTrust(requests)) return stdout.line("Not trusted.");
  } else {
    stdout.line(`${renderTrustRequests(requests, stdout.style)}\n`);
    if (yes) await project.trust.remember(requests, true);
    else if ((await project.untrusted(requests)).length > 0) {
      throw new UsageError(
        "These are not all trusted, and there is no terminal to ask in. Add --yes to trust them.",
      );
    }
  }
  stdout.line("Trusted, for as long as these values stay the same.");
}
