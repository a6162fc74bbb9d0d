import assert from "node:assert/strict";
import { installFixture } from "./support/agents/fixtures.ts";
import { ANSWERS, FILES, LOGGED, SUMMARY } from "./support/agents/scenario.ts";
import { calls, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const textOf = ({ raw }) => new TextDecoder().decode(raw);

for (const [name, { agent }] of Object.entries(LOGGED)) {
  Deno.test(`-c --from goes on with a conversation of ${name}, which outlives its log`, async () => {
    await using project = await tempProject(FILES);
    const { paths } = installFixture(name, project);
    const before = paths.map((path) => Deno.readFileSync(path));
    const overwrite = calls("write_file", { path: "app.toml", content: "" });
    const first = await project.run([overwrite, says("Going on.")], ["-c", "--from", agent, "--yes"]);
    assert.equal(first.code, 0, first.stderr);
    for (const text of [SUMMARY, ANSWERS[2], "Its tools are gone"]) {
      assert.ok(textOf(first.requests[0]).includes(text), text);
    }
    // What the other agent read may have changed since.
    assert.equal(await project.read("app.toml"), FILES["app.toml"]);
    assert.deepEqual(paths.map((path) => Deno.readFileSync(path)), before);

    for (const path of paths) Deno.removeSync(path);
    const [{ name: session, runs }] = await project.json(["sessions"]);
    assert.deepEqual([session.split("-")[0], runs], [agent, 4]);
    assert.equal(
      (await project.ivralo(["trace", "--request", "1", "--raw"])).stdout.trim(),
      textOf(first.requests[0]),
    );
    const [next] = (await project.run([says("And on.")], ["-c"])).requests;
    assert.ok(textOf(next).includes(ANSWERS[2]) && textOf(next).includes("Going on."));
  });
}

Deno.test("-c --from masks the log, and says where there is none", async () => {
  await using project = await tempProject(FILES);
  const none = await project.run([], ["-c", "--from", "claude"]);
  assert.deepEqual([none.code, await project.exists(".ivralo")], [2, false]);
  assert.match(none.stderr, /Claude Code has no session/);

  const { log } = installFixture("claude", project);
  await project.write(log, (await project.read(log)).replaceAll(ANSWERS[2], "It is hunter2-hunter2-77."));
  assert.equal((await project.run([], ["--from", "claude", "-s", "other"])).code, 2);
  const { requests } = await project.run([says("ok")], ["--from", "all"], {
    env: { MY_TOKEN: "hunter2-hunter2-77" },
  });
  assert.ok(textOf(requests[0]).includes("It is [masked secret]."));
});
