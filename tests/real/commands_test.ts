// Daily work in the real bubblewrap: servers, the temporary folder, and the way out.
import assert from "node:assert/strict";
import { freePort } from "../../scripts/real/programs.ts";
import { outcomes, sh, toolSteps, userConfig } from "../support/commands.ts";
import { jobTests } from "../support/jobs.ts";
import { calls, says, scriptedModel } from "../support/model.ts";
import { tempProject, until } from "../support/project.ts";
import { onHost, repository } from "../support/repository.ts";

jobTests([]);

const SERVER =
  `require("http").createServer((request, reply) => request.pipe(reply.setHeader("x-from", "inside")))
  .listen(process.argv[2], process.argv[3])`;
const curl = (address: string) =>
  `curl -s --retry 20 --retry-connrefused --retry-delay 1 -d hello ${address}`;
const post = (port: number, body: string) =>
  fetch(`http://127.0.0.1:${port}/`, { method: "POST", body }).then((reply) => reply.text(), () => undefined);

for (const host of ["127.0.0.1", "::1"]) {
  Deno.test(`commands reach a job's server on ${host}, and the user does once its port is opened`, async () => {
    await using project = await tempProject({ "server.js": SERVER });
    const [port, large] = [freePort(), "x".repeat(3_000_000)];
    const serve = `node server.js ${port} ${host}`;
    const reached = [];
    const visit = (turn) => async () => (reached.push(await post(port, "hi")), turn);
    const steps = await toolSteps(project, ["--allow-shell-net"], [
      sh(serve, { background: true }),
      sh(curl(`${host.replace("::1", "[::1]")}:${port}`)),
      visit(sh("kill %1")),
      sh(serve, { background: true, port }),
      async () => {
        await until(() => post(port, "up"));
        const echoes = await Promise.all(Array.from({ length: 6 }, () => post(port, large)));
        reached.push(echoes.every((echo) => echo === large));
        // A sandbox is replaced when git's config is.
        await onHost(project, "git init -q");
        return sh("sleep 100", { timeout_s: 0.5 });
      },
      visit(sh("kill %2")),
      visit(sh("true")),
    ]);
    assert.match(steps[0].output, /start it with port/);
    assert.equal(steps[1].output, "hello");
    assert.ok(steps[3].output.includes(`http://localhost:${port}/`));
    assert.deepEqual(reached, [undefined, true, "hi", undefined]);
  });
}

Deno.test("a port that is taken is named, and opening one gives no network", async () => {
  await using project = await tempProject();
  await using own = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("reached"),
  );
  const [taken, , offline] = await toolSteps(project, ["--allow-shell-net"], [
    sh("touch made", { port: own.addr.port }),
    sh(`sleep 2; curl -s 127.0.0.1:${own.addr.port}`, { port: freePort() }),
    sh("wait %1"),
  ]);
  assert.deepEqual([taken.failure.code, await project.exists("made"), offline.exit_code], [
    "CONFLICT",
    false,
    7,
  ]);
});

Deno.test("a job cannot leave git a hook either", async () => {
  await using project = await tempProject({ "plant.sh": "git init -q; echo x >.git/hooks/pre-commit" });
  await toolSteps(project, [], [sh("sh plant.sh", { background: true }), sh("wait %1")]);
  assert.equal(await project.exists(".git/hooks/pre-commit"), false);
});

Deno.test("file tools and commands share the temporary folder, and a link there leads to no credential", async () => {
  await using project = await tempProject({
    "../home/.ssh/config": "stand-in",
    "link.sh": "ln -s ~/.ssh/config /tmp/key; ln -s ~ /tmp/home",
  });
  const name = `/tmp/${crypto.randomUUID()}`;
  const steps = await toolSteps(project, [], [
    calls("write_file", { path: `${name}/a.sh`, content: "echo one" }),
    calls("edit_file", { path: `${name}/a.sh`, old_text: "one", new_text: "two" }),
    sh(`sh ${name}/a.sh >/tmp/x.log; sh link.sh`),
    calls("read_file", { path: "/tmp/x.log" }),
    calls("read_file", { path: "$TMPDIR/x.log" }),
    calls("grep", { pattern: "^two|stand-in", path: "/tmp" }),
    calls("read_file", { path: "/tmp/key" }),
    calls("write_file", { path: "/tmp/home/planted", content: "" }),
  ]);
  assert.deepEqual(outcomes(steps), [
    `Created ${name}/a.sh.`,
    `Edited ${name}/a.sh at line 1.`,
    "",
    "1\ttwo",
    "1\ttwo",
    "/tmp/x.log:1:two",
    "REFUSED_BY_POLICY",
    "REFUSED_BY_POLICY",
  ]);
  assert.equal(await project.exists(name), false);
});

Deno.test("advice is given where a pipe hides the failure", async () => {
  await using project = await tempProject();
  const [step] = await toolSteps(project, [], [sh("touch ~/planted 2>&1 | tail -1")]);
  assert.match(step.output, /Read-only file system\n\[.*sandbox: false/);
});

Deno.test("where namespaces cannot be shared, commands are confined all the same", async () => {
  await using project = await tempProject({ "../bin/nsenter": "#!/bin/sh\nexit 1" });
  await Deno.chmod(`${project.base}/bin/nsenter`, 0o755);
  const env = { PATH: `${project.base}/bin:${project.env.PATH}` };
  await using own = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("reached"),
  );
  const [write, call, serve] = await toolSteps(project, ["--allow-shell-net"], [
    sh("touch ~/planted"),
    sh(`curl -s 127.0.0.1:${own.addr.port}`),
    sh("sleep 100", { port: freePort() }),
  ], { env });
  assert.deepEqual([write.failure.code, call.exit_code], ["PERMISSION_DENIED", 7]);
  assert.match(serve.failure.message, /network: true/);
});

Deno.test("a folder under policy.writable is made", async () => {
  await using project = await tempProject();
  await userConfig(project, { policy: { writable: ["~/not/yet"] } });
  await toolSteps(project, [], [sh("echo x >~/not/yet/made")]);
  assert.equal(await project.read("../home/not/yet/made"), "x\n");
});

/** A clone whose origin has a branch `topic` and a submodule. */
async function freshClone() {
  const project = await repository();
  await onHost(
    project,
    `git config --global protocol.file.allow always; git clone -q . ../library
    git submodule -q add "$PWD/../library"; git commit -qm library; git branch topic
    cd ..; mv workspace home/origin; mv library home/; git clone -q home/origin workspace
    git -C workspace config -f .gitmodules submodule.library.url ~/library`,
  );
  return project;
}

/** One run with --yes, under a front end that approves whatever it is asked, in a process of its own. */
async function approvingAll(project, env) {
  const frontEnd = `import { Session } from "${import.meta.resolve("../../src/session/session.ts")}";
    const asked = [];
    await using session = await Session.open({ defaultName: "test", attended: true, yes: true }, (event) => {
      if (event.type === "approval") asked.push(event.decision.rule), event.answer({ answer: "once" });
    });
    console.log(JSON.stringify({ asked, run: (await session.prompt("the task")).run }));`;
  const info = new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout;
  const { stdout, stderr } = await project.ivralo(
    ["eval", "--config", `${import.meta.dirname}/../../deno.json`, frontEnd],
    {
      program: Deno.execPath(),
      env: { ...env, DENO_DIR: JSON.parse(new TextDecoder().decode(info)).denoDir },
    },
  );
  assert.ok(stdout, stderr);
  return JSON.parse(stdout);
}

Deno.test("git that needs its config says how to ask, and with the user's yes it finishes", async () => {
  await using project = await freshClone();
  const commands = ["git switch topic", "git submodule update --init"];
  await using model = scriptedModel([
    ...commands.map((command) => sh(command)),
    sh("git switch topic && git branch -u origin/topic && git submodule update --init", { sandbox: false }),
    sh("cat library/notes.md"),
    says("done"),
  ]);
  const { asked, run } = await approvingAll(project, model.env);
  const steps = run.steps.filter(({ kind }) => kind === "tool");
  for (const { failure } of steps.slice(0, 2)) assert.match(failure.message, /config.*sandbox: false/);
  assert.deepEqual(asked, ["leave-sandbox"]);
  assert.deepEqual(steps.slice(2).map(({ confined, exitCode }) => [confined, exitCode]), [[false, 0], [
    true,
    0,
  ]]);
  assert.match((await project.ivralo(["trace", "--full"])).stdout, /not sandboxed/);
});

Deno.test("a command that asks for more where nobody can answer does not run, and the status is 3", async () => {
  await using project = await tempProject();
  const requests = [
    [{ sandbox: false }, ["--allow-shell-net"]],
    [{ sandbox: false, background: true }, []],
    [{ network: true }, []],
    [{ port: freePort() }, []],
  ];
  for (const [request, flags] of requests) {
    await using model = scriptedModel([sh("touch made", request), says("done")]);
    const { code } = await project.ivralo(["run", "--yes", ...flags, "the task"], { env: model.env });
    assert.deepEqual([code, await project.exists("made")], [3, false]);
  }
});
