import assert from "node:assert/strict";
import { join } from "node:path";
import { execute } from "../../scripts/real/programs.ts";
import {
  assertNothingLost,
  assertWellFormed,
  inspectHistory,
  killRuns,
  noteCommands,
  type Project,
  RUN,
  startTogether,
} from "../support/crashes.ts";
import { says, scriptedModel } from "../support/model.ts";
import { tempProject } from "../support/project.ts";

Deno.test("200 runs that are killed at seeded moments lose nothing", async () => {
  const states = Map.groupBy(await killRuns(200), (state) => state);
  console.log([...states].map(([state, { length }]) => `${length} ${state}`).join(", "));
  for (const state of ["not begun", "in a model step", "in a tool step"]) assert.ok(states.has(state), state);
});

Deno.test("32 first runs that start together are all stored", () => startTogether(32));

/** Puts .ivralo on a disk of its own, so that commands can still note that they ran when it is full. */
async function smallDisk(project: Project) {
  const folder = join(project.root, ".ivralo");
  await Deno.mkdir(folder);
  await execute(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder]);
  const filler = join(folder, "filler");
  return {
    async leave(freeKiB: number) {
      await assert.rejects(Deno.writeFile(filler, new Uint8Array(2 ** 21)), /No space left/);
      await Deno.truncate(filler, Deno.statSync(filler).size - freeKiB * 1024);
    },
    free: () => Deno.remove(filler),
    makeReadOnly: () => execute(["mount", "-o", "remount,ro", folder]),
    [Symbol.asyncDispose]: () => execute(["umount", folder]),
  };
}

Deno.test("wherever the disk fills up, that is said, no command runs unrecorded, and the session goes on", async () => {
  let stoppedHalfWay = 0;
  for (const hasHistory of [false, true]) {
    for (const freeKiB of [0, 4, 16, 36, 60, 100, 140, 180, 220, 260]) {
      await using project = await tempProject();
      await using disk = await smallDisk(project);
      await using model = scriptedModel(noteCommands);
      const run = (task: string) => project.ivralo([...RUN, "-s", "work", task], { env: model.env });
      if (hasHistory) await run("before");
      await disk.leave(freeKiB);

      const { code, stderr } = await run("squeezed");
      if (code !== 0) {
        assert.match(stderr, /^ivralo: There is no room for the history .*Free some disk space\.$/m);
      }
      if (freeKiB === 0) assert.equal(code, 1);
      const runs = await inspectHistory(project);
      await assertNothingLost(project, runs, model.requests);
      if (runs.at(-1)?.status === "interrupted") stoppedHalfWay++;
      assert.equal((await project.json(["runs"])).length, runs.length);

      await disk.free();
      assert.equal((await run("after")).code, 0);
      model.requests.forEach(assertWellFormed);
      assert.equal(await project.read(".ivralo/.gitignore"), "*\n");
    }
  }
  assert.ok(stoppedHalfWay > 2);
});

Deno.test("history on a read-only disk can be read, and a run there does not start", async () => {
  await using project = await tempProject();
  await using disk = await smallDisk(project);
  await project.run([says("Stored.")]);
  await disk.makeReadOnly();
  assert.equal((await project.json(["trace"])).answer, "Stored.");
  const { code, stderr } = await project.run([]);
  assert.match(stderr, /Cannot use the history .*may write to that folder/);
  assert.equal(code, 1);
});

Deno.test("history that moves to a mount that others may share leaves WAL, and takes it up again at home", async () => {
  await using project = await tempProject();
  const isWal = () => Deno.readFileSync(join(project.root, ".ivralo/history.db"))[18] === 2;
  await project.run([says("one")]);
  assert.equal(isWal(), true);
  {
    // A FUSE mount, as sshfs makes one.
    await execute(["bindfs", project.root, project.root, "-o", "nonempty"]);
    await using _ = { [Symbol.asyncDispose]: () => execute(["umount", project.root]) };
    await using model = scriptedModel(noteCommands);
    const results = await Promise.all(
      ["a", "b", "c"].map((task) => project.ivralo([...RUN, task], { env: model.env })),
    );
    for (const { code, stderr } of results) assert.equal(code, 0, stderr);
    assert.equal(isWal(), false);
  }
  await project.run([says("two")]);
  assert.equal(isWal(), true);
  assert.equal((await project.json(["runs"])).length, 5);
});
