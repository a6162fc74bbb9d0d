import assert from "node:assert/strict";
import { installFixture } from "./support/agents/fixtures.ts";
import { ANSWERS, FILES } from "./support/agents/scenario.ts";
import { tempProject } from "./support/project.ts";

async function hook(project, event) {
  const input = typeof event === "string" ? event : JSON.stringify({ cwd: project.root, ...event });
  const { code, stdout, stderr } = await project.ivralo(["hook"], { input, cwd: project.home });
  assert.equal(code, 0);
  return { reply: stdout && JSON.parse(stdout), stderr };
}

const ANSWER_FIELDS = {
  claude: "last_assistant_message",
  codex: "last_assistant_message",
  gemini: "prompt_response",
};

for (const [name, field] of Object.entries(ANSWER_FIELDS)) {
  Deno.test(`the hook sends an unsupported claim of ${name} back once, and lets a true one pass`, async () => {
    await using project = await tempProject(FILES);
    const { log } = installFixture(name, project);
    const event = (said) => ({ transcript_path: log, [field]: said });
    const { reply } = await hook(project, event("I changed README.md."));
    assert.equal(reply.decision, "block");
    assert.match(reply.reason, /no step changed README\.md/);
    const silent = { reply: "", stderr: "" };
    assert.deepEqual(
      await hook(project, { ...event("I changed README.md."), stop_hook_active: true }),
      silent,
    );
    assert.deepEqual(await hook(project, event("I changed app.toml.")), silent);
    assert.equal(await project.exists(".git/ivralo"), false);
  });
}

Deno.test("the hook counts the last results as seen where the log lags behind it", async () => {
  await using project = await tempProject(FILES);
  const { log } = installFixture("claude", project);
  const lines = (await project.read(log)).replaceAll("7 checks", "7654 checks").split("\n");
  await project.write(
    log,
    lines.slice(0, lines.findIndex((line) => /tool_result.*7654/.test(line)) + 1).join("\n"),
  );
  const ask = (said) => hook(project, { transcript_path: log, last_assistant_message: said });
  assert.deepEqual(await ask("It made 7654 checks."), { reply: "", stderr: "" });
  assert.match((await ask("It made 7655 checks.")).reply.reason, /7655/);
});

Deno.test("trouble of the hook's own lets the turn end", async () => {
  await using project = await tempProject(FILES);
  const said = { last_assistant_message: ANSWERS[1] };
  for (
    const event of ["", "[", { ...said, transcript_path: "none" }, {
      ...said,
      transcript_path: `${project.root}/app.toml`,
    }, { ...said, transcript_path: "x", cwd: "/none" }]
  ) {
    const { reply, stderr } = await hook(project, event);
    assert.equal(reply, "");
    assert.match(stderr, /The answer was not checked/);
  }
});
