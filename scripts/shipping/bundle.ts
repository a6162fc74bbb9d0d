import { join } from "node:path";
import { execute } from "../real/programs.ts";
import { notices, NOTICES_FILE } from "./notices.ts";

export const ROOT = join(import.meta.dirname!, "..", "..");
export const DIST = join(ROOT, "dist");

export async function emptyFolder(folder: string): Promise<void> {
  await Deno.mkdir(folder, { recursive: true });
  for await (const { name } of Deno.readDir(folder)) {
    await Deno.remove(join(folder, name), { recursive: true });
  }
}

/** Fills `folder` with main.js, the chunks that it loads on demand, and the licences of the packages in them. */
export async function bundle(folder: string): Promise<void> {
  await emptyFolder(folder);
  const flags = ["--quiet", "--minify", "--code-splitting", "--sourcemap=external"];
  await execute([Deno.execPath(), "bundle", ...flags, "--outdir", folder, "main.ts"], { cwd: ROOT });

  // The source maps are made only to learn which packages went in.
  const sources: string[] = [];
  for (const { name } of [...Deno.readDirSync(folder)].filter(({ name }) => name.endsWith(".map"))) {
    const map: { sources: string[] } = JSON.parse(await Deno.readTextFile(join(folder, name)));
    sources.push(...map.sources.map((source) => join(folder, source)));
    await Deno.remove(join(folder, name));
  }
  await Deno.writeTextFile(join(folder, NOTICES_FILE), notices(sources, ROOT));
  await removeOrphans(folder);
  await deferRequire(folder);
}

/** The bundler also makes a chunk for an `import()` in code that it then leaves out. */
async function removeOrphans(folder: string): Promise<void> {
  const reached = new Set(["main.js", NOTICES_FILE]);
  for (const name of reached) {
    const source = await Deno.readTextFile(join(folder, name));
    for (const [chunk] of source.matchAll(/(?<=(?:from|import\(?)"\.\/)[\w.-]+\.js(?=")/g)) {
      reached.add(chunk);
    }
  }
  for (const { name } of [...Deno.readDirSync(folder)]) {
    if (!reached.has(name)) await Deno.remove(join(folder, name));
  }
}

async function rewrite(folder: string, pattern: RegExp, replacement: string): Promise<void> {
  for (const { name } of [...Deno.readDirSync(folder)].filter(({ name }) => name.endsWith(".js"))) {
    const source = await Deno.readTextFile(join(folder, name));
    await Deno.writeTextFile(join(folder, name), source.replace(pattern, replacement));
  }
}

/** The bundler makes every command load `node:module`, which is slow, for the few packages that `require`. */
function deferRequire(folder: string): Promise<void> {
  return rewrite(
    folder,
    /import\{createRequire as (\w+)\} from "node:module";/,
    'var $1=(url)=>(id)=>process.getBuiltinModule("node:module").createRequire(url)(id);',
  );
}

/**
 * `deno run` reads every file that a literal `import()` names before it starts, needed or not. A computed
 * name is read when it is needed, but takes the permission to read it.
 */
export function hideLazyImports(folder: string): Promise<void> {
  return rewrite(folder, /\bimport\(("\.\/[\w-]+\.js")\)/g, "import(String($1))");
}
