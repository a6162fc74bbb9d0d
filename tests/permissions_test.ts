import assert from "node:assert/strict";
import { finished, tempProject } from "./support/project.ts";

const APP = import.meta.resolve("../src/cli/app.ts");

// What a process may do cannot be seen from outside it, so this asks from within.
async function mayStartProgramsAfter(args, ownsProcess) {
  await using project = await tempProject();
  const script = `import { runCommand } from "${APP}";
    await runCommand(${JSON.stringify([...args, "-C", project.root])}, ${ownsProcess});
    console.log(Deno.permissions.querySync({ name: "run" }).state);`;
  const options = {
    args: ["eval", script],
    env: { HOME: project.home, DENO_DIR },
    stdout: "piped",
    stderr: "piped",
  };
  const { stdout } = await finished(new Deno.Command(Deno.execPath(), options).spawn());
  return stdout.endsWith("granted\n");
}

const { denoDir: DENO_DIR } = JSON.parse(
  new TextDecoder().decode(
    new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout,
  ),
);

Deno.test("a command that reads gives up starting programs, but not for the session around it", async () => {
  assert.equal(await mayStartProgramsAfter(["runs"], true), false);
  assert.equal(await mayStartProgramsAfter(["runs"], false), true);
});
