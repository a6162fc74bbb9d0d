import { join } from "node:path";
import { answers, CACHE, execute, exists, freePort, serve, type SetUp } from "../programs.ts";

export const setUp: SetUp = async (cleanup) => {
  const venv = join(CACHE, "phoenix");
  const program = join(venv, "bin", "phoenix");
  if (!await exists(program)) {
    await execute(["python3", "-m", "venv", venv]);
    await execute([join(venv, "bin", "pip"), "install", "--quiet", "arize-phoenix"]);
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
