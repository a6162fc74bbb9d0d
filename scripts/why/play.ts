// Plays one case as a real run in a temporary workspace, and asks `why` about its claim.
import { dirname, join, resolve } from "node:path";
import type { Case, Turn } from "./cases.ts";

export interface Source {
  step: number;
  text: string;
  file?: string;
  line?: number;
}

export interface Finding {
  verdict: string;
  sources: Source[];
}

const DIST = join(import.meta.dirname ?? "", "../../dist");
const IVRALO = resolve(Deno.env.get("IVRALO_BIN") ?? join(DIST, "ivralo"));
/** In a case's calls, this stands for the address at which its files are served. */
const SITE = "$SITE";

export async function play(each: Case): Promise<Finding> {
  await using cleanup = new AsyncDisposableStack();
  const base = cleanup.adopt(Deno.makeTempDirSync(), (path) => Deno.remove(path, { recursive: true }));
  const root = join(base, "workspace");
  Deno.mkdirSync(join(root, ".git"), { recursive: true });
  for (const [name, text] of Object.entries(each.files)) {
    Deno.mkdirSync(dirname(join(root, name)), { recursive: true });
    Deno.writeTextFileSync(join(root, name), text);
  }
  const server = cleanup.use(
    Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, modelAndSite(each)),
  );
  const host = `127.0.0.1:${server.addr.port}`;
  const env = {
    PATH: Deno.env.get("PATH") ?? "",
    HOME: base,
    DENO_DIR: join(DIST, "test-cache"),
    IVRALO_MODEL: "openai/scripted",
    IVRALO_BASE_URL: `http://${host}/v1`,
    IVRALO_CONTEXT: "1000000",
  };

  async function ivralo(...args: string[]): Promise<string> {
    const { stdout, stderr } = await new Deno.Command(IVRALO, { args, cwd: root, clearEnv: true, env })
      .output();
    if (stdout.length === 0) throw new Error(`${each.id}: ${new TextDecoder().decode(stderr)}`);
    return new TextDecoder().decode(stdout);
  }
  await ivralo("run", "--yes", "--no-sandbox", "--allow-net", host, "--", each.prompt);
  return JSON.parse(await ivralo("why", "--json", "--", each.claim)).claims[0];
}

function modelAndSite({ files, turns, answer }: Case): Deno.ServeHandler {
  const left: Turn[] = [...turns ?? Object.keys(files).map((path): Turn => ["read_file", { path }]), answer];
  let last: Turn = "";
  return async (request) => {
    const { origin, pathname } = new URL(request.url);
    if (request.method === "GET") {
      const page = files[pathname.slice(1)];
      return new Response(page, { status: page ? 200 : 404, headers: { "content-type": "text/html" } });
    }
    const { messages } = await request.json();
    const rest = /from_line (\d+)\.\]$/.exec(messages.at(-1).content);
    if (rest && !turns && typeof last !== "string") {
      last = [last[0], { ...last[1], from_line: Number(rest[1]) }];
    } else last = left.shift() ?? answer;
    return reply(last, `call_${messages.length}`, origin);
  };
}

/** One turn, as Chat Completions streams it. */
function reply(turn: Turn, id: string, origin: string): Response {
  const choice = typeof turn === "string" ? { delta: { content: turn }, finish_reason: "stop" } : {
    delta: {
      tool_calls: [{
        index: 0,
        id,
        function: { name: turn[0], arguments: JSON.stringify(turn[1]).replaceAll(SITE, origin) },
      }],
    },
    finish_reason: "tool_calls",
  };
  return new Response(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`, {
    headers: { "content-type": "text/event-stream" },
  });
}
