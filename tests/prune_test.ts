import assert from "node:assert/strict";
import { join } from "node:path";
import { fillHistory } from "../scripts/bench/fill-history.ts";
import { says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

Deno.test("prune says what would go; with --yes it goes, and the file shrinks", async () => {
  await using project = await tempProject();
  // Five minutes apart, so 287 are younger than a day.
  await fillHistory(project.root, 2000);
  const size = () => Deno.statSync(join(project.root, ".ivralo/history.db")).size;
  const before = size();

  const { stdout } = await project.ivralo(["prune", "--older-than", "1d"]);
  assert.match(stdout, /^session +runs +from +to\n/);
  assert.match(stdout, /\nand 267 more sessions\n1,713 runs would go\. Nothing was changed: add --yes/);
  const plan = await project.json(["prune", "--older-than", "24 Hours"]);
  assert.deepEqual([plan.removed, plan.runs.length, plan.freed_bytes, size()], [false, 1713, 0, before]);

  const done = await project.json(["prune", "--older-than", "1d", "--yes"]);
  assert.deepEqual([done.removed, done.runs, done.freed_bytes], [true, plan.runs, before - size()]);
  assert.ok(size() < before / 4);
  assert.equal((await project.json(["runs", "--all", "-n", "5000"])).length, 287);
  assert.equal(
    (await project.ivralo(["prune", "--older-than", "1w", "-y"])).stdout,
    "There is nothing to remove.\n",
  );
});

Deno.test("a pruned session leaves no word of itself in .ivralo", async () => {
  await using project = await tempProject();
  await project.run([says("Kept.")]);
  await project.run([says("quinquereme")], ["-s", "scratch"]);
  assert.match((await project.ivralo(["search", "quinquereme"])).stdout, /quinquereme/);

  assert.match((await project.ivralo(["prune", "-s", "scratch", "-y"])).stdout, /\nRemoved 1 run\b/);
  for (const { name } of Deno.readDirSync(join(project.root, ".ivralo"))) {
    assert.doesNotMatch(await project.read(`.ivralo/${name}`), /quinquereme/, name);
  }
  assert.equal((await project.json(["trace"])).answer, "Kept.");
});

Deno.test("prune must be told what should go, and makes no history", async () => {
  await using project = await tempProject();
  const cases: [string, number, RegExp][] = [
    ["--yes", 2, /Say what should go/],
    ["--older-than 30 -y", 2, /hours, days or weeks/],
    ["--older-than 6m -y", 2, /hours, days or weeks/],
    ["-s nobody -y", 2, /no session "nobody"/],
    ["--older-than 30d -y", 0, /nothing to remove/],
  ];
  for (const [flags, status, message] of cases) {
    const { code, stdout, stderr } = await project.ivralo(["prune", ...flags.split(" ")]);
    assert.match(stdout + stderr, message);
    assert.equal(code, status);
  }
  assert.equal(await project.exists(".ivralo"), false);
});
