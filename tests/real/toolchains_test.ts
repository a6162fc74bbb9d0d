// Real toolchains in the real bubblewrap, with no settings of ivralo's, and registries of the test's own.
import assert from "node:assert/strict";
import { outcomes, sh, toolSteps } from "../support/commands.ts";
import { calls } from "../support/model.ts";
import { IVRALO, tempProject } from "../support/project.ts";
import { registries } from "../support/registries.ts";
import { onHost } from "../support/repository.ts";

const node = (program: string) => ({
  start: `echo '{"name": "app", "scripts": {"test": "node test.js"}}' >package.json`,
  add: (word: string) => `${program} add own-${word}`,
  addOffline: `${program} add --offline own-old`,
  test: (word: string) =>
    `echo 'require("assert").equal(require("own-${word}")(), "${word}")' >test.js && ${program} test`,
});
const pythonTest = (word: string) =>
  `.venv/bin/python -c 'import own_${word}; assert own_${word}.word() == "${word}"'`;

/** How each starts a project, adds a package, adds `old` with no network, and builds and runs a test. */
const TOOLCHAINS = {
  "npm": node("npm"),
  "pnpm 10": { ...node("pnpm"), path: Deno.env.get("PNPM_10") },
  "pnpm 12": { ...node("pnpm"), path: Deno.env.get("PNPM_12") },
  "pip": {
    start: "python3 -m venv .venv",
    add: (word: string) => `.venv/bin/pip install own-${word}`,
    // pip always asks the index again, so only a wheel's own address can do without it.
    addOffline: '.venv/bin/pip install "$ORIGIN/files/own_old-1.0.0-py3-none-any.whl"',
    test: pythonTest,
  },
  "uv": {
    start: "uv init -q --bare --name app",
    add: (word: string) => `uv add own-${word}`,
    addOffline: "uv add --offline own-old",
    test: pythonTest,
  },
  "cargo": {
    start: "cargo init -q --lib --name app --vcs none",
    add: (word: string) => `cargo add own-${word} && cargo fetch`,
    addOffline: "cargo add --offline own-old",
    test: (word: string) =>
      `echo '#[test] fn t() { assert_eq!(own_${word}::word(), "${word}") }' >src/lib.rs && cargo test --offline --lib`,
  },
  "Go": {
    start: "go mod init app",
    add: (word: string) => `go get example.com/${word}@v1.0.0`,
    addOffline: "GOPROXY=off go get example.com/old@v1.0.0",
    test: (word: string) =>
      `echo 'package app; import ("testing"; w "example.com/${word}")
      func TestWord(t *testing.T) { if w.Word() != "${word}" { t.Fail() } }' >a_test.go && go test`,
  },
};

/** Every name, mode, time and byte of the home folder, but for ivralo's own cache. */
const FINGERPRINT = `cd; mkdir -p .cache/ivralo; own='-path ./.cache/ivralo -prune -o'
  { find . $own -printf '%p %m %T@ %l\\n'; find . $own -type f -exec sha256sum {} +; } | sort`;

async function projectFor({ path }: { path?: string } = {}, files = {}) {
  const project = await tempProject(files);
  project.env.PATH = [path, Deno.env.get("TOOLCHAINS")].filter(Boolean).join(":");
  return project;
}

function assertNoFailure(steps) {
  for (const { failure, output } of steps) assert.equal(failure, null, `${failure?.message}\n${output}`);
}

/** Options for a run with no `mount` that works, as where the kernel refuses an overlay. */
async function withoutOverlay(project) {
  await project.write("../bin/mount", "#!/bin/sh\nexit 32");
  await Deno.chmod(`${project.base}/bin/mount`, 0o755);
  return { env: { PATH: `${project.base}/bin:${project.env.PATH}` } };
}

/** Options for a run by somebody who owns the test's files, and has no privilege. */
async function asOrdinaryUser(project) {
  await project.write(
    "../as-user",
    `#!/bin/sh\nexec unshare --map-user=1000 --map-group=1000 '${IVRALO}' "$@"`,
  );
  await Deno.chmod(`${project.base}/as-user`, 0o755);
  return { program: `${project.base}/as-user` };
}

for (const [name, tool] of Object.entries(TOOLCHAINS)) {
  Deno.test(`${name} uses the user's cache with no network, fetches into its own, and changes nothing of theirs`, async () => {
    await using project = await projectFor(tool);
    await using registry = await registries(project);
    project.env.ORIGIN = registry.origin;
    await onHost(
      project,
      `mkdir ../other; cd ../other; ${tool.start}; ${tool.add("old")}; ${tool.test("old")}`,
    );
    const before = await onHost(project, FINGERPRINT);
    const options = await asOrdinaryUser(project);
    const script = [
      sh(tool.start),
      sh(tool.addOffline),
      sh(tool.test("old")),
      sh(tool.add("new"), { network: true }),
      sh(tool.test("new")),
    ];
    assertNoFailure(await toolSteps(project, ["--allow-shell-net"], script, options));
    // The next day.
    assertNoFailure(await toolSteps(project, [], [sh(tool.test("new"))], options));
    assert.equal(await onHost(project, FINGERPRINT), before);
    assert.equal(await project.exists(".pnpm-store"), false);
  });

  for (const [where, optionsFor] of [["in a new home", () => ({})], ["with no overlay", withoutOverlay]]) {
    Deno.test(`${name} adds a package, builds and tests ${where}`, async () => {
      await using project = await projectFor(tool);
      await using _registry = await registries(project);
      const before = await onHost(project, FINGERPRINT);
      const script = [sh(tool.start), sh(tool.add("new"), { network: true }), sh(tool.test("new"))];
      assertNoFailure(await toolSteps(project, ["--allow-shell-net"], script, await optionsFor(project)));
      assert.equal(await onHost(project, FINGERPRINT), before);
    });
  }
}

Deno.test("the first go test in a workspace compiles nothing that the user has compiled", async () => {
  await using project = await projectFor();
  await using _registry = await registries(project);
  const { start, add, test } = TOOLCHAINS.Go;
  await onHost(project, `${start}; ${add("old")}; ${test("old")}`);
  const [step] = await toolSteps(project, [], [sh("go test -x")]);
  assert.match(step.output, /^ok/m);
  assert.doesNotMatch(step.output, /compile .*-p (runtime|testing) /);
});

const HOME = {
  "../home/.any tool/cache/old": "theirs\n",
  "../home/.cargo/credentials.toml": "stand-in",
  "../home/.local/share/keyrings/login": "stand-in",
  "../home/.ssh/id_test": "stand-in",
  "../home/.config/tool/settings": "",
  "../elsewhere, too/old": "theirs\n",
  "search.sh": "mv ~/.local/share ~/.local/moved; grep -rs stand-in ~ ~/.cache/ivralo/overlays/",
};

for (
  const [who, optionsFor] of [["whoever runs the tests", () => ({})], ["an ordinary user", asOrdinaryUser]]
) {
  Deno.test(`any tool's folder is copied on write for one workspace, and no credential shows, for ${who}`, async () => {
    await using project = await projectFor({}, { ...HOME, "../second/file": "" });
    const options = { ...await optionsFor(project), env: { TOOL_CACHE: `${project.base}/elsewhere, too` } };
    const before = await onHost(project, FINGERPRINT);
    const both = `~/'.any tool'/cache/old "$TOOL_CACHE/old"`;
    const steps = await toolSteps(project, ["--allow-shell-net"], [
      sh(`cat ${both}`),
      sh(`echo ours | tee -a ${both} >/dev/null; id -u`, { network: true }),
      calls("read_file", { path: `${project.home}/.any tool/cache/old` }),
      sh("echo x >>~/.config/tool/settings"),
      sh("sh search.sh 2>/dev/null; true"),
    ], options);
    const uid = "program" in options ? 1000 : Deno.uid();
    assert.deepEqual(outcomes(steps), [
      "theirs\ntheirs\n",
      `${uid}\n`,
      "1\ttheirs\n2\tours",
      "PERMISSION_DENIED",
      "",
    ]);
    const later = [sh(`cat ${both}`), sh("sh search.sh 2>/dev/null; true")];
    assert.deepEqual(outcomes(await toolSteps(project, [], later, options)), [
      "theirs\nours\ntheirs\nours\n",
      "",
    ]);
    const [other] = await toolSteps(project, [], later.slice(0, 1), {
      ...options,
      cwd: `${project.base}/second`,
    });
    assert.equal(other.output, "theirs\ntheirs\n");
    assert.equal(await onHost(project, FINGERPRINT), before);
    assert.equal(await project.read("../elsewhere, too/old"), "theirs\n");
  });
}

Deno.test("a home with a disk mounted in it is served folder by folder", async () => {
  await using project = await projectFor({}, {
    ...HOME,
    "../home/.tool/disk/.keep": "",
    "../disk/old": "mounted\n",
  });
  const { program } = await asOrdinaryUser(project);
  await project.write(
    "../mounted",
    `#!/bin/sh
    exec unshare -Urm sh -ec 'mount --bind ../disk ~/.tool/disk; exec "$0" "$@"' '${program}' "$@"`,
  );
  await Deno.chmod(`${project.base}/mounted`, 0o755);
  const change = sh(
    'for f in ~/.tool/disk/old ~/.any*/cache/old; do echo ours | tee -a "$f" >/dev/null; cat "$f"; done',
  );
  const steps = await toolSteps(project, [], [change], { program: `${project.base}/mounted` });
  assert.deepEqual(outcomes(steps), ["mounted\nours\ntheirs\nours\n"]);
  assert.equal(await project.read("../disk/old"), "mounted\n");
});

Deno.test("what the user installs after a command failed for want of it is found by the next", async () => {
  await using project = await projectFor({}, HOME);
  const look = sh("cat ~/.any*/cache/late");
  const steps = await toolSteps(project, [], [look, async () => {
    await project.write("../home/.any tool/cache/late", "there\n");
    return look;
  }]);
  assert.deepEqual(outcomes(steps), ["COMMAND_FAILED", "there\n"]);
});

Deno.test("two sessions in one workspace each have an overlay, and the model is told whose a change is", async () => {
  await using project = await projectFor({}, HOME);
  const write = (word: string) => sh(`echo ${word} >~/.cargo/mine; cat ~/.cargo/mine`);
  let inner;
  const outer = await toolSteps(project, [], [write("first"), async () => {
    inner = await toolSteps(project, ["--session", "beside"], [write("second")]);
    return sh("cat ~/.cargo/mine");
  }]);
  assert.match(inner[0].output, /^second\n\[Only this workspace's sandboxed commands.*sandbox: false/);
  assert.equal(outer[1].output, "first\n");
});
