import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { privateFolder } from "../src/workspace/paths.ts";
import { calls, says, scriptedModel } from "./support/model.ts";
import { finished, IVRALO, IVRALO_SANDBOXED, tempProject, until } from "./support/project.ts";

const shell = (command) => calls("shell", { command });
const GIT = "git -c user.name=a -c user.email=a@example.test -c protocol.file.allow=always";
const COMMIT = `git init -q . && git add -A && ${GIT} commit -qm start`;

async function sh(project, script, cwd = project.root) {
  const options = { args: ["-c", script], cwd, env: project.env, stdout: "piped", stderr: "piped" };
  const { code, stdout, stderr } = await finished(new Deno.Command("sh", options).spawn());
  assert.equal(code, 0, stderr);
  return stdout;
}

function tree(folder) {
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name).filter((name) =>
    !/^\.(git|ivralo)$/.test(name)
  );
  return Object.fromEntries(names.map((name) => {
    const path = join(folder, name);
    const { isSymlink, isDirectory, mode } = Deno.lstatSync(path);
    if (isSymlink) return [name, Deno.readLinkSync(path)];
    return [name, [mode, isDirectory ? tree(path) : Deno.readFileSync(path).toBase64()]];
  }));
}

async function undo(project, args = [], options = {}) {
  const { code, stdout, stderr } = await project.ivralo(["undo", "--yes", ...args], options);
  assert.equal(code, 0, stderr);
  return stdout;
}

const listed = async (project, id = "last") =>
  (await project.json(["changes", id])).files.map(({ path, status, step }) => `${status} ${path} ${step}`);

Deno.test("undo brings back the work and the keys that a command destroyed", async () => {
  await using project = await tempProject({
    "src/a.js": "old\n",
    ".env.example": "KEY=\n",
    ".gitignore": ".env.local\nout/\n",
  });
  await sh(
    project,
    `mkdir out && echo 1 > out/tracked && git init -q && git add -f out/tracked && ${COMMIT}`,
  );
  await sh(
    project,
    "echo work | tee src/a.js src/new.js out/tracked; echo MY=sesame-opens > .env.local; git add src/a.js",
  );
  const before = tree(project.root);
  await project.write("../copy.sh", "cp .env.example .env.local");
  for (const command of ["git checkout .", "git reset --hard", "rm -rf src", "sh ../copy.sh"]) {
    await project.run([shell(command), says("done")], ["--yes"]);
    assert.notDeepEqual(tree(project.root), before, command);
    assert.doesNotMatch((await project.ivralo(["changes"])).stdout, /sesame/);
    const index = await sh(project, "cksum .git/index; git for-each-ref");
    await undo(project);
    assert.deepEqual(tree(project.root), before, command);
    assert.equal(await sh(project, "cksum .git/index; git for-each-ref"), index);
  }
});

Deno.test("a run's changes are shown, undone only when asked, told to the model, and pruned", async () => {
  await using project = await tempProject({
    "a.txt": "one\n",
    "gone.txt": "bye\n",
    "node_modules/x/i.js": "",
  });
  await sh(project, `echo node_modules > .gitignore && ${COMMIT}`);
  const secret = { env: { MY_TOKEN: "hunter2-hunter2-77" } };
  const { stderr } = await project.run(
    [
      calls("write_file", { path: "new/b.txt", content: "b\n" }),
      shell(`echo $MY_TOKEN two > a.txt; rm gone.txt; ${GIT} commit -qam 'Say two'`),
      says("done"),
    ],
    ["--yes"],
    secret,
  );
  assert.deepEqual(await listed(project), ["modified a.txt 5", "deleted gone.txt 5", "added new/b.txt 3"]);
  assert.match(stderr, /changed: 3 files.*\n {2}modified {2}a\.txt/);
  assert.match((await project.ivralo(["changes"], secret)).stdout, /-one\n\+\[masked secret\] two\n/);
  assert.match((await project.ivralo(["trace"])).stdout, /deleted +gone\.txt +step 5/);
  assert.match(
    (await project.ivralo(["trace", "--html", "--out", "-"])).stdout,
    /gone\.txt<\/code><a href="#step-5"/,
  );
  const after = tree(project.root);
  assert.equal((await project.ivralo(["undo"])).code, 2);
  assert.deepEqual(tree(project.root), after);

  const { id } = await project.json(["changes"]);
  assert.match(await undo(project), /[0-9a-f]{7} commit: Say two[^]*node_modules\//);
  assert.equal(await project.exists("new"), false);
  const told = async () => (await project.run([says("ok")], ["-c"])).requests[0].body.messages.at(-1).content;
  assert.match(await told(), /undo.*"a\.txt", "gone\.txt", "new\/b\.txt"/);
  assert.equal((await project.ivralo(["replay", "--offline"])).code, 0);
  assert.equal(await told(), "the task");
  await undo(project, [id]);
  assert.deepEqual(tree(project.root), after);

  const store = join(privateFolder(project.root), "checkpoints/checkpoints.db");
  assert.equal(Deno.statSync(store).mode & 0o077, 0);
  assert.ok(Buffer.from(Deno.readFileSync(store)).includes("hunter2"));
  assert.equal((await project.ivralo(["prune", "-s", "default", "--yes"])).code, 0);
  assert.ok(!Buffer.from(Deno.readFileSync(store)).includes("hunter2"));
});

/** Enough files for the workspace to be watched, not scanned whole. */
const FILLER = Object.fromEntries(Array.from({ length: 400 }, (_, i) => [`lib/${i % 8}/${i}.js`, `${i}\n`]));

Deno.test("what the user changes during or after a run stays", async () => {
  await using project = await tempProject({ ...FILLER, a: "0", b: "0", c: "0", d: "0" });
  const user = (script, reply) => async () => (await sh(project, script), reply);
  await project.run([
    shell("printf 1 | tee a b c"),
    user("printf mine | tee b d own", shell("printf 2 > b")),
    user("printf mine > late", says("done")),
  ], ["--yes"]);
  await project.write("c", "mine");
  assert.match(await undo(project), /changed afterwards:\n {2}c\n/);
  assert.equal(await sh(project, "cat a b c d own late"), `0${"mine".repeat(5)}`);
});

Deno.test("undo deletes nothing that was ignored before, and writes through no link", async () => {
  await using project = await tempProject({
    ".gitignore": "data/\n",
    "data/x": "x",
    "data/y": "y",
    "dir/f": "f",
  });
  await project.run([shell("sleep 0.1"), says("done")], ["--yes"]);
  await project.run([shell("rm .gitignore dir/f; mv data/y y"), says("done")], ["--yes"]);
  await sh(project, "rmdir dir; ln -s ../home dir");
  assert.match(await undo(project), /in the way now:\n {2}dir\/f/);
  assert.equal(await sh(project, "cat .gitignore data/x y"), "data/\nxy");
  assert.equal(await project.exists("../home/f"), false);
});

Deno.test("two runs at once each have their own changes", async () => {
  await using project = await tempProject({ a: "0", b: "0" });
  const wait = "printf 1 > a; until test -e ../go; do sleep 0.02; done";
  const first = project.run([shell(wait), says("done")], ["--yes", "-s", "first"]);
  await until(async () => await project.read("a") === "1");
  await project.run([shell("printf 1 > b"), says("done")], ["--yes", "-s", "second"]);
  await project.write("../go", "");
  await first;
  await undo(project, ["-s", "first"]);
  assert.equal(await sh(project, "cat a b"), "01");
  assert.deepEqual(await listed(project), ["modified b 3"]);
});

Deno.test("a run that only reads saves nothing, and one that cannot save changes nothing", async () => {
  await using project = await tempProject({ a: "0" });
  await project.run([shell("cat a"), calls("write_file", { path: "b", content: "" }), says("done")]);
  const folder = join(privateFolder(project.root), "checkpoints");
  assert.equal(await project.exists(folder), false);
  // A limit on the size of files stands in for a full disk.
  await sh(project, "head -c 8000000 /dev/urandom > big");
  await project.write("../small", `#!/bin/sh\ntrap '' XFSZ; ulimit -f 4000; exec '${IVRALO}' "$@"\n`);
  await sh(project, "chmod +x ../small");
  const { code, stderr } = await project.run([shell("rm a")], ["--yes"], {
    program: join(project.base, "small"),
  });
  assert.equal(code, 1);
  assert.match(stderr, /could not be saved for undo/);
  assert.equal(await project.read("a"), "0");
});

Deno.test("a run that makes the repository can be undone", async () => {
  await using project = await tempProject({ a: "0" });
  await sh(project, "rmdir .git");
  await project.run([shell(`printf 1 > a; ${COMMIT}`), says("done")], ["--yes"]);
  assert.match(await undo(project), /commit \(initial\): start/);
  assert.equal(await project.read("a"), "0");
});

Deno.test("the sandboxed build undoes its edits", async () => {
  await using project = await tempProject({ a: "one\r\n" });
  const options = { program: IVRALO_SANDBOXED };
  await project.run([calls("edit_file", { path: "a", old_text: "one", new_text: "two" }), says("done")], [
    "--yes",
  ], options);
  assert.equal(await project.read("a"), "two\r\n");
  await undo(project, [], options);
  assert.equal(await project.read("a"), "one\r\n");
});

const path = fc.constantFrom(
  "a",
  "b c",
  "ü",
  "dir",
  "dir/a",
  "dir/deep",
  "dir/deep/z",
  "sub/a",
  "lib/1",
  "lib/1/1.js",
  "new/x",
);
const call = fc.oneof(
  fc.tuple(path, fc.string()).map(([path, content]) => calls("write_file", { path, content })),
  path.map((path) => calls("edit_file", { path, old_text: "one", new_text: "two" })),
  fc.tuple(
    path,
    path,
    fc.constantFrom(
      'printf "x\\r\\n" >> "$A"',
      'printf "\\0\\377" > "$A"',
      ': > "$A"',
      'rm -rf "./$A"',
      'mv "$A" "$B"',
      'chmod 751 "$A"',
      'ln -s "$B" "$A"',
      'ln -s /no/such/place "$A.link"',
      'rm -rf "./$A"; mkdir -p "$A/in"; echo 1 > "$A/in/f"',
      'rm -rf "./$A"; echo 1 > "$A"',
    ),
  ).map(([a, b, command]) => shell(command.replaceAll("$A", a).replaceAll("$B", b))),
);

const SETUPS = {
  "no git": "rmdir .git",
  "text=auto": `echo '* text=auto' > .gitattributes && ${COMMIT}`,
  "a linked worktree": `${COMMIT} && git worktree add -q ../linked`,
  "a submodule":
    `mv sub ../sub && (cd ../sub && ${COMMIT}) && git init -q && ${GIT} submodule -q add ../sub sub && ${COMMIT}`,
  "a killed run": COMMIT,
};

for (const [name, setup] of Object.entries(SETUPS)) {
  Deno.test(`any mix of changes can be undone, and done again: ${name}`, async () => {
    await using project = await tempProject({
      ...FILLER,
      a: "one\r\n",
      "b c": "",
      "dir/a": "one\n",
      "dir/deep/z": "one",
      "sub/a": "one",
    });
    await sh(project, setup);
    const cwd = name === "a linked worktree" ? join(project.base, "linked") : project.root;
    const before = tree(cwd);
    for (
      const script of await fc.sample(fc.array(call, { minLength: 15, maxLength: 25 }), {
        seed: name.length,
        numRuns: 2,
      })
    ) {
      const last = name === "a killed run" ? shell("rm -rf lib/2; echo 1 > killed; sleep 60") : says("done");
      await using model = scriptedModel([...script, last]);
      const child = project.spawn(["run", "--yes", "--no-sandbox", "the task"], { cwd, env: model.env });
      if (name === "a killed run") {
        await until(() => project.exists("killed")).finally(() => child.kill("SIGKILL"));
      }
      await finished(child);
      const after = tree(cwd);
      assert.notDeepEqual(after, before);
      for (const wanted of [before, after, before]) {
        const said = await undo(project, [], { cwd });
        assert.deepEqual(tree(cwd), wanted, said);
      }
    }
  });
}

Deno.test("a secret stays one after a run has deleted its file", async () => {
  await using project = await tempProject({ ".env.local": "DB_PASSWORD=correct-horse-77\n" });
  await project.write("../move.sh", "mv .env.local backup.txt");
  await project.run([shell("sh ../move.sh"), says("done")], ["--yes"]);
  assert.match((await project.ivralo(["changes"])).stdout, /\+DB_PASSWORD=\[masked secret\]/);
  const { toolResults } = await project.run([calls("read_file", { path: "backup.txt" }), says("done")]);
  assert.match(JSON.stringify(toolResults()), /DB_PASSWORD=\[masked secret\]/);
});
