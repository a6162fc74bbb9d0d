import { decideRead } from "../policy/paths.ts";
import { failureOf } from "../record/failure.ts";
import type { Workbench } from "../tools/toolbox.ts";
import { resolvePath } from "../workspace/paths.ts";

const NAME = "AGENTS.md";
const MOST_CHARACTERS = 32_000;
const MOST_BYTES_A_CHARACTER = 4;

/** The workspace's AGENTS.md as the model may have it. The user hears of whatever is left out. */
export async function readProjectNotes({ rules, secrets, progress }: Workbench): Promise<string | undefined> {
  try {
    const names = [...Deno.readDirSync(rules.root)].map(({ name }) => name);
    const name = names.filter((each) => each.toLowerCase() === NAME.toLowerCase()).sort()[0];
    if (!name) return undefined;
    const path = resolvePath(rules.root, name);
    const { verdict, reason } = decideRead(path, rules);
    if (verdict === "refuse") throw new Error(`it is a link, and ${reason}`);
    if (!Deno.statSync(path).isFile) return undefined;

    const text = secrets.mask(await startOf(path)).replaceAll("\r\n", "\n").trim();
    if (text.length <= MOST_CHARACTERS) return text;
    progress(`${name} is long: the model is given its first ${MOST_CHARACTERS} characters.`);
    return `${
      text.slice(0, MOST_CHARACTERS).toWellFormed()
    }\n[${name} goes on: read the rest if you need it.]`;
  } catch (error) {
    progress(`${NAME} is not given to the model: ${failureOf(error).message}.`);
  }
}

async function startOf(path: string): Promise<string> {
  using file = Deno.openSync(path);
  const bytes = new Uint8Array(MOST_CHARACTERS * MOST_BYTES_A_CHARACTER);
  const { legacyHookDecode } = await import("@exodus/bytes/encoding-lite.js");
  return legacyHookDecode(bytes.subarray(0, file.readSync(bytes) ?? 0));
}
