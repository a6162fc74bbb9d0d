// A temporary workspace in which the built program talks to a scripted model, for scores and benchmarks.
import { dirname, join, resolve } from "node:path";

const DIST = join(import.meta.dirname!, "../../dist");
export const IVRALO = resolve(Deno.env.get("IVRALO_BIN") ?? join(DIST, "ivralo"));

/** An answer, or a call of a tool. */
export type Turn = string | [tool: string, args: Record<string, unknown>];

export interface Stage extends AsyncDisposable {
  root: string;
  /** The model's host and port. */
  host: string;
  /** All of the environment that the program gets. */
  env: Record<string, string>;
  /** Runs the program, and gives its output. It throws where there is none. */
  ivralo(...args: string[]): Promise<string>;
}

export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(root, name)), { recursive: true });
    Deno.writeTextFileSync(join(root, name), text);
  }
}

export function stage(files: Record<string, string>, model: Deno.ServeHandler): Stage {
  const base = Deno.makeTempDirSync({ prefix: "ivralo-stage-" });
  const root = join(base, "workspace");
  Deno.mkdirSync(join(root, ".git"), { recursive: true });
  writeFiles(root, files);
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, model);
  const host = `127.0.0.1:${server.addr.port}`;
  const env = {
    PATH: Deno.env.get("PATH") ?? "",
    HOME: base,
    TMPDIR: base,
    DENO_DIR: join(DIST, "test-cache"),
    OLLAMA_HOST: host,
    IVRALO_MODEL: "openai/scripted",
    IVRALO_BASE_URL: `http://${host}/v1`,
    IVRALO_CONTEXT: "100000000",
  };
  return {
    root,
    host,
    env,
    async ivralo(...args) {
      const { stdout, stderr } = await new Deno.Command(IVRALO, { args, cwd: root, clearEnv: true, env })
        .output();
      if (stdout.length === 0) {
        throw new Error(`ivralo ${args.join(" ")}: ${new TextDecoder().decode(stderr)}`);
      }
      return new TextDecoder().decode(stdout);
    },
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      await Deno.remove(base, { recursive: true });
    },
  };
}

/** One turn, as Chat Completions streams it. */
export function reply(turn: Turn): Response {
  const choice = typeof turn === "string" ? { delta: { content: turn }, finish_reason: "stop" } : {
    delta: { tool_calls: [{ index: 0, function: { name: turn[0], arguments: JSON.stringify(turn[1]) } }] },
    finish_reason: "tool_calls",
  };
  return new Response(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`, {
    headers: { "content-type": "text/event-stream" },
  });
}
