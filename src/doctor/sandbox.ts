import { isPermitted } from "../base/errors.ts";
import { PosixShell } from "../shell/posix-shell.ts";
import { SANDBOX_NAME } from "../shell/sandbox/sandbox.ts";
import type { ShellSettings } from "../shell/shell.ts";

const UNCONFINED = "Until then each command that may change things needs approval, or --no-sandbox.";

const ADVICE: [RegExp, string][] = [
  [/not installed/, "Install the package bubblewrap (apt, dnf and pacman all have it)."],
  [
    /namespace|uid map|RTM_NEWADDR|not permitted|Permission denied/i,
    "Allow user namespaces: on Ubuntu give bwrap an AppArmor profile with `userns`; in a container, relax its seccomp profile.",
  ],
];

/** Starts the sandbox as a command would, and says which one works, or why none does and what to do. */
export async function checkSandbox(
  settings: Omit<ShellSettings, "sandbox">,
): Promise<{ ok: boolean; detail: string }> {
  if (!isPermitted({ name: "run" })) {
    return { ok: true, detail: "None is needed: this build runs no commands." };
  }
  if (Deno.build.os === "windows") {
    return { ok: false, detail: `Windows has no sandbox. Run ivralo in WSL 2. ${UNCONFINED}` };
  }
  const shell = new PosixShell({ ...settings, sandbox: true });
  await shell.confinement();
  await shell.close();
  if (shell.problem === undefined) return { ok: true, detail: `${SANDBOX_NAME} confines commands` };
  const problem = shell.problem.replace(/\.?$/, ".");
  const advice = ADVICE.find(([sign]) => sign.test(problem))?.[1] ?? `Mend ${SANDBOX_NAME}.`;
  return { ok: false, detail: `${problem} ${advice} ${UNCONFINED}` };
}
