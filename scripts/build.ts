// Makes dist/bundle and dist/ivralo, a launcher that runs the bundle on this Deno.
import { join } from "node:path";
import { PROFILES, RUNTIME_FLAGS } from "./profiles.ts";

const root = join(import.meta.dirname!, "..");
const bundle = join(root, "dist", "bundle");

await Deno.remove(bundle, { recursive: true }).catch(() => {});
const { code } = await new Deno.Command(Deno.execPath(), {
  args: ["bundle", "--quiet", "--minify", "--code-splitting", "--outdir", bundle, "main.ts"],
  cwd: root,
}).spawn().status;
if (code !== 0) Deno.exit(code);

// Deno reads every file that a literal `import()` names before it starts, needed or not.
for await (const { name } of Deno.readDir(bundle)) {
  const source = await Deno.readTextFile(join(bundle, name));
  await Deno.writeTextFile(
    join(bundle, name),
    source.replace(/\bimport\(("\.\/[\w-]+\.js")\)/g, "import(String($1))"),
  );
}

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
const command = [
  quoted(Deno.execPath()),
  "run",
  ...RUNTIME_FLAGS,
  ...PROFILES.standard,
  quoted(join(bundle, "main.js")),
];
const launcher = `#!/bin/sh\nDENO_NO_UPDATE_CHECK=1 exec ${command.join(" ")} "$@"\n`;
await Deno.writeTextFile(join(root, "dist", "ivralo"), launcher, { mode: 0o755 });
