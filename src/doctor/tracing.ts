import { isLoopback } from "../settings/address.ts";
import type { Variables } from "../settings/variables.ts";
import { destinationOf } from "../telemetry/destination.ts";
import type { Result } from "./check.ts";

/** Loading the exporter takes a part of the time that a check has. */
const COLLECTOR_PATIENCE_MS = 2000;

/** The collector is sent a request with no spans, which OTLP asks it to accept. */
export async function checkTracing(variables: Variables): Promise<Result> {
  const destination = destinationOf(variables);
  if (!destination) return { ok: true, detail: "Off: no spans leave this machine." };
  const { openCollector } = await import("../telemetry/collector.ts");
  await (await openCollector(destination, COLLECTOR_PATIENCE_MS)).send([]);
  const { url, place, service, protocol } = destination;
  const reach = isLoopback(url) ? "stay on this machine" : "leave this machine";
  return {
    ok: true,
    detail:
      `Spans, with prompts and tool output, ${reach}: they go to ${place} as "${service}" (${protocol}).`,
  };
}
