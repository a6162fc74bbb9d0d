import assert from "node:assert/strict";
import { assertWellFormed, killRuns, RUN, startTogether } from "./support/crashes.ts";
import { calls, says, scriptedModel } from "./support/model.ts";
import { finished, tempProject, until } from "./support/project.ts";

Deno.test("a run that is killed in a command is interrupted, its command ends, and its session goes on", async () => {
  await using project = await tempProject();
  const command = "while echo beat >> pulse; do sleep 0.05; done";
  await using model = scriptedModel([calls("shell", { command })]);
  const child = project.spawn([...RUN, "wait"], { env: model.env });
  await until(() => project.exists("pulse"));
  assert.equal((await project.json(["runs"]))[0].status, "running");
  child.kill("SIGKILL");
  await finished(child);

  const { status, steps, failures } = await project.json(["trace"]);
  assert.deepEqual([status, failures], ["interrupted", { INTERRUPTED: 1 }]);
  assert.deepEqual([steps[2].args, steps[2].failure.code], [{ command }, "INTERRUPTED"]);
  const pulse = await project.read("pulse");

  const { code, requests, toolResults } = await project.run([says("Going on.")], ["-c"]);
  assert.equal(code, 0);
  assertWellFormed(requests[0]);
  assert.match(toolResults()[0], /^INTERRUPTED: /);
  assert.equal(await project.read("pulse"), pulse);
  assert.deepEqual([...Deno.readDirSync(`${project.root}/.ivralo`)].map(({ name }) => name).sort(), [
    ".gitignore",
    "checkpoints",
    "history.db",
  ]);
});

Deno.test("runs that are killed at any moment lose nothing", async () => void await killRuns(4));

Deno.test("eight first runs that start together are all stored", () => startTogether(8));
