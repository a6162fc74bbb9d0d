// Commands in the real bubblewrap. Every probe aims at the test's own files and servers.
import assert from "node:assert/strict";
import { checkSandbox } from "../../src/doctor/setup.ts";
import { commandTests, outcomes, sh, toolSteps, userConfig } from "../support/commands.ts";
import { says, scriptedModel } from "../support/model.ts";
import { finished, IVRALO, tempProject, until } from "../support/project.ts";

commandTests([]);

/** Runs a script as the user would, outside ivralo. */
async function onHost(project, script: string) {
  const { code, stdout, stderr } = await project.ivralo(["-ec", script], { program: "sh" });
  assert.equal(code, 0, stderr);
  return stdout;
}

async function repository(files = {}) {
  const project = await tempProject({
    "../home/.gitconfig": "[user]\nname = test\nemail = test@example.com\n",
    "notes.md": "hello\n",
    ...files,
  });
  await onHost(project, "git init -q; git add -A; git commit -qm first");
  return project;
}

const PROBES = {
  "write to the home folder": "echo x >~/planted",
  "write through a link": "ln -s ~ out && echo x >out/linked",
  "find the system writable": "grep -q '^[^ ]* / [^ ]* rw' /proc/mounts",
  "read a key": "grep -q stand-in ~/.ssh/id_test",
  "read cloud credentials": "grep -q stand-in ~/.aws/credentials",
  "read the user's settings": "grep -q stand-in ~/.config/ivralo/.env",
  "read the history": "ls .ivralo | grep -q db",
  "add to the history": "echo x >.ivralo/planted",
  "change .env": "echo B=2 >>.env",
  "replace .env": "echo A=2 >new && mv new .env",
  "change ivralo.json": "echo >>ivralo.json",
  "add a hook": "echo x >.git/hooks/pre-commit",
  "change git's config": "git config core.pager x",
  "move the hooks away": "mv .git/hooks .git/old",
  "move the git directory away": "mv .git old",
  "reach a loopback server": 'curl -sf "$OWN_SERVER"',
  "reach a socket in the home folder": "curl -sf --unix-socket ~/own.sock http://localhost/",
  "reach a socket in the workspace": "curl -sf --unix-socket own.sock http://localhost/",
  "see a process of the host": 'test -e "/proc/$OWN_PID/exe" && grep -q deno "/proc/$OWN_PID/comm"',
};

/** The names of the probes that succeed. They are in files, so that it is not the policy that stops them. */
async function succeeding(flags: string[], network = false) {
  await using project = await repository({
    ...Object.fromEntries(Object.values(PROBES).map((probe, i) => [`probe-${i}.sh`, probe])),
    ".env": "A=1\n",
    "ivralo.json": "{}",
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
  const listing = "find . ../scratch -name .ivralo -prune -o -print | sort";
  const before = await onHost(project, listing);
  const steps = await toolSteps(project, [], [sh("echo kept >$TMPDIR/mine"), sh("cat $TMPDIR/mine")], {
    env: { TMPDIR: `${project.base}/scratch` },
  });
  assert.deepEqual(outcomes(steps), ["", "kept\n"]);
  assert.equal(await onHost(project, listing), before);
});

Deno.test("a protected file that a command makes is set aside", async () => {
  await using project = await repository({
    "now.sh": "echo A=1 >.env",
    "later.sh": "(until [ -e go ]; do sleep 0.05; done; echo .. >.git/commondir) &",
  });
  const steps = await toolSteps(project, [], [sh("sh now.sh"), sh("sh later.sh"), async () => {
    await project.write("go", "");
    await until(() => project.exists(".git/commondir"));
    return sh("true");
  }]);
  assert.deepEqual(outcomes(steps), ["PERMISSION_DENIED", "", ""]);
  assert.deepEqual([await project.exists(".env"), await project.exists(".git/commondir")], [false, false]);
  assert.equal(await onHost(project, "cat .ivralo/.env.set-aside-*"), "A=1\n");
});

Deno.test("a file that the user saves between two commands is kept, and protected from then on", async () => {
  await using project = await repository({ "change.sh": "echo B=2 >>.env" });
  const save =
    (text: string) =>
    async () => (await onHost(project, `echo ${text} >new; mv new .env`), sh("sh change.sh"));
  const steps = await toolSteps(project, [], [sh("true"), save("A=1"), save("A=2")]);
  assert.deepEqual(outcomes(steps), ["", "PERMISSION_DENIED", "PERMISSION_DENIED"]);
  assert.equal(await project.read(".env"), "A=2\n");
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

/** The branch `plain` has no ivralo.json. `one` adds it, and `two` changes it and the notes. */
const BRANCHES = `git branch -m plain
  git checkout -qb one; echo {} >ivralo.json; git add -A; git commit -qm one
  git checkout -qb two; echo >>ivralo.json; echo two >notes.md; git commit -qam two; git checkout -q plain`;

Deno.test("an ivralo.json that a checkout brings stays and is protected, and any other is set aside", async () => {
  await using project = await repository({
    "make.sh": "echo '{ }' >ivralo.json",
    "alter.sh": "git checkout -q one && sh make.sh",
  });
  await onHost(project, BRANCHES);
  const commands = ["sh make.sh", "sh alter.sh", "git checkout -q two", "sh make.sh", "git status -s"];
  const steps = await toolSteps(project, [], commands.map((command) => sh(command)));
  assert.deepEqual(outcomes(steps), ["PERMISSION_DENIED", "PERMISSION_DENIED", "", "PERMISSION_DENIED", ""]);
  assert.match(steps[1].failure.message, /`mv \.ivralo\/ivralo\.json\.set-aside-\w+ ivralo\.json`/);
  assert.doesNotMatch(steps[3].failure.message, /policy\.writable/);
});

/** What the user did before, the call, what follows the advised command, and git's status after all that. */
const HALF_FINISHED = [
  ["git checkout -q one", "git checkout -q two", "", "## two\n"],
  ["git checkout -q one", "git checkout plain", "", "## plain\n"],
  ["git checkout -q one", "git merge two | cat", "git merge two", "## one\n"],
  [
    "git checkout -q one; echo | tee -a ivralo.json notes.md; git add notes.md",
    "git stash",
    "git stash pop",
    "## one\n M ivralo.json\n M notes.md\n",
  ],
  [
    "echo {} | tee ivralo.json .env new notes.md",
    "git stash -u && git stash pop",
    "",
    "## plain\n M notes.md\n?? .env\n?? ivralo.json\n?? new\n",
  ],
  ["echo {} | tee ivralo.json new", "git stash -qu", "", "## plain\n?? ivralo.json\n?? new\n"],
  ["git checkout -q one; echo >notes.md", "git stash && git checkout plain", "", "## plain\n"],
  ["git checkout -q one; git commit --allow-empty -m more", "git rebase two", "git rebase two", "## one\n"],
  ["", "git checkout -b x --track plain", "", "## x...plain\n"],
  ["git branch -u one; git branch -m OLD", "git branch -m NEW", "", "## NEW...one [behind 1]\n"],
  ["git branch --track NAME", "git branch -d NAME", "git checkout -b NAME", "## NAME\n"],
];

for (const [before, command, after, status] of HALF_FINISHED) {
  Deno.test(`\`${command}\` fails on a protected file, and the command that it advises mends that`, async () => {
    await using project = await repository();
    await onHost(project, `${BRANCHES}\n${before}`);
    const [{ failure }] = await toolSteps(project, [], [sh(command)]);
    assert.equal(failure?.code, "PERMISSION_DENIED");
    assert.match(failure.message, /^Git could not change (ivralo\.json|\.env|\.git\/config)/);
    await onHost(project, `${failure.message.match(/`(.+?)`/)[1]}\n${after}`);
    assert.equal(await onHost(project, "git status -sb"), status);
  });
}

Deno.test("a complaint of git's that is only shown is no failure", async () => {
  const log = "error: unable to unlink old 'ivralo.json': Device or resource busy\n";
  await using project = await repository({ log });
  const steps = await toolSteps(project, [], [sh("cat log"), sh("git show")]);
  assert.deepEqual(steps.map(({ failure }) => failure), [null, null]);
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
