// The manual against the program: its examples run, and it leaves no command, flag or variable out.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import manifest from "../deno.json" with { type: "json" };
import { says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const ROOT = join(import.meta.dirname!, "..");
const read = (pattern) =>
  globSync(pattern, { cwd: ROOT }).map((path) => ({ path, text: Deno.readTextFileSync(join(ROOT, path)) }));
const PAGES = read(["*.md", "docs/*.md"]);
const MANUAL = PAGES.map(({ text }) => text).join("\n");

const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const blocks = (text, language) => all(text, new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"));

/** The arguments of each `ivralo` in a shell block, up to a comment, pipe or redirection. */
function examples(text) {
  const lines = blocks(text, "sh").join("").replaceAll("\\\n", " ");
  return all(lines, /(?:^|[|&] |=\S+ )ivralo\b((?: +(?:"[^"]*"|'[^']*'|[^\s#|>&]+))*)/gm)
    .map((words) => all(words, /("[^"]*"|'[^']*'|\S+)/g).map((word) => word.replace(/^["']|["']$/g, "")));
}

Deno.test("every example of the manual is a command line that the program takes", async () => {
  await using project = await tempProject();
  await using model = scriptedModel(() => says("The total is 12."));
  // With no key and these addresses, no example can reach anything but the scripted model.
  const env = { ...model.env, TMPDIR: project.base };
  await project.ivralo(["run", "the task"], { env });
  const lines = new Map(examples(MANUAL).map((args) => [args.join(" "), args]));
  assert.ok(lines.size > 30);
  for (const [line, args] of lines) {
    const { stderr } = await project.ivralo(args, { env });
    assert.doesNotMatch(stderr, /See `ivralo .*--help`|is a bug/, `ivralo ${line}`);
  }
});

Deno.test("every ivralo.json of the manual is read without complaint", async () => {
  const configs = blocks(MANUAL, "jsonc");
  assert.ok(configs.length > 0);
  for (const config of configs) {
    await using project = await tempProject({ "ivralo.json": config });
    const { stderr } = await project.ivralo(["trust"]);
    assert.doesNotMatch(stderr, /ivralo: .*ivralo\.json:/, config);
  }
});

Deno.test("the page on commands has every command and flag", async () => {
  await using project = await tempProject();
  const [{ text }] = read("docs/commands.md");
  const help = (await project.ivralo(["--help"])).stdout;
  const commands = all(help.split("Commands")[1].split("\n\n")[0], /^ {2}(\w+)/gm);
  assert.ok(commands.includes("trace"));
  for (const command of commands) {
    assert.ok(text.includes(`\`ivralo ${command}`), command);
    const flags = all((await project.ivralo([command, "--help"])).stdout, / (--[\w-]+)/g);
    assert.deepEqual(flags.filter((flag) => !text.includes(flag)), [], command);
  }
});

Deno.test("the manual and the program name the same variables", () => {
  const names = (pattern) => new Set(read(pattern).flatMap(({ text }) => all(text, /\b(IVRALO_[A-Z_]+)/g)));
  const documented = names(["*.md", "docs/*.md"]);
  // That one hands a command to PowerShell, and is no setting.
  assert.deepEqual([...names("src/**/*.ts").difference(documented)], ["IVRALO_COMMAND"]);
  assert.deepEqual([...documented.difference(names(["src/**/*.ts", "tests/support/*.ts"]))], []);
});

Deno.test("every task, link and heading that the manual names exists", () => {
  assert.deepEqual(
    all(MANUAL, /deno\S* task ([a-z][\w:]*)/g).filter((task) => !(task in manifest.tasks)),
    [],
  );
  const anchor = (heading) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
  for (const { path, text } of PAGES) {
    const prose = text.replace(/^```[^]*?^```|`[^`\n]*`/gm, "");
    for (const link of all(prose, /\]\((?!https?:)([^)]+)\)/g)) {
      const [file, heading] = link.split("#");
      const target = Deno.readTextFileSync(join(ROOT, file ? join(dirname(path), file) : path));
      if (heading) assert.ok(all(target, /^#+ (.*)/gm).map(anchor).includes(heading), `${path}: ${link}`);
    }
  }
});
