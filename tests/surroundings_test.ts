// What a run takes from where and when it is started, and from the run that it follows.
import assert from "node:assert/strict";
import { join } from "node:path";
import { calls, says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { systemOf } from "./support/team.ts";

Deno.test("the model is told the date, the system and the subfolder, and so is a replay's", async () => {
  await using project = await tempProject({ ".git/HEAD": "", "src/add.js": "" });
  const { requests: [first] } = await project.run([says("ok")], [], { cwd: join(project.root, "src") });
  assert.match(systemOf(first), /on \d{4}-\d\d-\d\d, on (Linux|macOS|Windows)\. .*subfolder "src"/);
  assert.ok(!systemOf(first).includes(project.base));
  assert.ok(first.raw.length < 6000, `${first.raw.length} bytes`);

  await using model = scriptedModel([says("ok"), says("ok")]);
  await project.ivralo(["replay"], { env: model.env });
  await project.ivralo(["run", "hi"], { env: model.env });
  assert.deepEqual(model.requests[0].body, first.body);
  assert.doesNotMatch(systemOf(model.requests[1]), /subfolder/);
});

Deno.test("the parts of that date support no number in an answer", async () => {
  await using project = await tempProject();
  const [year, month, day] = new Date().toISOString().slice(0, 10).split("-").map(Number);
  const answer = `I started ${day} servers on Linux. There are ${month} files. The total is ${year}.`;
  await project.run([calls("list_files"), says(answer)], [], { env: { TZ: "UTC" } });
  assert.doesNotMatch(JSON.stringify(await project.json(["why"])), /from_prompt/);
});

Deno.test("-c keeps the model of the run that it follows, unless one is named or it needs trust", async () => {
  await using project = await tempProject();
  await using model = scriptedModel(() => says("ok"));
  const { IVRALO_MODEL: _, ...env } = model.env;
  await project.ivralo(["run", "-m", "openai/m2", "hi"], { env });
  assert.match((await project.ivralo(["run", "-c", "again"], { env })).stderr, /Using openai\/m2/);
  await project.ivralo(["run", "-c", "again"], { env: model.env });
  assert.deepEqual(model.requests.map(({ body }) => body.model), ["m2", "m2", "scripted"]);

  await project.write(".env", "OPENAI_BASE_URL=https://example.invalid/v1\n");
  const { code, stderr } = await project.ivralo(["run", "-c", "again"]);
  assert.match(stderr, /not trusted: OPENAI_BASE_URL/);
  assert.equal(code, 2);
});
