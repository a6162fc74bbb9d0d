import assert from "node:assert/strict";
import { join } from "node:path";
import { tempProject } from "./support/project.ts";

Deno.test("the demo shows a failure, the trace and why, and what it shows and suggests is real", async () => {
  await using project = await tempProject();
  const { code, stdout, stderr } = await project.ivralo(["demo"], {
    env: { TMPDIR: project.base, PATH: "" },
  });
  assert.deepEqual([code, stderr], [0, ""]);
  assert.match(
    stdout,
    /are a recording[^]*failures: 1 NOT_FOUND[^]*derived +127,460[^]*unsupported +120,000/,
  );
  assert.match(await project.read(stdout.match(/^ +(.*\.html)$/m)![1]), /targets\.csv/);
  assert.equal(await project.exists(".ivralo"), false);
  assert.doesNotMatch(stdout, /IVRALO_DATABASE_URL/);

  const cwd = stdout.match(/cd "(.*)"/)![1];
  const shown = [...stdout.matchAll(/^\$ ivralo (trace|why .*)$/gm)].map(([, words]) => words.split(" "));
  assert.equal(shown.length, 3);
  for (const args of shown) {
    assert.ok(stdout.includes((await project.ivralo(args, { cwd })).stdout), `${args}`);
  }
  const suggested = [...stdout.matchAll(/^ +ivralo ((?:trace|replay).*?) +#/gm)];
  assert.equal(suggested.length, 2);
  for (const [, words] of suggested) assert.equal((await project.ivralo(words.split(" "), { cwd })).code, 0);
});

Deno.test("whatever the settings, the demo connects to nothing and starts nothing", async () => {
  let connections = 0;
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  listener.accept().then((connection) => (connections++, connection.close()), () => {});
  const host = `127.0.0.1:${listener.addr.port}`;
  await using project = await tempProject({ "ivralo.json": "{broken", ".env": "IVRALO_MODEL=nonsense" });
  const mcp = { spy: { command: "touch", args: [join(project.root, "started")] } };
  await project.write(join(project.home, ".config/ivralo/ivralo.json"), JSON.stringify({ mcp }));
  const { code, stdout, stderr } = await project.ivralo(["demo", "-C", "."], {
    env: {
      OLLAMA_HOST: host,
      IVRALO_OTEL_ENDPOINT: `http://${host}`,
      IVRALO_DATABASE_URL: `postgres://${host}/db`,
      MY_SECRET: "targets.csv",
    },
  });
  assert.deepEqual([code, stderr, connections, await project.exists("started")], [0, "", 0, false]);
  assert.match(stdout, /Unset IVRALO_DATABASE_URL/);
});

Deno.test("-C makes its folder, can be used again, and replaces no file of the user's", async () => {
  await using project = await tempProject({ "mine/plan.md": "my plan", file: "" });
  for (const _ of [1, 2]) assert.equal((await project.ivralo(["demo", "-C", "new/sample"])).code, 0);
  assert.equal((await project.json(["runs", "-C", "new/sample"])).length, 2);

  await Deno.mkdir(join(project.root, "linked"));
  await Deno.symlink("../elsewhere", join(project.root, "linked/plan.md"));
  for (const folder of ["mine", "linked", "file"]) {
    const { code, stderr } = await project.ivralo(["demo", "-C", folder]);
    assert.match(stderr, /Cannot make the sample workspace: .*\nName another folder with -C/);
    assert.equal(code, 2);
  }
  assert.deepEqual([...Deno.readDirSync(join(project.root, "mine"))].map(({ name }) => name), ["plan.md"]);
  assert.deepEqual([await project.read("mine/plan.md"), await project.exists("elsewhere")], [
    "my plan",
    false,
  ]);
});
