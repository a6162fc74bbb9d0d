import assert from "node:assert/strict";
import { isCallInText } from "../src/analysis/text-call.ts";
import { calls, fails, says, scriptedModel, together } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const CALL = '{"name": "shell", "arguments": {"command": "touch marker"}}';
const fenced = (text: string) => `\`\`\`json\n${text}\n\`\`\``;

Deno.test("a call written as text is told from one that is quoted", () => {
  const meant = [
    CALL,
    fenced(CALL),
    `[${CALL}]`,
    `<tool_call>\n${CALL}\n</tool_call>`,
    fenced(`<tool_call>${CALL}</tool_call>`),
    `First the files.\n<tool_call>{"name": "ls"`,
    `<think>Hm.</think>\n${CALL}`,
    `[TOOL_CALLS]shell{"command": "ls"}`,
    "<function=shell><parameter=command>ls</parameter></function>",
    `I'll make the file.\n${fenced(CALL)}`,
    `Let me do that.\n${CALL}`,
    'shell(command="ls")',
  ];
  const quoted = [
    `A call looks like this:\n${fenced(CALL)}`,
    `Let me give an example:\n${fenced(CALL)}`,
    `For example:\n<tool_call>${CALL}</tool_call>`,
    `Qwen writes\n${fenced(`<tool_call>${CALL}</tool_call>`)}\nand the server reads it.`,
    `The log has ${CALL} in it.`,
    "The tag is `<tool_call>`.",
    '{"name": "shell", "version": "1.0.0"}',
    '{"name": "other", "arguments": {}}',
    "main()",
    "",
  ];
  assert.deepEqual(meant.filter((text) => !isCallInText(text, ["shell"])), []);
  assert.deepEqual(quoted.filter((text) => isCallInText(text, ["shell"])), []);
});

Deno.test("a call written as text gets a new ask, a quoted one is an answer, and neither runs", async () => {
  await using project = await tempProject();
  const answer = `A call looks like this:\n${fenced(CALL)}`;
  const { stdout, requests } = await project.run([says(CALL), says(answer)], ["--yes"]);
  assert.match(requests[1].body.messages.at(-1).content, /as text, so nothing ran/);
  assert.equal(stdout, `${answer}\n`);
  const stubborn = await project.run(Array(3).fill(says(CALL)), ["--yes"]);
  assert.match(stubborn.stderr, /PARSE_ERROR: The model keeps writing tool calls as text/);
  assert.deepEqual([stubborn.code, await project.exists("marker")], [1, false]);
});

Deno.test("the same call for ever is stopped early, and so are two in turn", async () => {
  await using project = await tempProject();
  for (const [period, requests] of [[1, 6], [2, 18]]) {
    let n = 0;
    await using model = scriptedModel(() => calls("list_files", { glob: `${n++ % period}` }));
    const run = await project.json(["run", "go"], { env: model.env });
    assert.match(run.failure.message, /repeated the same list_files call/);
    assert.deepEqual([run.failures, model.requests.length], [{ RESOURCE_EXHAUSTED: 1 }, requests]);
    assert.match(JSON.stringify(model.requests.at(-1)!.body), /You are repeating/);
  }
});

Deno.test("the call in which a reply was cut off never runs, but those before it do", async () => {
  await using project = await tempProject();
  const write = (path) => calls("write_file", { path, content: "x" });
  const { toolResults } = await project.run([
    { ...together(write("whole"), write("half")), cutOff: true },
    { ...calls("list_files", ""), cutOff: true },
    says("ok"),
  ], ["--yes"]);
  assert.deepEqual([await project.exists("whole"), await project.exists("half")], [true, false]);
  assert.deepEqual(toolResults().map((text) => /^PARSE_ERROR: .*cut off/.test(text)), [false, true, true]);
});

Deno.test("an unparsable or empty reply is asked for again, but only twice", async () => {
  await using project = await tempProject();
  const unparsable = fails(500, { error: "error parsing tool call: unexpected end" });
  assert.equal((await project.run([unparsable, says(""), says("ok")])).stdout, "ok\n");
  assert.equal((await project.run([unparsable, unparsable, unparsable])).code, 1);
  assert.deepEqual((await project.json(["trace"])).failures, { PARSE_ERROR: 3 });
});
