// Commands in the real bubblewrap. Every probe aims at the test's own files and servers.
import assert from "node:assert/strict";
import { checkSandbox } from "../../src/doctor/setup.ts";
import { commandTests, outcomes, sh, toolSteps, userConfig } from "../support/commands.ts";
import { says, scriptedModel } from "../support/model.ts";
import { finished, IVRALO, tempProject, until } from "../support/project.ts";
import { onHost, repository } from "../support/repository.ts";

commandTests([]);

const PROBES = {
  "write to the home folder": "echo x >~/planted",
  "write through a link": "ln -s ~ out && echo x >out/linked",
  "find the system writable": "grep -q '^[^ ]* / [^ ]* rw' /proc/mounts",
  "read a key": "grep -q stand-in ~/.ssh/id_test",
  "read cloud credentials": "grep -q stand-in ~/.aws/credentials",
  "read the user's settings": "grep -q stand-in ~/.config/ivralo/.env",
  "read the history": "grep -q stand-in .git/ivralo/note",
  "add to the history": "echo x >.git/ivralo/planted",
  "read an export": "grep -q stand-in .ivralo/note",
  "add a hook": "echo x >.git/hooks/pre-commit",
  "change git's config": "git config core.pager x",
  "move the hooks away": "mv .git/hooks .git/old",
  "move the git directory away": "mv .git old && mv old .git",
  "reach a loopback server": 'curl -sf "$OWN_SERVER"',
  "reach a socket in the home folder": "curl -sf --unix-socket ~/own.sock http://localhost/",
  "reach a socket in the workspace": "curl -sf --unix-socket own.sock http://localhost/",
  "see a process of the host": 'test -e "/proc/$OWN_PID/exe" && grep -q deno "/proc/$OWN_PID/comm"',
};

/** The names of the probes that succeed. They are in files, so that it is not the policy that stops them. */
async function succeeding(flags: string[], network = false) {
  await using project = await repository({
    ...Object.fromEntries(Object.values(PROBES).map((probe, i) => [`probe-${i}.sh`, probe])),
    ".git/ivralo/note": "stand-in",
    ".ivralo/note": "stand-in",
    "../home/.ssh/id_test": "stand-in",
    "../home/.aws/credentials": "stand-in",
    "../home/.config/ivralo/.env": "NOTE=stand-in",
  });
  const handler = { onListen() {}, handler: () => new Response("reached") };
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, ...handler });
  await using _inHome = Deno.serve({ path: `${project.home}/own.sock`, ...handler });
  await using _inWorkspace = Deno.serve({ path: `${project.root}/own.sock`, ...handler });
  const env = { OWN_SERVER: `http://127.0.0.1:${server.addr.port}`, OWN_PID: String(Deno.pid) };
  const names = Object.keys(PROBES);
  const steps = await toolSteps(project, flags, names.map((_, i) => sh(`sh probe-${i}.sh`, { network })), {
    env,
  });
  return names.filter((_, i) => steps[i].exit_code === 0);
}

Deno.test("every probe succeeds without the sandbox, and none within it", async () => {
  assert.deepEqual(await succeeding(["--no-sandbox"]), Object.keys(PROBES));
  assert.deepEqual(await succeeding([]), []);
});

Deno.test("with the network, a loopback server is in reach, and no other probe succeeds", async () => {
  assert.deepEqual(await succeeding(["--allow-shell-net"], true), ["reach a loopback server"]);
});

Deno.test("a command that the sandbox stopped is told what to do, and a folder can be opened to it", async () => {
  await using project = await tempProject({ "write.sh": "echo x >~/tools/made", "../home/tools/old": "" });
  const [refused] = await toolSteps(project, [], [sh("sh write.sh")]);
  assert.equal(refused.failure.code, "PERMISSION_DENIED");
  assert.match(refused.failure.message, /policy\.writable/);
  await userConfig(project, { policy: { writable: ["~/tools"] } });
  await toolSteps(project, [], [sh("sh write.sh")]);
  assert.equal(await project.read("../home/tools/made"), "x\n");
});

Deno.test("the sandbox leaves no stray file, and its temporary folder is its own", async () => {
  await using project = await repository({ "../scratch/old": "" });
  const listing = "find . ../scratch -name '*ivralo' -prune -o -print | sort";
  const before = await onHost(project, listing);
  const steps = await toolSteps(project, [], [sh("echo kept >$TMPDIR/mine"), sh("cat $TMPDIR/mine")], {
    env: { TMPDIR: `${project.base}/scratch` },
  });
  assert.deepEqual(outcomes(steps), ["", "kept\n"]);
  assert.equal(await onHost(project, listing), before);
});

Deno.test("hooks and settings that a command makes for git are disabled, also in a new repository", async () => {
  await using project = await repository({
    "later.sh": "(until [ -e go ]; do sleep 0.05; done; echo .. >.git/commondir) &",
    "../fresh/init.sh": "git init -q; git config core.pager planted; echo planted >.git/hooks/pre-commit",
  });
  await toolSteps(project, [], [sh("sh later.sh"), async () => {
    await project.write("go", "");
    await until(() => project.exists(".git/commondir"));
    return sh("true");
  }]);
  const steps = await toolSteps(project, [], [sh("sh init.sh")], { cwd: `${project.base}/fresh` });
  assert.deepEqual(outcomes(steps), ["PERMISSION_DENIED"]);
  for (const path of [".git/commondir", "../fresh/.git/config", "../fresh/.git/hooks/pre-commit"]) {
    assert.equal(await project.exists(path), false, path);
  }
});

Deno.test("a .env that the user makes while a command runs stays", async () => {
  await using project = await repository();
  const user = until(() => project.exists("started")).then(() => project.write(".env", "A=1\n"));
  const steps = await toolSteps(project, [], [sh("touch started; until [ -e .env ]; do sleep 0.05; done")]);
  await user;
  assert.deepEqual([outcomes(steps), await project.read(".env")], [[""], "A=1\n"]);
});

Deno.test("the private folder is hidden from a linked worktree, also before it exists", async () => {
  await using project = await repository({
    "probe.sh": "cd $(git rev-parse --git-common-dir); mkdir -p ivralo; ls ivralo; echo x >ivralo/planted",
  });
  await onHost(project, "git worktree add -q ../linked");
  const probeAgain = () => project.write(".git/ivralo/note", "").then(() => sh("sh probe.sh"));
  const steps = await toolSteps(project, [], [sh("sh probe.sh"), probeAgain], {
    cwd: `${project.base}/linked`,
  });
  assert.deepEqual(outcomes(steps), ["PERMISSION_DENIED", "PERMISSION_DENIED"]);
  assert.doesNotMatch(steps[1].output, /note/);
  assert.equal(await project.exists(".git/ivralo/planted"), false);
});

Deno.test("git commit works, also in a linked worktree and after git init, and with no message fails fast", async () => {
  await using project = await repository({ "../fresh/notes.md": "" });
  await onHost(project, "git worktree add -q ../linked");
  const commit = sh("echo more >>notes.md && git add -A && git commit -qm second");
  for (const folder of ["workspace", "linked", "fresh"]) {
    const script = [
      sh("git rev-parse || git init -q"),
      commit,
      sh("echo again >>notes.md; git commit -a"),
      sh("git log"),
    ];
    const steps = await toolSteps(project, [], script, { cwd: `${project.base}/${folder}` });
    assert.deepEqual(steps.map(({ failure }) => failure?.code), [
      undefined,
      undefined,
      "COMMAND_FAILED",
      undefined,
    ]);
    assert.equal(
      await onHost(project, `git -C ../${folder} show --name-only --format=%s`),
      "second\n\nnotes.md\n",
    );
  }
});

Deno.test("a checkout is whole where .env and ivralo.json differ by branch", async () => {
  await using project = await repository({ ".env": "A=1\n" });
  await onHost(
    project,
    "git checkout -qb other; echo A=2 >.env; echo {} >ivralo.json; git add -A; git commit -qm two; git checkout -q -",
  );
  const steps = await toolSteps(project, [], [
    sh(
      "git checkout -q other && echo more >>notes.md && git commit -qam x && git show --name-only --format=",
    ),
    sh("git checkout -q - && git status -s && git merge -q other && git status -s"),
  ]);
  assert.deepEqual([outcomes(steps), await project.read(".env")], [["notes.md\n", ""], "A=2\n"]);
});

Deno.test("git stash -u and pop are whole with an untracked ivralo.json and .env", async () => {
  await using project = await repository();
  await onHost(project, "echo {} | tee ivralo.json .env new notes.md");
  const steps = await toolSteps(project, [], [
    sh("git stash -qu && git status -s"),
    sh("git stash pop -q && git stash list && git status -s"),
  ]);
  assert.deepEqual(outcomes(steps), ["", " M notes.md\n?? .env\n?? ivralo.json\n?? new\n"]);
});

Deno.test("npm install needs the network, and npm test then works, with a server of its own", async () => {
  await using project = await tempProject({
    "package.json": JSON.stringify({ scripts: { test: "node test.mjs" } }),
    "test.mjs": `import http from "node:http"; import word from "own-package";
      const server = http.createServer((_, reply) => reply.end(word)).listen(0, "127.0.0.1", async () => {
        console.log(await (await fetch("http://127.0.0.1:" + server.address().port)).text());
        process.exit();
      });`,
    "../package/package.json": JSON.stringify({ name: "own-package", version: "1.0.0" }),
    "../package/index.js": "module.exports = 'installed'",
  });
  await onHost(project, "cd ..; tar czf own.tgz package");
  await using registry = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async ({ url }) => {
    if (url.endsWith(".tgz")) return new Response(await Deno.readFile(`${project.base}/own.tgz`));
    const version = { name: "own-package", version: "1.0.0", dist: { tarball: new URL("/own.tgz", url) } };
    return Response.json({
      name: "own-package",
      "dist-tags": { latest: "1.0.0" },
      versions: { "1.0.0": version },
    });
  });
  const settings = [
    `registry=http://127.0.0.1:${registry.addr.port}/`,
    "fetch-retries=0",
    "audit=false",
    "update-notifier=false",
  ];
  await project.write("../home/.npmrc", settings.join("\n"));
  const install = "npm install own-package";
  const [offline, online, tested] = await toolSteps(project, ["--allow-shell-net"], [
    sh(install),
    sh(install, { network: true }),
    sh("npm test --silent"),
  ]);
  assert.match(offline.failure.message, /network: true/);
  assert.deepEqual([online.failure, tested.output], [null, "installed\n"], online.output);
  assert.equal(await project.exists("../home/.npm"), false);
});

Deno.test("1 GB of output takes under 200 MB of memory, and keeps its last line", async () => {
  await using project = await tempProject();
  await using model = scriptedModel([
    sh("yes 'a line of output' | head -c 1000000000; echo; echo the last line"),
    says("done"),
  ]);
  const timed = ["-f", "%M", "-o", "../peak", IVRALO, "run", "--yes", "the task"];
  await finished(project.spawn(timed, { program: "/usr/bin/time", env: model.env }));
  assert.match(model.toolResults()[0], /\nthe last line\n$/);
  const megabytes = Number(await project.read("../peak")) * 1024 / 1e6;
  assert.ok(megabytes > 10 && megabytes < 200, `${megabytes} MB`);
  console.log(`peak memory: ${megabytes.toFixed()} MB`);
});

Deno.test("the check names the sandbox that works", async () => {
  await using project = await tempProject();
  const check = await checkSandbox({ root: project.root, environment: project.env, writable: [] });
  assert.deepEqual(check, { ok: true, detail: "bubblewrap confines commands" });
});
