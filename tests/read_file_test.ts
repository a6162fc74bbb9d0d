import assert from "node:assert/strict";
import { expectCalls, latin1, numbered, type Row, savedEveryWay, writeSparse } from "./support/calls.ts";
import { tempProject } from "./support/project.ts";

const read = (path: string, told: string | RegExp, more = {}): Row => ["read_file", { path, ...more }, told];

Deno.test("a file reads the same however it was saved", async () => {
  const files = { ...savedEveryWay("çğış İ 😀\n\n\tend\n"), "mixed.txt": "çğış İ 😀\r\n\n\tend\r\n" };
  await using project = await tempProject(files);
  await expectCalls(project, Object.keys(files).map((name) => read(name, "1\tçğış İ 😀\n2\t\n3\t\tend")));
});

Deno.test("a file in an undeclared encoding, or with bare CRs, is never misread in silence", async () => {
  await using project = await tempProject({
    "latin.txt": latin1("café\n"),
    "bare-utf-16.txt": Buffer.from("text\n", "utf16le"),
    "honest.txt": "\ufffd\n",
    "old-mac.txt": "a\rb\r",
  });
  await expectCalls(project, [
    read("latin.txt", /^1\tcaf\ufffd\n\[The file is not UTF-8/),
    read("bare-utf-16.txt", /^INVALID_ARGUMENT: .*UTF-16 without a byte order mark/),
    read("honest.txt", "1\t\ufffd"),
    read("old-mac.txt", /^1\ta\rb\n\[Its lines end with CR alone/),
  ]);
});

Deno.test("a name may have spaces, and accents composed either way", async () => {
  await using project = await tempProject({ "Mes Données/re\u0301sume\u0301 (1).txt": "found\n" });
  await expectCalls(project, [
    read("Mes Données/résumé (1).txt", "1\tfound"),
    read("./Mes Données/résumé (1).txt".normalize("NFD"), "1\tfound"),
    read(`${project.root}/Mes Données/../Mes Données/résumé (1).txt`, "1\tfound"),
  ]);
});

Deno.test("a long file comes in pages, each of which says where the next begins", async () => {
  await using project = await tempProject({
    "long.txt": numbered(2500, (n) => `line ${n}`),
    "wide.txt": numbered(100, () => "word ".repeat(200)),
    "minified.js": `${"a=1; ".repeat(400_000)}\nlast\n`,
    "empty.txt": "",
  });
  const [, wide, minified] = await expectCalls(project, [
    read("long.txt", /\n2000\tline 2000\n\[The file has 2500 lines\. Go on with from_line 2001\.\]$/),
    read("wide.txt", /\n49\t(word )+\n\[.*from_line 50\.\]$/),
    read(
      "minified.js",
      /^1\ta=1; .*\n\[Line 1 is cut short: it has 2000000 characters.*\n.*from_line 2\.\]$/,
    ),
    read("minified.js", "2\tlast", { from_line: 2 }),
    read("long.txt", "2499\tline 2499\n2500\tline 2500", { from_line: 2499 }),
    read("long.txt", /^1\tline 1\n\[/, { from_line: 0, lines: 1 }),
    read("long.txt", "INVALID_ARGUMENT: long.txt ends at line 2500.", { from_line: 2501 }),
    read("empty.txt", "[The file is empty.]"),
  ]);
  assert.ok(wide.length <= 50_000 && minified.length <= 50_000);
});

Deno.test("a small window gets a shorter page, not one with a hole in it", async () => {
  await using project = await tempProject({ "long.txt": numbered(2000, (n) => `line ${n}`) });
  const told = /^(\d+\tline \d+\n)+\[The file has 2000 lines\. Go on with from_line \d{3}\.\]$/;
  await expectCalls(project, [read("long.txt", told)], [], { env: { IVRALO_CONTEXT: "8000" } });
});

Deno.test("what cannot be read fails with a code and the next step", async () => {
  await using project = await tempProject({ "src/Main.ts": "", "logo.png": "\x89PNG\0\0", ".env": "A=1\n" });
  await writeSparse(project, "huge.log", 300 * 2 ** 20);
  await Deno.symlink("circle", `${project.root}/circle`);
  await new Deno.Command("mkfifo", { args: ["pipe"], cwd: project.root }).output();
  await expectCalls(project, [
    read("absent.txt", "NOT_FOUND: There is no absent.txt. Use list_files to see what there is."),
    read("src/main.js", "NOT_FOUND: There is no src/main.js. Did you mean Main.ts?"),
    read("logo.png/inside", /^NOT_FOUND: /),
    read("src", "INVALID_ARGUMENT: src is a folder. Use list_files."),
    read("logo.png", /^INVALID_ARGUMENT: logo\.png is binary/),
    read("pipe", /^INVALID_ARGUMENT: pipe is a pipe/),
    read("circle", /^INVALID_ARGUMENT: .*circle of links/),
    read("x".repeat(300), /^INVALID_ARGUMENT: /),
    read("a\0b", /^INVALID_ARGUMENT: That is not a path/),
    read("~/notes", /^INVALID_ARGUMENT: ~ is not expanded/),
    read("huge.log", /^RESOURCE_EXHAUSTED: huge\.log is over 256 MiB/),
    read(".env", /^REFUSED_BY_POLICY: rule secret-file/),
    read(".ivralo/history.db", /^REFUSED_BY_POLICY: rule protected-file/),
    read("../home", /^REFUSED_BY_POLICY: rule outside-workspace/),
  ]);
});
