// What must hold for background commands, in the sandbox and outside it.
import assert from "node:assert/strict";
import { lifeSign, outcomes, sh, toolSteps } from "./commands.ts";
import { scriptedModel } from "./model.ts";
import { finished, tempProject, until } from "./project.ts";

const waitFor = (file: string) => `until [ -e ${file} ]; do sleep 0.05; done`;
const inBackground = (command: string) => sh(command, { background: true });

export function jobTests(flags: string[]) {
  Deno.test("a job's output is read once, in whole lines, and its end is awaited", async () => {
    await using project = await tempProject({
      "job.sh": `${waitFor("one")}; printf 'first\\nsec'; touch said; ${waitFor("two")}; echo ond; exit 3`,
    });
    const read = sh("wait %1", { timeout_s: 0.5 });
    const steps = await toolSteps(project, flags, [
      inBackground("sh job.sh"),
      sh(`touch one; ${waitFor("said")}`),
      read,
      sh("jobs %1"),
      sh("jobs"),
      sh("touch two"),
      sh("wait %1"),
      sh("jobs"),
      sh("kill %7"),
    ]);
    assert.match(steps[0].output, /^\[Job %1 is running\..*`jobs %1`.*`wait %1`.*`kill %1`/);
    assert.deepEqual(
      outcomes(steps.slice(1)).map((told) => told.replace(/has been running for \d+s/, "is running")),
      [
        "",
        "first\n[Job %1 is running.]",
        "[Job %1 is running.]",
        "%1 sh job.sh\n",
        "",
        "COMMAND_FAILED",
        "",
        "NOT_FOUND",
      ],
    );
    assert.deepEqual([steps[6].output, steps[6].exit_code], ["second\n[Job %1 has ended.]", 3]);
  });

  Deno.test("stopping a job ends all that it started, and no other", async () => {
    await using project = await tempProject();
    await using sign = await lifeSign(project);
    const steps = await toolSteps(project, flags, [
      inBackground("exec 7>alive; (trap '' TERM; sleep 100) & echo up >&7; sleep 100 &"),
      inBackground("sleep 100"),
      async () => (await sign.started(), sh("kill %1")),
      async () => (await sign.ended(), sh("jobs")),
      sh("sleep 0; kill %2; true"),
    ]);
    assert.match(steps.pop().output, /as the whole command/);
    assert.deepEqual(outcomes(steps.slice(2)), ["[Job %1 is stopped.]", "%2 sleep 100\n"]);
  });

  Deno.test("a timeout ends its own command, and neither a job nor what an earlier command left", async () => {
    await using project = await tempProject({
      "answer.sh": `${waitFor("ask")}; touch "$1"`,
      "stubborn.sh": "exec 7>alive; echo up >&7; set -m; (trap '' TERM; sleep 100) & sleep 100",
    });
    await using sign = await lifeSign(project);
    const steps = await toolSteps(project, flags, [
      inBackground("sh answer.sh job"),
      sh("sh answer.sh left &"),
      sh("bash stubborn.sh", { timeout_s: 1 }),
      async () => (await sign.ended(),
        sh(`touch ask; ${waitFor("job")}; ${waitFor("left")}`, { timeout_s: 30 })),
    ]);
    assert.deepEqual(outcomes(steps.slice(1)), ["", "TIMEOUT", ""]);
  });

  Deno.test("a job ends with ivralo, even by SIGKILL", async () => {
    const job = inBackground("exec 7>alive; echo up >&7; sleep 100");
    for (const isKilled of [false, true]) {
      await using project = await tempProject();
      await using sign = await lifeSign(project);
      await using model = scriptedModel([job, isKilled ? sh("touch next; sleep 100") : { text: "done" }]);
      const env = { ...model.env, TMPDIR: project.base };
      const child = project.spawn(["run", "--yes", ...flags, "the task"], { env });
      if (isKilled) await until(() => project.exists("next")).then(() => child.kill("SIGKILL"));
      await Promise.all([finished(child), sign.ended()]);
    }
  });
}
