import { dirname, join } from "node:path";

export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";

interface Package {
  folder: string;
  name?: string;
  version?: string;
  license?: string;
}

/**
 * The package that a file belongs to. A folder inside one may have a package.json without a version.
 * The search ends at `root`, the clone: a package.json above that is somebody else's.
 */
function packageOf(folder: string, root: string): Package | undefined {
  if (folder === root) return undefined;
  try {
    const manifest: Package = { ...JSON.parse(Deno.readTextFileSync(join(folder, "package.json"))), folder };
    if (manifest.name && manifest.version) return manifest;
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  return dirname(folder) === folder ? undefined : packageOf(dirname(folder), root);
}

function notice({ folder, name, version, license }: Package): string {
  const texts = [...Deno.readDirSync(folder)]
    .filter((entry) => entry.isFile && /^(licen[cs]e|notice|copying)/i.test(entry.name))
    .map((entry) => Deno.readTextFileSync(join(folder, entry.name)).trim());
  if (!license && texts.length === 0) throw new Error(`${name} ${version} states no licence`);
  return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}

/** The licence texts of the packages that these source files come from. */
export function notices(sources: string[], root: string): string {
  const packages = new Map<string, Package>();
  for (const folder of new Set(sources.map((source) => dirname(source)))) {
    const found = packageOf(folder, root);
    if (found) packages.set(`${found.name} ${found.version}`, found);
  }
  const heading =
    "ivralo includes the packages below. Its binaries also include Deno (MIT, the Deno authors).";
  const sorted = [...packages].sort(([a], [b]) => a < b ? -1 : 1).map(([, each]) => notice(each));
  return `${[heading, ...sorted].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
