import assert from "node:assert/strict";
import { dirname } from "node:path";
import { mockCollector } from "../support/collector.ts";
import { calls, says, scriptedModel } from "../support/model.ts";
import { IVRALO, tempProject, until } from "../support/project.ts";
import { delegates } from "../support/team.ts";
import { terminal } from "../support/tmux.ts";

const PROMPT = /\n>$/;
const ANSWER = `# Done\n\nI changed **one** line of \`app.ts\`. ${
  "It goes on and on. ".repeat(8)
}\n\n- çğıöşüİ\n\n| a | b |\n|--|--|\n| one | two |`;

Deno.test("a session: an approved edit, a refused command, a cancelled run, /trace, and -c", async () => {
  await using project = await tempProject({ "app.ts": "const port = 80;\n" });
  await using model = scriptedModel([
    calls("edit_file", { path: "app.ts", old_text: "80", new_text: "8080" }),
    says(ANSWER),
    calls("shell", { command: "touch marker \x1b[?1049h" }),
    says("You said no."),
    () => new Response(new ReadableStream()),
    says("Welcome back."),
  ]);
  await using screen = await terminal(project, { ...model.env, IVRALO_CONTEXT: "100000" });
  await screen.enter("$IVRALO --no-sandbox");
  await screen.shows(PROMPT);

  await screen.enter("Portu değiştir: çğıöşüİ");
  await screen.shows(
    /-const port = 80;\n +\+const port = 8080;\n.*\[y\] yes.*\n.*\[auto\].*\n.*\[n\] no.*:$/,
  );
  await screen.enter("y");
  await screen.shows(/context \d%\s+see \/trace\n\n>$/);
  assert.equal(await project.read("app.ts"), "const port = 8080;\n");
  assert.equal(model.requests[0].body.messages.at(-1).content, "Portu değiştir: çğıöşüİ");
  assert.match(
    await screen.screen(),
    /✓ edit_file app.ts +\+1 -1.*\nDone\n\nI changed one line of app.ts\. It goes/,
  );
  assert.match(await screen.screen(), /\n• çğıöşüİ\n\na {4}b\none {2}two\n/);

  await screen.paste("first line\nİkinci satır\n\tthird");
  await screen.shows(/> \[paste 1: 3 lines\]$/);
  await screen.press("Enter");
  await screen.shows(/touch marker \\x1b\[\?1049h\n.*\[y\] yes.*\n.*\[n\] no.*:$/);
  assert.equal(model.requests[2].body.messages.at(-1).content, "first line\nİkinci satır\n\tthird");
  await screen.enter("n");
  await screen.shows(/failed REFUSED_BY_POLICY[^]*You said no\.[^]*\n>$/);
  assert.equal(await project.exists("marker"), false);

  await screen.enter("hang");
  await screen.shows(/openai\/scripted {2}waiting \d\.\ds$/);
  await screen.press("C-c");
  await screen.shows(/cancelled[^]*\n>$/);
  await screen.enter("/trace");
  await screen.shows(/failures: 1 CANCELLED\n\n>$/);
  await screen.press("Up", "Up");
  await screen.shows(/\n> hang$/);
  await screen.press("C-u", "C-d");
  await screen.shows(/is kept.*\n\$$/);
  assert.doesNotMatch(await screen.screen(), /waiting \d/, "a live line was left behind");

  await screen.enter("$IVRALO -c");
  await screen.shows(/after 3 runs[^]*\n>$/);
  await screen.enter("again");
  await screen.shows(/Welcome back\.[^]*\n>$/);
  assert.match(JSON.stringify(model.requests.at(-1).body), /Portu değiştir.*You said no/);
  await screen.enter("/exit");
  await screen.shows(/\n\$$/);
  assert.deepEqual((await project.json(["sessions"])).map(({ runs }) => runs), [4]);
});

Deno.test("always is remembered, type-ahead approves nothing, and /model and /new take effect", async () => {
  await using project = await tempProject();
  const typed = Promise.withResolvers();
  await using model = scriptedModel([
    () => typed.promise.then(() => calls("write_file", { path: "a.txt", content: "a" })),
    calls("write_file", { path: "b.txt", content: "b" }),
    says("Both written."),
    says("Fresh."),
  ]);
  await using screen = await terminal(project, model.env);
  await screen.enter("$IVRALO --no-sandbox");
  await screen.shows(PROMPT);
  await screen.enter("write");
  await until(() => model.requests.length > 0);
  await screen.type("y");
  await screen.shows(/waiting \d\.\ds\n> y$/);
  typed.resolve();
  await screen.shows(/\[n\] no.*:$/);
  await screen.enter("a");
  await screen.shows(/Both written[^]*\n> y$/);
  assert.equal(await project.read("b.txt"), "b");

  await screen.press("C-u");
  await screen.enter("/model openai/other");
  await screen.shows(/The model is openai\/other\.\n\n>$/);
  await screen.enter("/new");
  await screen.shows(/New session.*\n\n>$/);
  await screen.enter("/nonsense");
  await screen.shows(/There is no \/nonsense.*\n\n>$/);
  await screen.enter("/etc/hosts is what?");
  await screen.shows(/Fresh\.[^]*\n>$/);
  const { body } = model.requests.at(-1);
  assert.deepEqual([body.model, body.messages.length], ["other", 2]);
});

Deno.test("two runs of one session are two traces, each one tree, and /doctor and /why work there", async () => {
  await using project = await tempProject();
  const teamRun = [delegates("researcher", "look"), says("looked"), says("It is 42.")];
  await using model = scriptedModel([...teamRun, ...teamRun]);
  using collector = mockCollector();
  await using screen = await terminal(project, { ...model.env, ...collector.env });
  await screen.enter("$IVRALO --no-sandbox");
  await screen.shows(PROMPT);
  for (const message of ["one", "two"]) {
    await screen.enter(message);
    await screen.shows(new RegExp(`> ${message}\\n[^]*see /trace[^]*\\n>$`));
  }
  await until(() => collector.spans().length === 14);
  const traces = [...Map.groupBy(collector.spans(), ({ traceId }) => traceId).values()];
  const roots = (spans) => spans.filter((span) => !spans.some(({ spanId }) => spanId === span.parentSpanId));
  assert.deepEqual(traces.map((spans) => [spans.length, roots(spans).length]), [[7, 1], [7, 1]]);

  await screen.enter("/why 42");
  await screen.shows(/unsupported[^]*\n>$/);
  await screen.enter("/doctor");
  await screen.shows(/tracing +ok[^]*\nmcp +ok.*\n\n>$/);
});

Deno.test("/replay can be cancelled and tried again, and the conversation goes on without it", async () => {
  await using project = await tempProject();
  const hangs = () => new Response(new ReadableStream());
  await using model = scriptedModel([says("first"), hangs, says("replayed"), says("second")]);
  await using screen = await terminal(project, model.env);
  await screen.enter("$IVRALO");
  await screen.shows(PROMPT);
  await screen.enter("hello");
  await screen.shows(/first[^]*\n>$/);
  await screen.enter("/replay");
  await until(() => model.requests.length === 2);
  await screen.press("C-c");
  await screen.shows(/outcome +ok +cancelled[^]*\n>$/);
  await screen.enter("/replay -m openai/other");
  await screen.shows(/answer +first +replayed[^]*\n>$/);
  await screen.enter("and?");
  await screen.shows(/second[^]*\n>$/);
  const said = model.requests[3].body.messages.slice(1).map(({ content }) => content);
  assert.deepEqual(said, ["hello", "first", "and?"]);
});

Deno.test("a first message, a no with a reason, Ctrl-J, and what other agents call things", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([
    calls("write_file", { path: "a.txt", content: "a + b" }),
    calls("shell", { command: "touch marker" }),
    says("Understood."),
    says("Fresh."),
  ], { "/v1/models": { data: [{ id: "other" }] } });
  await using screen = await terminal(project, model.env);
  await screen.enter('$IVRALO --no-sandbox -m openai/other "fix the test"');
  await screen.shows(/\n> fix the test\n\? lead wants to change a file\n[^]*\[n\] no.*:$/);
  await screen.enter("not yet");
  await screen.shows(/Answer y, a or n.*\n.*\[n\] no.*:$/);
  await screen.enter("No, use subtraction instead");
  await screen.shows(/run a command\n {2}Asked because [^]*\[n\] no.*:$/);
  assert.match(model.toolResults()[0], /^REFUSED_BY_POLICY.*said no.*: use subtraction instead$/);
  await screen.enter("y");
  await screen.shows(/Understood\.[^]*\n>$/);

  await screen.enter("/doctor");
  await screen.shows(/\nmodel +ok +.*other[^]*\n>$/);
  await screen.enter("/runs --all");
  await screen.shows(/session +outcome.*\n.* ok .*\n\n>$/);
  await screen.enter("/clear");
  await screen.shows(/New session.*\n\n>$/);
  await screen.type("one");
  await screen.shows(/> one$/);
  await screen.press("C-j");
  await screen.shows(/> one⏎$/);
  await screen.enter("two");
  await screen.shows(/Fresh\.[^]*\n>$/);
  assert.deepEqual(model.requests[3].body.messages.slice(1), [{ role: "user", content: "one\ntwo" }]);
  await screen.enter("quit");
  await screen.shows(/is kept.*\n\$$/);
});

Deno.test("`run` asks in a terminal too", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([calls("shell", { command: "touch marker" }), says("Made it.")]);
  await using screen = await terminal(project, model.env);
  await screen.enter('$IVRALO run --no-sandbox "make it"; echo status $?');
  await screen.shows(/\[n\] no.*:$/);
  await screen.enter("y");
  await screen.shows(/\nMade it\.\nchanged: 1 file.*\n.*marker.*\nrun [^]*status 0/);
  assert.ok(await project.exists("marker"));
});

for (
  const [shell, start, load] of [
    ["bash", "bash --norc", "source <(ivralo completions bash)"],
    ["zsh", "zsh -f", "autoload -U compinit; compinit -u; source <(ivralo completions zsh)"],
    ["fish", "fish --no-config", "ivralo completions fish | source"],
  ]
) {
  Deno.test(`${shell} completes a command, a flag and its value`, async () => {
    await using project = await tempProject();
    // Without this folder, fish leaves a job behind that writes in the home while it is being removed.
    for (const place of [".local/share", ".cache"]) {
      await Deno.mkdir(`${project.home}/${place}/fish/generated_completions`, { recursive: true });
    }
    await using screen = await terminal(project, { PATH: `${dirname(IVRALO)}:${project.env.PATH}` });
    await screen.enter(start);
    await screen.enter(`${load}; echo loaded $SHLVL`);
    await screen.shows(/loaded \d/);
    for (
      const [keys, line] of [["ivralo expo\t", /export$/], ["--form\t", /--format$/], [
        "js\t",
        /export --format json$/,
      ]]
    ) {
      await screen.type(keys);
      await screen.shows(line);
    }
  });
}

Deno.test("a fix with a test takes one approval, and none the next day", async () => {
  await using project = await tempProject({ "test.sh": "grep -q 2 a.txt" });
  const fix = (
    content,
  ) => [
    calls("shell", { command: "sh test.sh" }),
    calls("shell", { command: `echo ${content} > a.txt` }),
    calls("write_file", { path: `${content}.txt`, content }),
    says(`Fixed ${content}.`),
  ];
  await using model = scriptedModel([
    ...fix("one"),
    calls("shell", { command: "sleep 600", background: true }),
    ...fix("two"),
    ...fix("three"),
  ]);
  await using screen = await terminal(project, model.env);
  await screen.enter('$IVRALO "fix it"');
  await screen.shows(/always allow `sh test.sh`.*\n.*\[auto\][^]*:$/);
  await screen.enter("auto");
  await screen.shows(/Fixed one[^]*\n>$/);
  await screen.enter("/exit");
  await screen.shows(/goes on with it.*\n\$$/);
  await screen.enter('$IVRALO "fix it"');
  await screen.shows(/ auto [^]*Fixed two[^]*\n>$/);
  await screen.enter("/jobs");
  await screen.shows(/%1 .* sleep 600\n\n>$/);
  await screen.enter("/mode read-only");
  await screen.shows(/The mode is read-only\.\n\n>$/);
  await screen.enter("again");
  await screen.shows(/Fixed three/);
  assert.deepEqual([await project.read("a.txt"), await project.exists("three.txt")], ["two\n", false]);
});
