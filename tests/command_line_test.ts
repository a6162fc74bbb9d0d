import assert from "node:assert/strict";
import { says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

Deno.test("what is typed from habit points to the right thing, and starts no run", async () => {
  await using project = await tempProject();
  const cases = [
    [["exec", "fix it"], /ivralo run "TASK"/],
    [["resume"], /ivralo -c/],
    [["version"], /--version/],
    [["models"], /--model.*doctor/],
    [["fix"], /^(?!.*did you mean).*`fix`/],
    [["doctr"], /did you mean `doctor`/],
    [["-y", "fix"], /it is no command/],
    [["fix the test"], /needs a terminal.*ivralo run/],
    [["diff"], /^ivralo: .*\nSee `ivralo diff --help`\.\n$/],
  ];
  for (const [args, message] of cases) {
    const { code, stderr } = await project.ivralo(args);
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
  assert.match((await project.ivralo([])).stdout, /^ivralo: the terminal agent/);
  assert.equal(await project.exists(".ivralo"), false);
});

Deno.test("flags may stand before the command, and a flag's value is no command", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([says("hello")]);
  await project.ivralo(["-y", "-m", "openai/other", "--session", "trace", "run", "hi"], { env: model.env });
  assert.equal(model.requests[0].body.model, "other");
  assert.match((await project.ivralo(["-n", "1", "sessions"])).stdout, /\ntrace /);
});
