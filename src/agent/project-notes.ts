// The instructions that people keep for agents: their own, then the project's from its top down to where they stand.
import { attempt, failureOf } from "../base/errors.ts";
import { join } from "../base/path.ts";
import { slice } from "../base/text.ts";
import { decideRead } from "../policy/paths.ts";
import type { ToolEnvironment } from "../tools/toolbox.ts";
import { resolvePath } from "../workspace/paths.ts";

/** Of these, a folder's first is used. */
const NAMES = ["agents.md", "claude.md"];
const MAX_CHARACTERS = 32_000;
const MAX_BYTES_PER_CHARACTER = 4;

/** As the model may have them. `folder` is a path of the workspace. The user hears of whatever is left out. */
export async function readProjectNotes(
  { rules, secrets }: ToolEnvironment,
  folder: string,
  notify: (text: string) => void,
): Promise<string> {
  const { root, settingsFolder } = rules;
  const notes: string[] = [];

  async function add(whose: string, name: string, locate: () => string): Promise<void> {
    try {
      const path = locate();
      if (!Deno.statSync(path).isFile) return;
      let text = secrets.mask(await startOf(path)).replaceAll("\r\n", "\n").trim();
      if (text.length > MAX_CHARACTERS) {
        notify(`${name} is long: the model is given its first ${MAX_CHARACTERS} characters.`);
        text = `${slice(text, 0, MAX_CHARACTERS)}\n[${name} goes on: read the rest if you need it.]`;
      }
      if (text) notes.push(`Follow the ${whose}'s own instructions, from ${name}:\n\n${text}`);
    } catch (error) {
      notify(`${name} is not given to the model: ${failureOf(error).message}.`);
    }
  }

  function readable(file: string): string {
    const path = resolvePath(root, file);
    const { verdict, reason } = decideRead(path, rules);
    if (verdict === "refuse") throw new Error(`it is a link, and ${reason}`);
    return path;
  }

  const own = settingsFolder && notesIn(settingsFolder);
  if (own) await add("user", own, () => join(settingsFolder, own));
  let above = "";
  for (const part of ["", ...folder === "." ? [] : folder.split("/")]) {
    if (part) above += `${part}/`;
    const name = notesIn(join(root, above));
    if (name) await add("project", above + name, () => readable(above + name));
  }
  return notes.join("\n\n");
}

function notesIn(folder: string): string | undefined {
  const names = attempt(() => Array.from(Deno.readDirSync(folder), ({ name }) => name).sort()) ?? [];
  return NAMES.flatMap((wanted) => names.filter((name) => name.toLowerCase() === wanted))[0];
}

async function startOf(path: string): Promise<string> {
  using file = Deno.openSync(path);
  const bytes = new Uint8Array(MAX_CHARACTERS * MAX_BYTES_PER_CHARACTER);
  const { legacyHookDecode } = await import("@exodus/bytes/encoding-lite.js");
  return legacyHookDecode(bytes.subarray(0, file.readSync(bytes) ?? 0));
}
