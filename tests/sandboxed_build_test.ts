import assert from "node:assert/strict";
import { join } from "node:path";
import { doctorRows } from "./support/doctor.ts";
import { calls, says, scriptedModel } from "./support/model.ts";
import { IVRALO_SANDBOXED as program, tempProject } from "./support/project.ts";

Deno.test("the sandboxed build reads, edits, searches and shows every view", async () => {
  await using project = await tempProject({ "prices.txt": "tea 12\n", ".env": "IVRALO_CONTEXT=50000\n" });
  const run = await project.run(
    [
      calls("read_file", { path: "prices.txt" }),
      calls("edit_file", { path: "prices.txt", old_text: "tea", new_text: "green tea" }),
      calls("write_file", { path: "new/notes.txt", content: "noted\n" }),
      calls("list_files"),
      calls("grep", { pattern: "green" }),
      calls("search", { query: "tea" }),
      says("Tea costs 12."),
    ],
    ["--yes"],
    { program },
  );
  assert.equal(run.stdout, "Tea costs 12.\n", run.stderr);
  assert.deepEqual((await project.json(["trace"], { program })).failures, {});
  assert.equal(await project.read("prices.txt"), "green tea 12\n");

  const views = [
    ["trace"],
    ["trace", "--request", "last"],
    ["trace", "--html", "--out", "-"],
    ["export", "--format", "md", "--out", "-"],
    ["export", "--format", "json", "--out", "-"],
    ["why"],
    ["search", "tea"],
    ["replay", "--offline"],
  ];
  for (const view of views) {
    const { code, stdout, stderr } = await project.ivralo(view, { program });
    assert.equal(code, 0, `${view}: ${stderr}`);
    assert.match(stdout, /tea/i, String(view));
  }
  for (const view of [["runs"], ["sessions"], ["export"], ["demo"]]) {
    const { code, stderr } = await project.ivralo(view, { program });
    assert.equal(code, 0, `${view}: ${stderr}`);
  }
});

Deno.test("in the sandboxed build a command and a path outside end in failure codes", async () => {
  await using project = await tempProject();
  const outside = join(project.base, "outside.txt");
  await project.write(outside, "private");
  await Deno.symlink(outside, join(project.root, "link.txt"));
  const { code, toolResults } = await project.run(
    [
      calls("shell", { command: "touch marker" }),
      calls("read_file", { path: outside }),
      calls("read_file", { path: "link.txt" }),
      says("done"),
    ],
    ["--yes"],
    { program },
  );
  assert.equal(code, 0);
  assert.match(toolResults()[0], /^PERMISSION_DENIED/);
  for (const result of toolResults().slice(1)) assert.match(result, /^(REFUSED_BY_POLICY|PERMISSION_DENIED)/);
  assert.equal(await project.exists("marker"), false);

  const out = await project.ivralo(["export", "--out", outside], { program });
  assert.equal(out.code, 2);
  assert.doesNotMatch(out.stderr, /bug|\n\s+at /);
  assert.equal(await project.read(outside), "private");
});

Deno.test("doctor says what each build may touch", async () => {
  await using project = await tempProject();
  const row = async (options) => (await doctorRows(project, options)).permissions.detail;
  assert.match(await row({ program }), /this folder.*loopback.*no programs/);
  assert.match(await row({}), /any file.*any host.*programs/);
});

Deno.test("the sandboxed build names its own limits as the cause", async () => {
  await using project = await tempProject({ "ivralo.json": '{"verify": "true"}', "../run.json": "{}" });
  await using model = scriptedModel([
    calls("shell", { command: "touch marker" }),
    calls("write_file", { path: "a.txt", content: "a" }),
    says("done"),
  ]);
  const { stderr } = await project.ivralo(["run", "-y", "--trust", "task"], { program, env: model.env });
  assert.match(stderr, /shell .*\n.*starts no programs[^]*verify .*\n.*starts no programs/);

  for (const args of [["runs", "-C", ".."], ["trace", "../run.json"], ["export", "--out", "../a.md"]]) {
    const { code, stderr } = await project.ivralo(args, { program });
    assert.match(stderr, /this build of ivralo may touch only/);
    assert.equal(code, 2);
  }
  const { sandbox } = await doctorRows(project, { program });
  assert.ok(sandbox.ok && sandbox.detail.includes("runs no commands"), sandbox.detail);
});
