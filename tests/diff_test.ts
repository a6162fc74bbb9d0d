import assert from "node:assert/strict";
import { calls, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { delegates } from "./support/team.ts";

const reads = (path: string) => calls("read_file", { path });

Deno.test("diff shows where each member's calls and results part ways, then the totals", async () => {
  await using project = await tempProject({ a: "apple\n", b: "birch\n" });
  await project.run([reads("a"), delegates("coder", "A"), reads("b"), says("fine"), says("one")]);
  const { id } = await project.json(["trace"]);
  await project.write("a", "apricot\n");
  await project.run([reads("a"), delegates("coder", "A"), reads("c"), says("fine"), reads("b"), says("two")]);

  const { code, stdout } = await project.ivralo(["diff", id.slice(0, 8), "last"]);
  const rows = stdout.split("\n").map((line) => line.trim().split(/ {2,}/).join(" | "));
  assert.deepEqual(rows.slice(4, 16), [
    "lead | the same 2 calls, then they differ",
    "call | step 3: read_file a | step 3: read_file a",
    "result | 1 | apple | 1 | apricot",
    "call | (no further call) | step 11: read_file b",
    "coder | the first call differs",
    "call | step 8: read_file b | step 8: read_file c",
    "failed NOT_FOUND",
    "",
    "outcome | ok | ok",
    "failures | none | 1 NOT_FOUND",
    "answer | one | two",
    rows.find((row) => /^tokens \| [\d,]+ in, 50 out \| [\d,]+ in, 60 out$/.test(row)),
  ]);
  assert.equal(code, 0);

  const { same, members: [lead, coder] } = await project.json(["diff", id, "last"]);
  assert.deepEqual([same, lead.same_calls, lead.different_call[0]], [false, 2, null]);
  assert.deepEqual(coder.different_call.map(({ args }) => args.path), ["b", "c"]);
  await project.ivralo(["export", id, "--out", "run.json"]);
  assert.equal((await project.json(["diff", "run.json", id])).same, true);
});

Deno.test("a difference deep in a long text is in sight, and control codes do nothing", async () => {
  await using project = await tempProject();
  const long = (end: string) => `${"the same words\n".repeat(500)}${end}\x1b[2J\n${"more\n".repeat(500)}`;
  const script = (end: string) => [calls("write_file", { path: "x", content: long(end) }), says(long(end))];
  await project.run(script("OAK"));
  const { id } = await project.json(["trace"]);
  await project.run(script("ELM"));
  const { stdout } = await project.ivralo(["diff", id, "last"]);
  assert.match(stdout, /content +…OAK.* +…ELM[^]*answer +…OAK.* +…ELM/);
  assert.ok(!stdout.includes("\x1b") && stdout.split("\n").length < 30, stdout);
});
