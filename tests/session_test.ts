// The headless session, driven as a front end would drive it, in a process of its own.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { calls, modelSteps, says, scriptedModel, together } from "./support/model.ts";
import { finished, tempProject } from "./support/project.ts";
import { delegates, scriptedTeam } from "./support/team.ts";

const ROOT = join(import.meta.dirname!, "..");
const { denoDir } = JSON.parse(
  new TextDecoder().decode(
    new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout,
  ),
);

/** `frontEnd` is sent as text. It gets a way to open a session, and what it returns is all that may be printed. */
async function drive(project, env, frontEnd) {
  const script = `
    import { Session } from ${JSON.stringify(import.meta.resolve("../src/session/session.ts"))};
    const open = (options, listener) => Session.open({ defaultName: "test", noSandbox: true, ...options }, listener);
    console.log(JSON.stringify(await (${frontEnd})(open)));`;
  const { stdout, stderr } = await finished(
    new Deno.Command(Deno.execPath(), {
      args: ["eval", "--quiet", "--config", join(ROOT, "deno.json"), script],
      cwd: project.root,
      clearEnv: true,
      env: { ...project.env, ...env, DENO_DIR: denoDir },
      stdout: "piped",
      stderr: "piped",
    }).spawn(),
  );
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}

Deno.test("trust, notices, approvals and a command's live output are events, and nothing is printed", async () => {
  await using project = await tempProject({
    "ivralo.json": JSON.stringify({ verify: "true" }),
    ".env": "SERVICE_TOKEN=tok-4711-abcdef-0815\n",
  });
  const command = "echo first tok-4711-abcdef-0815; until [ -e seen ]; do sleep 0.02; done";
  const write = (path) => calls("write_file", { path, content: "x" });
  await using model = scriptedModel([
    calls("shell", { command }),
    together(write("a"), write("b")),
    says("done"),
  ]);
  const events = await drive(project, model.env, async (open) => {
    const events = [];
    await using session = await open({ attended: true }, (event) => {
      const { type, step, text, requests } = event;
      if (!/^(run_|step_|text)/.test(type)) {
        events.push([type, step?.n ?? null, text ?? requests?.[0].name ?? null]);
      }
      if (type === "trust") event.answer(false);
      if (type === "approval") event.answer({ answer: "session" });
      if (type === "output") Deno.writeTextFileSync("seen", "");
    });
    await session.prompt("go");
    return events;
  });
  assert.deepEqual(events, [
    ["trust", null, "verify"],
    ["warning", null, "Ignored until you trust this workspace with `ivralo trust`: verify in ivralo.json."],
    ["approval", 3, null],
    ["output", 3, "first [masked secret]\n"],
    ["approval", 5, null],
  ]);
  assert.ok(await project.exists("b"));
});

Deno.test("steering goes into the lead's next request, even after its answer, and is a step of the record", async () => {
  await using project = await tempProject();
  await using model = scriptedTeam({
    go: [delegates("researcher", "look"), says("Early."), says("Use port 8421."), says("Still.")],
    look: [calls("list_files"), says("Nothing.")],
  });
  const heard = await drive(project, model.env, async (open) => {
    const heard = [];
    await using session = await open({}, ({ type, step }) => {
      if (type === "step_began" && step.name === "list_files") heard.push(session.steer("Not in tests/."));
      if (type === "step_ended" && step.reply?.text === "Early.") {
        heard.push(session.steer("The port is 8421."));
      }
    });
    await session.prompt("go");
    return await Promise.all([...heard, session.steer("Too late.")]);
  });
  assert.deepEqual(heard, [true, true, false]);
  const lastOf = ({ body }) => body.messages.at(-1).content;
  assert.deepEqual(model.requests.map(lastOf), [
    "go",
    "look",
    "[No files.]",
    "Not in tests/.",
    "The port is 8421.",
  ]);

  const { steps, answer } = await project.json(["trace"]);
  assert.deepEqual([answer, steps.filter(({ kind }) => kind === "user").map(({ n, text }) => [n, text])], [
    "Use port 8421.",
    [[8, "Not in tests/."], [10, "The port is 8421."]],
  ]);
  for (
    const view of [["trace"], ["trace", "--out", "-"], ["export", "--format", "md", "--out", "-"], [
      "search",
      "tests",
    ]]
  ) {
    assert.match((await project.ivralo(view)).stdout, /Not in \W?tests/, view.join(" "));
  }
  const [{ verdict, sources }] = (await project.json(["why", "8421"])).claims;
  assert.deepEqual([verdict, sources[0].step], ["from_prompt", 10]);
  const replay = await project.json(["replay", "--offline"]);
  assert.deepEqual([replay.diverged, replay.steps.map(({ kind }) => kind)], [
    false,
    steps.map(({ kind }) => kind),
  ]);
  await project.ivralo(["run", "-c", "and?"], { env: model.env });
  assert.deepEqual(model.requests[5].body.messages.slice(0, -2), model.requests[4].body.messages);
});

Deno.test("steering takes the place of going on with an answer that was cut off", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([{ text: "Half a sen", cutOff: true }, says("OK")]);
  const answer = await drive(project, model.env, async (open) => {
    await using session = await open({}, ({ type, step }) => {
      if (type === "step_ended" && step.reply?.cutOff) session.steer("Stop. Just say OK.");
    });
    return (await session.prompt("go")).run.answer;
  });
  assert.deepEqual([answer, model.requests[1].body.messages.at(-1).content], ["OK", "Stop. Just say OK."]);
});

Deno.test("cancel ends a run that waits for an approval, hands unheard steering back, and keeps the session", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([calls("write_file", { path: "a", content: "x" }), says("again")]);
  const outcome = await drive(project, model.env, async (open) => {
    let steered, second;
    await using session = await open({ attended: true }, ({ type }) => {
      if (type !== "approval") return;
      steered = session.steer("Wait.");
      second = session.prompt("meanwhile").catch(({ code }) => code);
      session.cancel();
    });
    const { run } = await session.prompt("go");
    return [run.status, await steered, await second, (await session.prompt("next")).run.follows === run.id];
  });
  assert.deepEqual([outcome, await project.exists("a")], [["cancelled", false, "CONFLICT", true], false]);
});

Deno.test("a session that is open takes in a run that was added to it elsewhere", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([says("1"), says("2"), says("3")]);
  const notices = await drive(project, model.env, async (open) => {
    const notices = [];
    await using here = await open({}, ({ type, text }) => type === "notice" && notices.push(text));
    await here.prompt("one");
    await using there = await open({ continue: true }, () => {});
    await there.prompt("two");
    await here.prompt("three");
    return notices;
  });
  assert.match(notices.join(), /^Run \w{8} was added to this session elsewhere/);
  assert.deepEqual(model.requests[2].body.messages.slice(1).map(({ content }) => content), [
    "one",
    "1",
    "two",
    "2",
    "three",
  ]);
  assert.equal(modelSteps(await project.json(["trace"])).length, 1);
});

Deno.test("only the command line prints, reads keys or exits", () => {
  const files = globSync("src/**/*.{ts,tsx}", { cwd: ROOT });
  const touching = files.filter((file) =>
    /Deno\.(std(in|out|err)|exit|addSignalListener)\b|\bconsole\.\w+\(/.test(
      Deno.readTextFileSync(join(ROOT, file)),
    )
  );
  assert.deepEqual([...new Set(touching.map((file) => file.split("/")[1]))], ["cli"]);
});

Deno.test("a kept prefix and the mode hold the next day, but not unattended, and trust takes them back", async () => {
  await using project = await tempProject({ "t.sh": "", "u.sh": "" });
  const shell = (command) => calls("shell", { command });
  const write = (path) => calls("write_file", { path, content: "x" });
  async function questions(script) {
    await using model = scriptedModel([...script, says("done")]);
    return await drive(project, model.env, async (open) => {
      const asked = [];
      await using session = await open({ attended: true }, ({ type, action, decision, answer }) => {
        if (type !== "approval") return;
        asked.push(action.command ?? action.kind);
        const keep = decision.prefixes ? "prefixes" : action.kind === "write" ? "auto" : undefined;
        answer(keep ? { answer: "session", keep } : { answer: "no" });
      });
      await session.prompt("go");
      return asked;
    });
  }
  assert.deepEqual(await questions([shell("sh t.sh a"), shell("sh t.sh b 2>&1 | tail -3"), write("a")]), [
    "sh t.sh a",
    "write",
  ]);
  // Outside the sandbox, auto covers no command.
  const others = ["sh t.sh && sh u.sh", "sh t.sh; rm a", "sh t.sh > a", "sh t.sh $(rm a)"];
  assert.deepEqual(await questions([shell("sh t.sh c"), write("b"), ...others.map(shell)]), others);
  assert.deepEqual([await project.read("a"), await project.read("b")], ["x", "x"]);
  assert.equal((await project.run([write("c"), says("done")])).code, 3);

  assert.match((await project.ivralo(["trust"])).stdout, /the mode auto, `sh t.sh`, `sh u.sh`/);
  await project.ivralo(["trust", "--revoke"]);
  assert.deepEqual(await questions([shell("sh t.sh"), write("d")]), ["sh t.sh", "write"]);
});
