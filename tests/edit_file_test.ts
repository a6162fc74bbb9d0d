import assert from "node:assert/strict";
import { MASK } from "../src/base/secrets.ts";
import { expectCalls, latin1, type Project, type Row, SAVED_AS, savedEveryWay } from "./support/calls.ts";
import { tempProject } from "./support/project.ts";
import { memberIn } from "./support/tools.ts";

const edit = (path: string, old_text: string, new_text: string, told: string | RegExp, all?: true): Row => [
  "edit_file",
  { path, old_text, new_text, all },
  told,
];
const write = (path: string, content: string, told: string | RegExp): Row => [
  "write_file",
  { path, content },
  told,
];
const read = (path: string): Row => ["read_file", { path }, /^1\t/];
const bytesOf = (project: Project, name: string) => Deno.readFileSync(`${project.root}/${name}`);

Deno.test("an edit in LF text matches however the file was saved, and takes its style", async () => {
  const files = savedEveryWay("one İ\ntwo 😀\nthree\n");
  await using project = await tempProject(files);
  await expectCalls(
    project,
    Object.keys(files).map((name) => edit(name, "one İ\ntwo", "1 ı\nnew\ntwo", `Edited ${name} at line 1.`)),
  );
  for (const [name, bytes] of Object.entries(savedEveryWay("1 ı\nnew\ntwo 😀\nthree\n"))) {
    assert.deepEqual(bytesOf(project, name), bytes, name);
  }
});

Deno.test("mixed line ends, foreign bytes and decomposed accents outside an edit stay", async () => {
  await using project = await tempProject({
    "mixed.txt": "a\r\nb\nc\r\nd\r\n",
    "latin.txt": latin1("café = 1\nthé = 2\n"),
    "mac notes é.txt": "re\u0301sume\u0301 one\nnai\u0308ve\n",
  });
  await expectCalls(project, [
    edit("mixed.txt", "b\r\nc", "b\r\nC\nmore", /^Edited/),
    edit("latin.txt", "th\ufffd = 2", "th\ufffd = 3", /^Edited/),
    edit("latin.txt", "= 1", "= é", /^INVALID_ARGUMENT: latin\.txt is not UTF-8/),
    read("latin.txt"),
    write("latin.txt", "caf\ufffd = 5\nth\ufffd = 6\n", /^INVALID_ARGUMENT: latin\.txt is not UTF-8/),
    edit("mac notes é.txt", "résumé one", "two", /^Edited/),
  ]);
  assert.equal(await project.read("mixed.txt"), "a\r\nb\nC\r\nmore\r\nd\r\n");
  assert.deepEqual(bytesOf(project, "latin.txt"), latin1("café = 1\nthé = 3\n"));
  assert.equal(await project.read("mac notes é.txt"), "two\nnai\u0308ve\n");
});

Deno.test("an edit that misses says what to do, and changes nothing", async () => {
  const text = "function add(a, b) {\n\treturn a + b;\n}\nconst x = 1;\nconst y = 1;\n";
  await using project = await tempProject({
    "a.js": text,
    "logo.png": "PNG\0",
    "zeros": "0,".repeat(100_001),
  });
  await expectCalls(project, [
    edit("a.js", "= 1", "= 2", /^PATCH_CONFLICT: .*more than once: at lines 4, 5\./),
    edit("a.js", "{\n  return a + b;", "{}", /^PATCH_CONFLICT: .*Copy it exactly:\n/),
    edit("a.js", "return a - b;", "", /^PATCH_CONFLICT: .*nearest text is at line 2.*\n\treturn a \+ b;$/),
    edit("a.js", "4\tconst x = 1;", "", /^PATCH_CONFLICT: .*Leave the line numbers out/),
    edit("a.js", "}\\nconst x", "", /^PATCH_CONFLICT: .*real line breaks/),
    edit("a.js", "unheard of", "", /^PATCH_CONFLICT: .*Read the file/),
    edit("a.js", "add", "add", /^INVALID_ARGUMENT: .*nothing would change/),
    edit("a.js", "", "text", /^INVALID_ARGUMENT: .*write_file/),
    edit("b.js", "a", "b", /^NOT_FOUND: /),
    edit("logo.png", "PNG", "GIF", /^INVALID_ARGUMENT: .*binary/),
    edit("zeros", "0", "1", /^RESOURCE_EXHAUSTED: /, true),
    async () => assert.equal(await project.read("a.js"), text),
    edit("a.js", "= 1", "= $&", "Edited a.js in 2 places.", true),
  ]);
  assert.match(await project.read("a.js"), /x = \$&;\nconst y = \$&;\n$/);
  const { steps } = await project.json(["trace"]);
  assert.match(steps.findLast(({ diff }) => diff).diff, /@@ -1,5 \+1,5 @@[^]*\n-const x = 1;\n/);
});

Deno.test("write_file makes folders, and keeps the style of a file that it replaces", async () => {
  await using project = await tempProject({ "windows.txt": SAVED_AS["utf-16le"]("a\nb\n"), "empty": "" });
  await expectCalls(project, [
    write("new folder/ğ/run.bat", "a\r\nb", "Created new folder/ğ/run.bat."),
    write("empty", "now full", "Wrote empty."),
    write("nothing", "", "Created nothing."),
    read("windows.txt"),
    write("windows.txt", "a\nç\nb\n", "Wrote windows.txt."),
    write("windows.txt", "a\nç\nb\n", /^windows\.txt has this text already/),
    write("new folder", "", /^INVALID_ARGUMENT: new folder is a folder/),
    write("empty/below", "", /^INVALID_ARGUMENT: Cannot write empty\/below: .*is a file/),
    write("folder/", "", /^INVALID_ARGUMENT: .*slash/),
  ]);
  assert.equal(await project.read("new folder/ğ/run.bat"), "a\r\nb");
  assert.deepEqual(bytesOf(project, "windows.txt"), SAVED_AS["utf-16le"]("a\nç\nb\n"));
  const names = [...Deno.readDirSync(project.root)].map(({ name }) => name).sort();
  assert.deepEqual(names, [".git", ".ivralo", "empty", "new folder", "nothing", "windows.txt"]);
});

Deno.test("a file is not overwritten unread, nor once someone else has changed it", async () => {
  await using project = await tempProject({ "a.txt": "one\n" });
  await expectCalls(project, [
    write("a.txt", "mine\n", /^CONFLICT: a\.txt exists, and you have not read it/),
    read("a.txt"),
    () => project.write("a.txt", "one\ntheirs\n"),
    write("a.txt", "mine\n", /^CONFLICT: a\.txt has changed since you read it/),
    edit("a.txt", "one", "two", /^Edited.*\n\[Other parts of it have changed/),
    write("a.txt", "mine\n", /^CONFLICT: /),
    edit("a.txt", "two", "three", /^Edited/),
  ]);
  assert.equal(await project.read("a.txt"), "three\ntheirs\n");
});

Deno.test("a file counts as read once every line of it has been shown", async () => {
  await using project = await tempProject({ "a.txt": "line\n".repeat(5000), "b.txt": "one\ntwo\n" });
  const page = (
    from_line: number,
    lines?: number,
  ): Row => ["read_file", { path: "a.txt", from_line, lines }, /line/];
  await expectCalls(project, [
    page(1, 5),
    write("a.txt", "mine\n", /^CONFLICT: .*from_line 6,/),
    page(4000),
    page(6),
    write("a.txt", "mine\n", /^CONFLICT: .*from_line 2006,/),
    page(2006),
    write("a.txt", "mine\n", /^Wrote/),
    edit("a.txt", "mine", "ours", /^Edited/),
    write("a.txt", "again\n", /^Wrote/),
    edit("b.txt", "one", "1", /^Edited/),
    write("b.txt", "mine\n", /^CONFLICT: /),
  ]);
});

Deno.test("what the user approved is applied or nothing is, whatever happens while they think", async () => {
  await using project = await tempProject({ "a.txt": "one\n", "sub/keep": "" });
  const meanwhile = (change: () => Promise<unknown>) =>
    memberIn(project, { approve: () => change().then(() => ({ answer: "once" })) });
  const edited = await meanwhile(() => project.write("a.txt", "One\n"))(
    "edit_file",
    { path: "a.txt", old_text: "ne", new_text: "nce" },
  );
  const redirected = await meanwhile(async () => {
    await Deno.remove(`${project.root}/sub`, { recursive: true });
    await Deno.symlink(project.home, `${project.root}/sub`);
  })("write_file", { path: "sub/new", content: "" });
  assert.deepEqual([edited.failure?.code, redirected.failure?.code], ["CONFLICT", "CONFLICT"]);
  assert.equal(await project.read("a.txt"), "One\n");
  assert.equal(await project.exists("../home/new"), false);
});

Deno.test("a masked value is never written over the real one, but the text around it can be edited", async () => {
  const key = "Zx81-kq0P-7fLm-33aa-Qr5t";
  await using project = await tempProject({ "app.ini": `key = ${key}\nport = 1\n` });
  const refused = /^REFUSED_BY_POLICY: rule masked-value/;
  const rows: Row[] = [
    ["read_file", { path: "app.ini" }, `1\tkey = ${MASK}\n2\tport = 1`],
    write("app.ini", `key = ${MASK}\nport = 2\n`, refused),
    write("copy.ini", `key = ${MASK}\n`, refused),
    edit("app.ini", "port = 1", `copy = ${MASK}`, refused),
    edit("app.ini", `${MASK}\nport = 1`, `${MASK}\nport = 2`, /^PATCH_CONFLICT: .*hidden from you/),
    edit("app.ini", "port = 1", "port = 2", /^Edited/),
  ];
  await expectCalls(project, rows, ["--yes"], { env: { SERVICE_TOKEN: key } });
  assert.equal(await project.read("app.ini"), `key = ${key}\nport = 2\n`);
  assert.ok(!JSON.stringify(await project.json(["trace"])).includes(key));
});

Deno.test("an edit keeps a file's mode and its links, and leaves a read-only file alone", async () => {
  await using project = await tempProject({ "run.sh": "old\n", "locked": "old\n", "../home/store": "old\n" });
  const at = (name: string) => `${project.root}/${name}`;
  await Deno.chmod(at("run.sh"), 0o750);
  await Deno.chmod(at("locked"), 0o444);
  await Deno.symlink("run.sh", at("link"));
  await Deno.link(at("../home/store"), at("shared"));
  await expectCalls(project, [
    edit("link", "old", "new", "Edited run.sh at line 1."),
    edit("locked", "old", "new", /^PERMISSION_DENIED: Cannot write locked: .*Nothing changed/),
    edit("shared", "old", "new", /other hard links keep the old content/),
  ]);
  assert.equal(Deno.statSync(at("run.sh")).mode! & 0o777, 0o750);
  assert.ok(Deno.lstatSync(at("link")).isSymlink);
  const texts = await Promise.all(["run.sh", "locked", "shared", "../home/store"].map(project.read));
  assert.deepEqual(texts, ["new\n", "old\n", "new\n", "old\n"]);
});

Deno.test("a change that is not allowed is refused", async () => {
  await using project = await tempProject({ "a.txt": "one\n" });
  const protectedFiles = [".git/hooks/pre-commit", ".env", "ivralo.json", ".ivralo/x", "../home/x"];
  await expectCalls(project, protectedFiles.map((path) => write(path, "x", /^REFUSED_BY_POLICY: /)));
  await expectCalls(project, [edit("a.txt", "one", "two", /^REFUSED_BY_POLICY: .*--yes/)], []);
  await expectCalls(project, [write("b.txt", "", /^REFUSED_BY_POLICY: rule read-only/)], [
    "-y",
    "--read-only",
  ]);
  for (const path of [...protectedFiles, "b.txt"]) assert.equal(await project.exists(path), false, path);
  assert.equal(await project.read("a.txt"), "one\n");
});

Deno.test("the user's settings folder is out of reach even where a link leads it into the workspace", async () => {
  await using project = await tempProject({ "config/ivralo/trust/answers.json": "{}" });
  await Deno.symlink(`${project.root}/config`, `${project.home}/.config`, { type: "dir" });
  await expectCalls(project, [write("config/ivralo/trust/more.json", "{}", /rule secret-file/)]);
});
