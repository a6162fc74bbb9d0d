import { isPermitted } from "../base/errors.ts";
import { slice } from "../base/text.ts";
import type { Workspace } from "../mcp/server.ts";
import { isLoopback } from "../settings/address.ts";
import type { Settings } from "../settings/settings.ts";
import type { SettingValue } from "../settings/survey.ts";
import type { TrustRequest } from "../settings/trust-requests.ts";
import type { Variables } from "../settings/variables.ts";
import { PosixShell } from "../shell/posix-shell.ts";
import { SANDBOX_NAME } from "../shell/sandbox/sandbox.ts";
import type { ShellSettings } from "../shell/shell.ts";
import { destinationOf } from "../telemetry/destination.ts";
import { plural } from "../views/format.ts";
import { type Result, together } from "./check.ts";

const MAX_VALUE_LENGTH = 60;
const STATE_WORDS = { used: "", overridden: " (overridden)", untrusted: " (not trusted)" };

export function describeSettings(
  values: SettingValue[],
  untrusted: TrustRequest[],
  problems: string[],
): Result {
  const names = untrusted.map(({ name }) => name).join(", ");
  const results = [
    ...problems.map((detail) => ({ ok: false, detail })),
    ...values.map((value) => ({ ok: true, detail: describe(value) })),
    ...names
      ? [{ ok: false, detail: `${names}: not used until you review that with \`ivralo trust\`.` }]
      : [],
  ];
  return results.length > 0 ? together(results) : { ok: true, detail: "None is set, so the defaults hold." };
}

function describe({ name, value, origin, state }: SettingValue): string {
  const shown = value.length > MAX_VALUE_LENGTH ? `${slice(value, 0, MAX_VALUE_LENGTH)}…` : value;
  return `${name}=${shown}, from ${origin}${STATE_WORDS[state]}`;
}

/** What Deno's permissions leave to this build. A limit is what its user chose, so none fails the row. */
export function checkPermissions(): Result {
  const files = isPermitted({ name: "write" }) ? "any file" : "files under this folder";
  const hosts = isPermitted({ name: "net" }) ? "any host" : "loopback addresses";
  const programs = isPermitted({ name: "run" }) ? "programs" : "no programs";
  return {
    ok: true,
    detail:
      `This build may touch ${files}, reach ${hosts} and start ${programs}, as far as the policy allows.`,
  };
}

/** Loading the exporter takes a part of the time that a check has. */
const COLLECTOR_TIMEOUT_MS = 2000;

/** The collector is sent a request with no spans, which OTLP asks it to accept. */
export async function checkTracing(variables: Variables): Promise<Result> {
  const destination = destinationOf(variables);
  if (!destination) return { ok: true, detail: "Off: no spans leave this machine." };
  const { openCollector } = await import("../telemetry/collector.ts");
  await (await openCollector(destination, COLLECTOR_TIMEOUT_MS)).send([]);
  const { url, place, service, protocol } = destination;
  const reach = isLoopback(url) ? "stay on this machine" : "leave this machine";
  return {
    ok: true,
    detail:
      `Spans, with prompts and tool output, ${reach}: they go to ${place} as "${service}" (${protocol}).`,
  };
}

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

export async function checkMcp(
  workspace: Workspace,
  settings: Settings,
  signal: AbortSignal,
): Promise<Result> {
  if (Object.keys(settings.config.mcp).length === 0) return { ok: true, detail: "No server is in use." };
  const { checkServers } = await import("../mcp/check.ts");
  const servers = await checkServers(workspace, settings, signal);
  return together(
    servers.map((server) =>
      "failure" in server
        ? { ok: false, detail: server.failure.message }
        : { ok: true, detail: `${server.name} starts, and has ${plural(server.tools, "tool")}` }
    ),
  );
}
