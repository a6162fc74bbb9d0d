import { expectCalls, type Row, SAVED_AS } from "./support/calls.ts";
import { tempProject } from "./support/project.ts";

const list = (args: object, ...files: string[]): Row => ["list_files", args, files.join("\n")];
const emptyFiles = (names: string[]) => Object.fromEntries(names.map((name) => [name, ""]));

Deno.test("files are listed by folder and name, and a path or a glob narrows the list", async () => {
  const all = [".hidden", "b.ts", "my notes é.md", "src/a.ts", "src/z.js", "src/deep/c.ts"];
  await using project = await tempProject(emptyFiles([...all, ".env", "id_rsa", ".git/HEAD"]));
  await expectCalls(project, [
    list({}, ...all),
    list({ path: "" }, ...all),
    list({ path: "src/" }, "src/a.ts", "src/z.js", "src/deep/c.ts"),
    list({ path: "b.ts" }, "b.ts"),
    list({ glob: "*.ts" }, "b.ts", "src/a.ts", "src/deep/c.ts"),
    list({ glob: "**/*.{js,md}" }, "my notes é.md", "src/z.js"),
    list({ glob: "./src/*.ts" }, "src/a.ts"),
    list({ glob: `${project.root}/src/*.ts` }, "src/a.ts"),
    list({ glob: "src/deep/" }, "src/deep/c.ts"),
    list({ glob: "*e\u0301*" }, "my notes é.md"),
    list({ path: "src", glob: "deep/*" }, "src/deep/c.ts"),
    list({ path: "src", glob: "!*.ts" }, "src/z.js"),
    list({ glob: "*.go" }, "[No files.]"),
    ["list_files", { path: "lib" }, /^NOT_FOUND: There is no lib\./],
    ["list_files", { path: ".." }, /^REFUSED_BY_POLICY: rule outside-workspace.*relative path/],
  ]);
});

Deno.test("what git would ignore is left out, unless its folder is asked for", async () => {
  await using project = await tempProject({
    ...emptyFiles([
      "a.log",
      "keep.log",
      "private",
      "dist/out.js",
      "top",
      "sub/top",
      "sub/b.log",
      "sub/c.tmp",
    ]),
    ...emptyFiles(["sub/dist/in.js", "other/dist"]),
    ".gitignore": "# comment\n*.log\n!keep.log\ndist/\n/top\n",
    "sub/.gitignore": "!b.log\n*.tmp\n!dist/\n",
    ".git/info/exclude": "private\n.gitignore\n",
  });
  await expectCalls(project, [
    list({}, "keep.log", "other/dist", "sub/b.log", "sub/top", "sub/dist/in.js"),
    list({ path: "sub" }, "sub/b.log", "sub/top", "sub/dist/in.js"),
    list({ path: "dist" }, "dist/out.js"),
  ]);
});

Deno.test(".gitignore holds however it was saved", async () => {
  await using project = await tempProject();
  for (const [name, save] of Object.entries(SAVED_AS)) {
    await project.write(`${name}/.gitignore`, save(".gitignore\n\né.log\n"));
    await project.write(`${name}/é.log`, "");
  }
  await expectCalls(project, [list({}, "[No files.]")]);
});

Deno.test("a tree too large to list is shown by its folders", async () => {
  const many = Array.from({ length: 600 }, (_, i) => `lib/${i % 2 ? "odd" : "even"}/${i}.js`);
  await using project = await tempProject(emptyFiles([...many, "README.md", "src/main.ts"]));
  const remark = "[Not all of the 602 files are shown. Narrow the path or the glob.]";
  await expectCalls(project, [
    list({}, "README.md", "[lib/even/ has 300 files]", "[lib/odd/ has 300 files]", "src/main.ts", remark),
  ]);
});

Deno.test("a glob that backtracks for ever is stopped", async () => {
  await using project = await tempProject({ ["a".repeat(200)]: "" });
  await expectCalls(project, [["list_files", { glob: `${"*a".repeat(20)}*b` }, /^TIMEOUT: /]]);
});
