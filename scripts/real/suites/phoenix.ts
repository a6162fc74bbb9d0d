import { join } from "node:path";
import { answers, CACHE, execute, exists, freePort, serve, type SetUp } from "../programs.ts";

/** Phoenix does not start on OpenTelemetry 1.46, which it does not rule out. */
const PACKAGES = [
  "arize-phoenix==20.26.1",
  "opentelemetry-sdk==1.45.0",
  "opentelemetry-exporter-otlp==1.45.0",
];

export const setUp: SetUp = async (cleanup) => {
  const venv = join(CACHE, "phoenix");
  const program = join(venv, "bin", "phoenix");
  if (!await exists(program)) {
    await execute(["python3", "-m", "venv", venv]);
    await execute([join(venv, "bin", "pip"), "install", "--quiet", ...PACKAGES]);
  }
  const folder = await Deno.makeTempDir({ prefix: "ivralo-phoenix-" });
  cleanup.defer(() => Deno.remove(folder, { recursive: true }));
  const port = freePort();
  const env = {
    PHOENIX_HOST: "127.0.0.1",
    PHOENIX_PORT: String(port),
    PHOENIX_GRPC_PORT: String(freePort()),
    PHOENIX_WORKING_DIR: folder,
    PHOENIX_TELEMETRY_ENABLED: "false",
    PHOENIX_ALLOW_EXTERNAL_RESOURCES: "false",
  };
  const address = `http://127.0.0.1:${port}`;
  await serve(cleanup, [program, "serve"], { env }, answers(`${address}/healthz`));
  return { PHOENIX: address };
};
