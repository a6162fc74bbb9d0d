import assert from "node:assert/strict";
import { join } from "node:path";
import { execute } from "../../scripts/real/programs.ts";
import { doctorRows } from "../support/doctor.ts";
import { tempProject } from "../support/project.ts";

Deno.test("the disk row passes at exactly 2 GiB free, and fails one block below", async () => {
  await using project = await tempProject();
  const cwd = join(project.base, "disk");
  await Deno.mkdir(cwd);
  await execute(["mount", "-t", "tmpfs", "-o", "size=2G", "tmpfs", cwd]);
  try {
    assert.equal((await doctorRows(project, { cwd })).disk.ok, true);
    await Deno.writeTextFile(join(cwd, "one-block"), "x");
    const { disk } = await doctorRows(project, { cwd });
    assert.equal(disk.ok, false);
    assert.match(disk.detail, /KiB short of 2\.0 GiB.*ivralo prune/);
  } finally {
    await execute(["umount", cwd]);
  }
});

Deno.test("a model that Ollama has loaded on the CPU fails the row, with its window and speed", async () => {
  await using project = await tempProject();
  const env = { OLLAMA_HOST: Deno.env.get("OLLAMA_HOST")!, IVRALO_MODEL: Deno.env.get("IVRALO_MODEL")! };
  await project.ivralo(["run", "--read-only", "--max-steps", "1", "Say hello."], { env });
  const { ollama, model } = await doctorRows(project, { env });
  assert.equal(model.ok, true, model.detail);
  assert.equal(ollama.ok, false);
  assert.match(ollama.detail, /^Ollama 0\.24\.0[^]* 0% on the GPU, a window of 8,192 tokens.*CPU/);
  assert.match(ollama.detail, /wrote \d+\.\d tokens per second/);
});
