// The one file that knows the OpenTelemetry SDK.
import { diag, DiagLogLevel, ROOT_CONTEXT, SpanStatusCode, trace, TraceFlags } from "@opentelemetry/api";
import { type ExportResult, parseKeyPairsIntoRecord } from "@opentelemetry/core";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { type ReadableSpan, TracerProvider } from "@opentelemetry/sdk-trace";
import { Failed } from "../base/errors.ts";
import { httpClient, networkAdvice, proxyFor, withVariables } from "../settings/network.ts";
import { OTLP_HEADER_VARIABLES } from "../settings/variables.ts";
import type { Destination } from "./destination.ts";
import type { SpanData } from "./spans.ts";

export interface Collector {
  /** One request, retried as OTLP allows. Throws unless the collector took every span. */
  send(spans: SpanData[]): Promise<void>;
}

/** `timeoutMs` bounds a request with its retries; the default is that of OTLP, ten seconds. */
export async function openCollector(destination: Destination, timeoutMs?: number): Promise<Collector> {
  const { OTLPTraceExporter } = destination.protocol === "http/json"
    ? await import("@opentelemetry/exporter-trace-otlp-http")
    : await import("@opentelemetry/exporter-trace-otlp-proto");
  // The exporter has a client of its own, which takes the certificates that this one chooses.
  httpClient();
  const proxy = proxyFor(destination.url)?.url.href;
  // It would add the environment's headers itself, even for a collector that may not have them.
  const noHeaders = Object.fromEntries(OTLP_HEADER_VARIABLES.map((name) => [name, undefined]));
  const exporter = withVariables(noHeaders, () =>
    new OTLPTraceExporter({
      url: destination.url.href,
      headers: Object.assign({}, ...destination.headers.map(parseKeyPairsIntoRecord)),
      timeoutMillis: timeoutMs,
      httpAgentOptions: { keepAlive: true, proxyEnv: { HTTP_PROXY: proxy, HTTPS_PROXY: proxy } },
    }));
  const build = spanBuilder(destination.service);
  return {
    async send(spans) {
      const rejection = watchForRejection();
      const { error } = await new Promise<ExportResult>((done) => exporter.export(spans.map(build), done));
      const problem = error ? explain(error, destination) : rejection();
      if (problem) throw new Failed("UNAVAILABLE", `The collector at ${destination.place} ${problem}`);
    },
  };
}

/** Ids and times come from the record, where the SDK would make its own. */
function spanBuilder(service: string): (data: SpanData) => ReadableSpan {
  let building: SpanData;
  let built: ReadableSpan;
  const tracer = new TracerProvider({
    resource: resourceFromAttributes({ "service.name": service, "openinference.project.name": service }),
    idGenerator: { generateTraceId: () => building.traceId, generateSpanId: () => building.id },
    spanProcessors: [{
      onStart() {},
      onEnd: (span) => built = span,
      forceFlush: () => Promise.resolve(),
      shutdown: () => Promise.resolve(),
    }],
  }).getTracer("ivralo");

  return (data) => {
    const { traceId, parentId, name, kind, attributes, failure } = building = data;
    const [startTime, endTime] = [new Date(data.startedAt), new Date(data.endedAt)];
    const context = parentId
      ? trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: parentId, traceFlags: TraceFlags.SAMPLED })
      : ROOT_CONTEXT;
    const span = tracer.startSpan(name, { kind, attributes, startTime }, context);
    if (failure) {
      span.setAttribute("error.type", failure.code);
      span.recordException({ name: failure.code, message: failure.message }, endTime);
      span.setStatus({ code: SpanStatusCode.ERROR, message: `${failure.code}: ${failure.message}` });
    } else span.setStatus({ code: SpanStatusCode.OK });
    span.end(endTime);
    return built;
  };
}

/** A collector may answer 200 and still reject spans. The exporter tells only its log of that. */
function watchForRejection(): () => string | undefined {
  let problem: string | undefined;
  function warn(message: string, reply: unknown): void {
    if (!message.includes("Partial Success")) return;
    const { rejectedSpans, errorMessage = "it gave no reason" } = JSON.parse(String(reply));
    if (Number(rejectedSpans) > 0) problem = `rejected ${rejectedSpans} of the spans: ${errorMessage}`;
  }
  const ignore = (): void => {};
  diag.setLogger({ warn, error: ignore, info: ignore, debug: ignore, verbose: ignore }, {
    logLevel: DiagLogLevel.WARN,
    suppressOverrideMessage: true,
  });
  return () => problem;
}

const ADVICE_BY_STATUS: Record<number, string> = {
  401: "Check OTEL_EXPORTER_OTLP_HEADERS.",
  403: "Check OTEL_EXPORTER_OTLP_HEADERS.",
  415: "Unset OTEL_EXPORTER_OTLP_PROTOCOL, so that protobuf is sent.",
};

function explain(error: Error & { code?: unknown }, { url }: Destination): string {
  const { code, message } = error;
  if (typeof code === "number") {
    return `answered HTTP ${code}. ${ADVICE_BY_STATUS[code] ?? "Check IVRALO_OTEL_ENDPOINT."}`;
  }
  if (message.includes("retryable status")) return "is too busy to take spans. Try again later.";
  const advice = url.port === "4317"
    ? "That port is for gRPC; OTLP/HTTP is usually on 4318."
    : networkAdvice(url, message) ?? "Is it running?";
  return `did not answer (${message || code}). ${advice}`;
}
