import assert from "node:assert/strict";
import { join } from "node:path";
import { calls, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

Deno.test("the workspace is the nearest folder with .git or .ivralo, short of the home folder", async (t) => {
  const cases = [
    ["the repository around a folder", { "src/deep/a": "" }, "src/deep", "."],
    [
      "a linked worktree, whose .git is a file",
      { "sub/.git": "gitdir: x", "sub/src/a": "" },
      "sub/src",
      "sub",
    ],
    [
      "a folder with a history of its own",
      { "sub/.ivralo/.gitignore": "*", "sub/src/a": "" },
      "sub/src",
      "sub",
    ],
    ["not a home that is a repository", { "../home/.git/HEAD": "", "../home/notes/a": "" }, "../home/notes"],
    ["the current folder, where there is neither", { "../loose/a": "" }, "../loose"],
  ] as const;
  for (const [name, files, start, workspace = start] of cases) {
    await t.step(name, async () => {
      await using project = await tempProject({ ...files, [`${workspace}/here.txt`]: "found" });
      const { toolResults } = await project.run([calls("read_file", { path: "here.txt" }), says("ok")], [], {
        cwd: join(project.root, start),
      });
      assert.match(toolResults()[0], /found/);
      assert.ok(await project.exists(`${workspace}/.ivralo/history.db`));
    });
  }
});

Deno.test("-C starts elsewhere, before or after the command, and through a link", async () => {
  await using project = await tempProject({ "src/a": "" });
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
