// Plays a scene as a real run of the built program, in a temporary workspace.
import { join } from "node:path";
import type { Run } from "../../src/record/schema.ts";
import { History } from "../../src/store/history.ts";
import { SqliteEngine } from "../../src/store/sqlite.ts";
import { reply, stage, type Turn } from "../support/stage.ts";
import type { Case } from "./cases.ts";

/** All of a case that comes before its answer. */
export type Scene = Pick<Case, "files" | "prompt" | "turns">;

/** In a case's calls, this stands for the address at which its files are served. */
const SITE = "$SITE";
const LAST_TURN = "Done.";

export async function play(scene: Scene): Promise<Run> {
  await using place = stage(scene.files, modelAndSite(scene));
  await place.ivralo("run", "--yes", "--no-sandbox", "--allow-net", place.host, "--", scene.prompt);
  await using history = await History.open(new SqliteEngine(join(place.root, ".ivralo")));
  const [stored] = await history.runsAfter(0, 1);
  return stored!.run;
}

function modelAndSite({ files, turns }: Scene): Deno.ServeHandler {
  const left = [...turns ?? Object.keys(files).map((path): Turn => ["read_file", { path }])];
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
    } else last = left.shift() ?? LAST_TURN;
    return reply(JSON.parse(JSON.stringify(last).replaceAll(SITE, origin)));
  };
}
