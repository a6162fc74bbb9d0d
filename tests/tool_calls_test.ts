// What holds for all of the file tools.
import assert from "node:assert/strict";
import { expectCalls } from "./support/calls.ts";
import { says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

Deno.test("no tool follows a link out of the workspace or to a secret", async () => {
  await using project = await tempProject({
    "../home/notes.txt": "outsideword\n",
    ".env": "WORD=outsideword\n",
    "real/inside.txt": "insideword\n",
  });
  const links = {
    out: project.home,
    file: "../home/notes.txt",
    dangling: "../home/new.txt",
    settings: ".env",
    alias: "real/inside.txt",
    "real/loop": "..",
  };
  for (const [name, target] of Object.entries(links)) await Deno.symlink(target, `${project.root}/${name}`);
  const refused = /^REFUSED_BY_POLICY: rule (outside-workspace|secret-file)/;
  await expectCalls(project, [
    ["read_file", { path: "out/notes.txt" }, refused],
    ["read_file", { path: "out/../home/notes.txt" }, refused],
    ["read_file", { path: "é/../out/notes.txt" }, refused],
    ["read_file", { path: "file" }, refused],
    ["read_file", { path: "settings" }, refused],
    ["write_file", { path: "out/new.txt", content: "" }, refused],
    ["write_file", { path: "dangling", content: "" }, refused],
    ["edit_file", { path: "file", old_text: "outside", new_text: "" }, refused],
    ["list_files", { path: "out" }, refused],
    ["grep", { pattern: "word", path: "out" }, refused],
    ["list_files", {}, "alias\nreal/inside.txt"],
    ["list_files", { glob: "../home/*" }, "[No files.]"],
    ["grep", { pattern: "word" }, "alias:1:insideword\nreal/inside.txt:1:insideword"],
    ["search", { query: "outsideword" }, /^\[No passage/],
    ["search", { query: "insideword" }, /inside\.txt:1:insideword/],
  ]);
  assert.deepEqual([...Deno.readDirSync(project.home)].map(({ name }) => name), ["notes.txt"]);
  assert.equal(await project.read("../home/notes.txt"), "outsideword\n");
});

Deno.test("malformed arguments are named, and harmless slips are forgiven", async () => {
  await using project = await tempProject({ "a.txt": "one\ntwo\n" });
  await expectCalls(project, [
    ["read_file", '{"path": "a.txt"', /^PARSE_ERROR: The arguments are not valid JSON/],
    [
      "read_file",
      {},
      /^INVALID_ARGUMENT: path: it is missing.*The arguments of read_file are path, from_line, lines\.$/,
    ],
    ["read_file", { file: "a.txt" }, /^INVALID_ARGUMENT: .*"file"/],
    ["read_file", ["a.txt"], /^INVALID_ARGUMENT: /],
    ["read_file", "null", /^INVALID_ARGUMENT: /],
    ["read_file", { path: "a.txt", lines: -1 }, /^INVALID_ARGUMENT: lines: /],
    ["read_file", { path: "a.txt", from_line: 1.5 }, /^INVALID_ARGUMENT: from_line: /],
    ["write_file", { path: "a.json", content: { a: 1 } }, /^INVALID_ARGUMENT: content: /],
    ["edit_file", { path: "a.txt", old_text: "one", new_text: null }, /^INVALID_ARGUMENT: new_text: /],
    ["grep", { pattern: "" }, /^INVALID_ARGUMENT: pattern: /],
    ["grep", { pattern: "a".repeat(2001) }, /^INVALID_ARGUMENT: pattern: /],
    ["list_files", { glob: ["*"] }, /^INVALID_ARGUMENT: glob: /],
    ["search", { query: "?!" }, /^INVALID_ARGUMENT: query has no words/],
    ["read_url", { url: 80 }, /^INVALID_ARGUMENT: url: /],
    ["open_file", {}, /^INVALID_ARGUMENT: You have no tool "open_file"\. Use one of: .*read_file/],
    ["read_file", { path: "a.txt", from_line: "2", lines: null }, "2\ttwo"],
    ["list_files", "", "a.txt"],
    ["edit_file", { path: "a.txt", old_text: "o", new_text: "0", all: "true" }, "Edited a.txt in 2 places."],
  ]);
});

Deno.test("the first request of a plain run is under 6 KB", async () => {
  await using project = await tempProject();
  const { requests: [{ raw, body }] } = await project.run([says("ok")]);
  assert.equal(body.tools.length, 9);
  assert.ok(raw.length < 6000, `${raw.length} bytes`);
});

Deno.test("a plain run loads nothing that only a tool's call needs", async () => {
  const info = await new Deno.Command(Deno.execPath(), {
    args: ["info", "--json", "src/cli/actions/run.ts"],
    cwd: `${import.meta.dirname}/..`,
  }).output();
  const { roots, modules } = JSON.parse(new TextDecoder().decode(info.stdout));
  const loaded = new Set<string>(roots);
  for (const module of loaded) {
    const { dependencies = [] } = modules.find(({ specifier }) => specifier === module) ?? {};
    for (const { code, isDynamic } of dependencies) if (code && !isDynamic) loaded.add(code.specifier);
  }
  const named = (pattern: RegExp) => [...loaded].filter((module) => pattern.test(module));
  assert.equal(named(/tools\/search-tools\.ts$/).length, 1);
  assert.deepEqual(
    named(/workspace\/index\/|^npm:.*(html-to-text|diff|ignore|picomatch|regexpp)@|^node:vm/),
    [],
  );
});
