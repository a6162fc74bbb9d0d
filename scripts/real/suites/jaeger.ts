import { join } from "node:path";
import { answers, CACHE, execute, exists, freePort, serve, type SetUp } from "../programs.ts";

const PACKAGE = "github.com/jaegertracing/jaeger/cmd/jaeger";

export const setUp: SetUp = async (cleanup) => {
  const cwd = join(CACHE, "jaeger");
  const program = join(cwd, "jaeger");
  if (!await exists(program)) {
    await Deno.mkdir(cwd, { recursive: true });
    await Deno.writeTextFile(join(cwd, "go.mod"), "module scratch\n");
    await execute(["go", "get", "-tool", `${PACKAGE}@v1.75.0`], { cwd });
    await execute(["go", "build", "-o", program, PACKAGE], { cwd });
  }
  const [otlp, query, queryGrpc] = [freePort(), freePort(), freePort()].map((port) => `127.0.0.1:${port}`);
  const config = {
    receivers: { otlp: { protocols: { http: { endpoint: otlp } } } },
    exporters: { jaeger_storage_exporter: { trace_storage: "memory" } },
    extensions: {
      jaeger_storage: { backends: { memory: { memory: { max_traces: 100 } } } },
      jaeger_query: {
        storage: { traces: "memory" },
        http: { endpoint: query },
        grpc: { endpoint: queryGrpc },
      },
    },
    service: {
      extensions: ["jaeger_storage", "jaeger_query"],
      pipelines: { traces: { receivers: ["otlp"], exporters: ["jaeger_storage_exporter"] } },
      telemetry: { metrics: { level: "none" } },
    },
  };
  const file = join(cwd, "config.yaml");
  await Deno.writeTextFile(file, JSON.stringify(config));
  await serve(cleanup, [program, "--config", file], {}, answers(`http://${query}/api/services`));
  return { JAEGER_OTLP: `http://${otlp}`, JAEGER_QUERY: `http://${query}` };
};
