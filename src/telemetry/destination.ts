import { Failed, isPermitted, UsageError } from "../base/errors.ts";
import { httpUrl } from "../settings/address.ts";
import { OTLP_HEADER_VARIABLES, type Variables } from "../settings/variables.ts";

const PATH = "/v1/traces";
const PROTOCOLS = ["http/protobuf", "http/json"] as const;

/** Where spans go, and in what form. */
export interface Destination {
  url: URL;
  /** The address without a password or query, fit to print. */
  place: string;
  service: string;
  protocol: typeof PROTOCOLS[number];
  /** Lists of `name=value`, the weakest first. */
  headers: string[];
  /** The span of the program that started ivralo, under which a run's spans go. */
  parent: { traceId: string; spanId: string; isSampled: boolean } | undefined;
}

/** Undefined while tracing is off. Throws where an endpoint is set that cannot be used. */
export function destinationOf(variables: Variables): Destination | undefined {
  if (variables.find("OTEL_SDK_DISABLED")?.value.toLowerCase() === "true") return undefined;
  const url = variables.read("IVRALO_OTEL_ENDPOINT", "an address such as http://localhost:4318", httpUrl);
  if (!url) return undefined;
  url.pathname = url.pathname.replace(/(\/v1\/traces)?\/*$/, PATH);
  const place = url.origin + url.pathname;
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  if (!isPermitted({ name: "net", host: `${url.hostname}:${port}` })) {
    throw new Failed(
      "NETWORK_BLOCKED",
      `This build of ivralo may not reach ${place}. Use a local collector.`,
    );
  }
  return {
    url,
    place,
    service: variables.find("IVRALO_OTEL_SERVICE")?.value ?? "ivralo",
    protocol: protocolOf(variables),
    headers: OTLP_HEADER_VARIABLES
      .flatMap((name) => variables.sendableTo(url, "IVRALO_OTEL_ENDPOINT").find(name)?.value ?? []),
    parent: parentOf(variables),
  };
}

const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(-|$)/;

/** From the environment alone: a file would name the same span for every run. A malformed one is ignored. */
function parentOf(variables: Variables): Destination["parent"] {
  const variable = variables.find("TRACEPARENT");
  const [, traceId, spanId, flags = ""] =
    variable?.layer.kind === "environment" && variable.value.match(TRACEPARENT) || [];
  return traceId && spanId ? { traceId, spanId, isSampled: parseInt(flags, 16) % 2 === 1 } : undefined;
}

function protocolOf(variables: Variables): Destination["protocol"] {
  const chosen = variables.find("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") ??
    variables.find("OTEL_EXPORTER_OTLP_PROTOCOL");
  if (!chosen) return "http/protobuf";
  const protocol = PROTOCOLS.find((each) => each === chosen.value.toLowerCase());
  if (protocol) return protocol;
  throw new UsageError(`${chosen.name} in ${chosen.layer.origin} must be ${PROTOCOLS.join(" or ")}.`);
}
