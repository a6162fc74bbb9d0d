import { isPermitted } from "../base/errors.ts";
import { slice } from "../base/text.ts";
import { isLoopback } from "../settings/address.ts";
import type { SettingValue } from "../settings/survey.ts";
import type { TrustRequest } from "../settings/trust-requests.ts";
import type { Variables } from "../settings/variables.ts";
import { destinationOf } from "../telemetry/destination.ts";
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
