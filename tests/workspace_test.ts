import assert from "node:assert/strict";
import { join } from "node:path";
import { calls, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

Deno.test("the workspace is a repository's top, a folder in it with .ivralo, or else the current folder", async (t) => {
  const REPOSITORY = { ".git/HEAD": "" };
  const cases = [
    ["the repository around a folder", { ...REPOSITORY, "src/deep/a": "" }, "src/deep", ".", ".git/ivralo"],
    [
      "a linked worktree, whose .git is a file",
      { ".git/worktrees/sub/HEAD": "", "sub/.git": "gitdir: ../.git/worktrees/sub", "sub/src/a": "" },
      "sub/src",
      "sub",
      ".git/ivralo",
    ],
    [
      "a folder with its own .ivralo",
      { ...REPOSITORY, "sub/.ivralo/.gitignore": "*", "sub/src/a": "" },
      "sub/src",
      "sub",
      ".git/ivralo",
    ],
    ["not a home that is a repository", { "../home/.git/HEAD": "", "../home/notes/a": "" }, "../home/notes"],
    ["not a parent whose .git is empty", { "src/a": "" }, "src"],
    ["not a parent in which ivralo has run", { ".ivralo/.gitignore": "*", "src/a": "" }, "src"],
    ["the current folder, where there is neither", { "../loose/a": "" }, "../loose"],
  ] as const;
  for (const [name, files, start, workspace = start, kept = `${start}/.ivralo`] of cases) {
    await t.step(name, async () => {
      await using project = await tempProject({ ...files, [`${workspace}/here.txt`]: "found" });
      const { toolResults } = await project.run([calls("read_file", { path: "here.txt" }), says("ok")], [], {
        cwd: join(project.root, start),
      });
      assert.match(toolResults()[0], /found/);
      assert.ok(await project.exists(`${kept}/history.db`));
    });
  }
});

Deno.test("-C starts elsewhere, before or after the command, and through a link", async () => {
  await using project = await tempProject({ ".git/HEAD": "", "src/a": "" });
  await Deno.symlink(join(project.root, "src"), join(project.home, "link"), { type: "dir" });
  const cwd = project.home;
  await project.run([says("ok")], ["-C", "link"], { cwd });
  assert.equal((await project.json(["-C", "../workspace/src", "runs"], { cwd })).length, 1);
  assert.equal((await project.json(["runs"])).length, 1);

  for (const directory of ["missing", "src/a"]) {
    const { code, stderr } = await project.ivralo(["runs", "-C", directory]);
    assert.deepEqual([code, stderr], [2, `ivralo: -C ${directory}: there is no such folder.\n`]);
  }
});

Deno.test(".ivralo is made by a run alone, for its owner, and ignores itself in git", async () => {
  await using project = await tempProject();
  for (const command of ["runs", "sessions", "trace", "why", "export", "trust"]) {
    await project.ivralo([command]);
  }
  assert.equal(await project.exists(".ivralo"), false);
  assert.deepEqual([...Deno.readDirSync(project.home)], []);

  await project.run([says("ok")]);
  assert.equal(await project.read(".ivralo/.gitignore"), "*\n");
  if (Deno.build.os !== "windows") {
    assert.equal(Deno.statSync(join(project.root, ".ivralo")).mode! & 0o777, 0o700);
  }
});

Deno.test({
  name: "an .ivralo that came with the clone is closed to other users and to git",
  ignore: Deno.build.os === "windows",
  async fn() {
    await using project = await tempProject({ ".ivralo/.gitignore": "!history.db\n" });
    Deno.chmodSync(join(project.root, ".ivralo"), 0o755);
    await project.run([says("ok")]);
    assert.equal(Deno.statSync(join(project.root, ".ivralo")).mode! & 0o777, 0o700);
    assert.equal(await project.read(".ivralo/.gitignore"), "*\n");
  },
});

Deno.test("an .ivralo that is a link is refused, and nothing is written through it", async () => {
  await using project = await tempProject();
  await Deno.symlink(project.home, join(project.root, ".ivralo"), { type: "dir" });
  const { code, stderr } = await project.run([]);
  assert.equal(code, 1);
  assert.match(stderr, /\.ivralo is a link or a file/);
  assert.deepEqual([...Deno.readDirSync(project.home)], []);
});
