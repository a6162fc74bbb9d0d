import assert from "node:assert/strict";
import { makePrivateFolder } from "../src/workspace/paths.ts";
import { expectCalls, numbered, type Row } from "./support/calls.ts";
import { calls, says, scriptedModel, together } from "./support/model.ts";
import { finished, tempProject } from "./support/project.ts";
import { onHost, repository } from "./support/repository.ts";
import { delegates, scriptedTeam } from "./support/team.ts";
import { memberIn } from "./support/tools.ts";

const edit = (n: number) => ({ path: "a.txt", old_text: `old ${n};`, new_text: `new ${n};` });
const lines = (count: number, word: string) => numbered(count, (n) => `${word} ${n};`);

Deno.test("two processes make 60 edits each in one file, and none is lost", async () => {
  // A large file keeps each write going for long enough that they meet.
  const filler = "filler\n".repeat(30_000);
  await using project = await tempProject({ "a.txt": lines(120, "old") + filler });
  const rows = (from: number) =>
    Array.from({ length: 60 }, (_, i): Row => ["edit_file", edit(from + i), /^Edited/]);
  await Promise.all([expectCalls(project, rows(1)), expectCalls(project, rows(61))]);
  assert.equal((await project.read("a.txt")).replace(filler, ""), lines(120, "new"));
});

Deno.test("20 members read one file and edit a line each, and every edit applies", async () => {
  await using project = await tempProject({ "a.txt": lines(20, "old") });
  const tasks = Array.from({ length: 20 }, (_, i) => `line ${i + 1}`);
  const script = (
    i: number,
  ) => [calls("read_file", { path: "a.txt" }), calls("edit_file", edit(i + 1)), says("ok")];
  await using model = scriptedTeam({
    "the task": [together(...tasks.map((task) => delegates("coder", task))), says("done")],
    ...Object.fromEntries(tasks.map((task, i) => [task, script(i)])),
  });
  const run = await project.json(["run", "--yes", "the task"], { env: model.env });
  assert.deepEqual(run.failures, {});
  assert.equal(await project.read("a.txt"), lines(20, "new"));
});

Deno.test("an approved edit applies though other lines changed while the user thought", async () => {
  await using project = await tempProject({ "a.txt": lines(2, "old") });
  const approve = () => project.write("a.txt", "theirs\nold 2;\n").then(() => ({ answer: "once" }));
  await memberIn(project, { approve })("edit_file", edit(2));
  assert.equal(await project.read("a.txt"), "theirs\nnew 2;\n");
});

Deno.test("SIGKILL in mid-edit leaves the file whole, and nothing in git's status", async () => {
  const filler = "filler\n".repeat(3_000_000);
  await using project = await repository({ ".gitignore": "a.txt\n", "a.txt": lines(1, "old") + filler });
  using watcher = Deno.watchFs([project.root, makePrivateFolder(project.root)], { recursive: false });
  await using model = scriptedModel([calls("edit_file", edit(1)), says("done")]);
  const child = project.spawn(["run", "--yes", "the task"], { env: model.env });
  for await (const { paths } of watcher) {
    if (!paths.some((path) => /\.ivralo-\w+\.tmp$/.test(path))) continue;
    child.kill("SIGKILL");
    break;
  }
  await finished(child);
  assert.equal(await onHost(project, "git status --short"), "");
  assert.match((await project.read("a.txt")).replace(filler, ""), /^(old|new) 1;\n$/);
});
