// The questions about trust and approval, in a real terminal.
import assert from "node:assert/strict";
import { ELSEWHERE, elsewhere } from "../support/elsewhere.ts";
import { calls, says, scriptedModel } from "../support/model.ts";
import { tempProject } from "../support/project.ts";
import { terminal } from "../support/tmux.ts";

const QUESTION = /Trust them\? \[y\/N\]$/;
const APPROVAL = /\[n\] no.*:$/;

Deno.test("a terminal is asked once, whatever the answer, and `ivralo trust` changes it", async () => {
  await using project = await tempProject({
    ".env": `IVRALO_MODEL=openai/scripted\nIVRALO_BASE_URL=${ELSEWHERE}/v1\n`,
  });
  await using model = scriptedModel(() => says("Hello."));
  await using far = elsewhere(model.origin);
  await using screen = await terminal(project, far.env);
  let turn = 0;
  async function status(command: string, answer?: string) {
    await screen.enter(`$IVRALO ${command}; echo end${++turn} $?`);
    if (answer !== undefined) {
      await screen.shows(QUESTION);
      await screen.enter(answer);
    }
    return Number((await screen.shows(new RegExp(`end${turn} (\\d+)`)))[1]);
  }

  assert.equal(await status("run --yes hi", ""), 2);
  assert.match(await screen.screen(), /IVRALO_BASE_URL = http:\/\/elsewhere\.invalid\/v1\n +sends prompts/);
  assert.equal(await status("run hi"), 2);
  assert.equal(far.requests.length, 0);
  assert.equal(await status("trust", "y"), 0);
  assert.equal(await status("run hi"), 0);

  await project.write("ivralo.json", '{ "policy": { "allow": ["touch"] } }');
  assert.equal(await status("run hi", "y"), 0);
  assert.equal(await status("run hi"), 0);
  assert.doesNotMatch(await screen.screen(), /Ignored/);
  assert.equal(await status("trust", "n"), 0);
  assert.equal(await status("run hi"), 2);
});

Deno.test("/model cannot bring an untrusted address into use", async () => {
  await using project = await tempProject({ ".env": `OPENAI_BASE_URL=${ELSEWHERE}/v1\n` });
  await using model = scriptedModel([]);
  await using far = elsewhere();
  await using screen = await terminal(project, { ...model.ollamaEnv, ...far.env, OPENAI_API_KEY: "mine" });
  await screen.enter("$IVRALO");
  await screen.shows(/\n>$/);
  await screen.enter("/model openai/other");
  await screen.shows(/The model is openai\/other\.\n\n>$/);
  await screen.enter("hi");
  await screen.shows(/not trusted: OPENAI_BASE_URL[^]*\n>$/);
  assert.equal(far.requests.length, 0);
});

Deno.test("an approval for the session covers that command alone, is recorded, and ends at /new", async () => {
  await using project = await tempProject();
  const touch = (name: string) => calls("shell", { command: `touch ${name}` });
  await using model = scriptedModel([
    touch("a"),
    touch("a"),
    touch("b"),
    says("One."),
    touch("a"),
    says("Two."),
  ]);
  await using screen = await terminal(project, model.env);
  const answers = async () =>
    (await project.json(["trace"])).steps.filter(({ kind }) => kind === "tool")
      .map(({ decision, approval }) => `${decision.rule} ${approval.answer}`);
  await screen.enter("$IVRALO --no-sandbox");
  await screen.shows(/\n>$/);
  await screen.enter("go");
  await screen.shows(APPROVAL);
  await screen.enter("a");
  await screen.shows(/touch b\n.*\n.*\[n\] no.*:$/);
  await screen.enter("n");
  await screen.shows(/One\.[^]*\n>$/);
  assert.deepEqual(await answers(), ["command session", "command session", "command no"]);

  await screen.enter("/new");
  await screen.shows(/New session.*\n\n>$/);
  await screen.enter("again");
  await screen.shows(APPROVAL);
  await screen.enter("y");
  await screen.shows(/Two\.[^]*\n>$/);
  assert.deepEqual(await answers(), ["command once"]);
});
