// Fails where an import points up a floor, or where folders or files import each other in a circle.
// Dynamic imports and those of types count too.
import { relative } from "node:path";
import { fileURLToPath } from "node:url";

const FLOORS = [
  ["base"],
  ["record", "settings"],
  ["models", "workspace", "shell", "mcp", "store", "checkpoints", "policy", "analysis"],
  ["tools", "views", "telemetry", "doctor"],
  ["agent"],
  ["replay", "importers"],
  ["session"],
  ["cli"],
];

interface Module {
  specifier: string;
  dependencies?: { code?: { specifier?: string }; type?: { specifier?: string } }[];
}

type Graph = Map<string, Set<string>>;

function findCircle(graph: Graph): string[] | undefined {
  const cleared = new Set<string>();
  function visit(node: string, path: string[]): string[] | undefined {
    if (path.includes(node)) return [...path.slice(path.indexOf(node)), node];
    if (cleared.has(node)) return undefined;
    for (const next of graph.get(node) ?? []) {
      const circle = visit(next, [...path, node]);
      if (circle) return circle;
    }
    cleared.add(node);
  }
  return [...graph.keys()].map((node) => visit(node, [])).find(Boolean);
}

/** A module's path under src/, if it is there. */
function sourcePath(specifier = ""): string | undefined {
  const path = specifier.startsWith("file:") &&
    relative("src", fileURLToPath(specifier)).replaceAll("\\", "/");
  return path && !path.startsWith("..") ? path : undefined;
}

const folderOf = (path: string): string => path.split("/")[0] ?? "";
const floorOf = (path: string): number => FLOORS.findIndex((floor) => floor.includes(folderOf(path)));

const info = await new Deno.Command(Deno.execPath(), {
  args: ["info", "--json", "main.ts"],
  stderr: "inherit",
}).output();
const { modules }: { modules: Module[] } = JSON.parse(new TextDecoder().decode(info.stdout));

const problems: string[] = [];
const files: Graph = new Map();
const folders: Graph = new Map();
for (const { specifier, dependencies = [] } of modules) {
  const from = sourcePath(specifier);
  if (!from) continue;
  if (floorOf(from) < 0) problems.push(`${from} is on no floor`);
  for (const { code, type } of dependencies) {
    const to = sourcePath((code ?? type)?.specifier);
    if (!to) continue;
    if (floorOf(to) > floorOf(from)) problems.push(`${from} imports ${to}, which is on a higher floor`);
    files.getOrInsert(from, new Set()).add(to);
    if (folderOf(to) !== folderOf(from)) folders.getOrInsert(folderOf(from), new Set()).add(folderOf(to));
  }
}
for (const circle of [findCircle(folders), findCircle(files)]) {
  if (circle) problems.push(`a circle of imports: ${circle.join(" -> ")}`);
}
for (const problem of problems) console.error(problem);
Deno.exit(problems.length > 0 ? 1 : 0);
