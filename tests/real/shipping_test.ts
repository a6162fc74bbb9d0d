// These run in a network namespace of their own, with no way out.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { doctorRows } from "../support/doctor.ts";
import { calls, says } from "../support/model.ts";
import { IVRALO_SANDBOXED, tempProject } from "../support/project.ts";

for (const way of ["INSTALLED", "UNPACKED"]) {
  Deno.test(`${way.toLowerCase()}, it works with no clone, no cache and no network`, async () => {
    await using project = await tempProject({ "notes.txt": "tea 12\n" });
    const program = Deno.env.get(way)!;
    const env = { DENO_DIR: join(project.base, "empty"), TMPDIR: project.base, DENO: Deno.execPath() };
    const options = { program, env };

    const demo = await project.ivralo(["demo"], options);
    assert.equal(demo.code, 0, demo.stderr);
    const run = await project.run([calls("shell", { command: "cat notes.txt" }), says("12")], [], options);
    assert.deepEqual([run.stdout, run.toolResults()[0].trim()], ["12\n", "tea 12"]);
    const page = await project.ivralo(["export"], options);
    assert.match(await project.read(page.stdout.trim()), /tea 12/);
    assert.equal((await doctorRows(project, options)).history.ok, true);
  });
}

Deno.test("the archive has the licences of its packages, and a checked compile releases nothing", async () => {
  const notices = join(dirname(Deno.env.get("UNPACKED")!), "lib", "THIRD-PARTY-NOTICES.txt");
  assert.match(await Deno.readTextFile(notices), /zod[^]*Permission is hereby granted/);
  assert.match(Deno.env.get("RELEASED")!, /^SHA256SUMS ivralo-[\d.]+\.tar\.gz$/);
});

Deno.test("the sandboxed build reaches no server beyond loopback, which the standard build does", async () => {
  let hits = 0;
  const hostname = Deno.env.get("OTHER_HOST")!;
  await using server = Deno.serve({ hostname, port: 0, onListen() {} }, () => new Response(`hit ${++hits}`));
  const url = `http://${hostname}:${server.addr.port}`;
  await using project = await tempProject();
  const fetches = [calls("read_url", { url }), says("done")];

  const program = IVRALO_SANDBOXED;
  const page = await project.run(fetches, ["--allow-net", hostname], {
    program,
    env: { IVRALO_OTEL_ENDPOINT: url },
  });
  assert.match(page.toolResults()[0], /^NETWORK_BLOCKED/);
  assert.match(page.stderr, /warning: This run is not traced\. This build of ivralo may not reach/);
  const model = await project.json(["run", "task"], {
    program,
    env: { IVRALO_MODEL: "openai/far", IVRALO_BASE_URL: url },
  });
  assert.deepEqual(model.failures, { NETWORK_BLOCKED: 1 });
  const { tracing } = await doctorRows(project, { program, env: { IVRALO_OTEL_ENDPOINT: url } });
  assert.equal(tracing.ok, false);
  assert.equal(hits, 0);

  const standard = await project.run(fetches, ["--allow-net", hostname], {
    program: Deno.env.get("INSTALLED"),
  });
  assert.match(standard.toolResults()[0], /hit 1/);
});
