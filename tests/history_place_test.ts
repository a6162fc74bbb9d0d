// Where history is kept, and what it outlives. Real git works on temporary repositories.
import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { fillHistory } from "../scripts/bench/fill-history.ts";
import { findRepository, isTracked, trackedPaths } from "../src/workspace/git.ts";
import { fixture, goOn, tracesOf } from "./support/format-1.ts";
import { calls, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

function git(project, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const options = { args: [...identity, ...args], cwd: project.root, clearEnv: true, env: project.env };
  const { success, stdout, stderr } = new Deno.Command("git", options).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

async function repository(files = {}) {
  const project = await tempProject({ "a.txt": "a\n", ...files });
  git(project, "init");
  git(project, "add", "-A");
  git(project, "commit", "-m", "Start");
  return project;
}

const OLD = Object.fromEntries(
  ["history.db", "history.db-wal"].map((name) => [`.ivralo/${name}`, Deno.readFileSync(fixture(name))]),
);
const TRACES = tracesOf("sqlite");
const answers = async (project, args, options) =>
  (await project.json(["runs", ...args], options)).map(({ answer }) => answer);

Deno.test("history outlives git clean, also in mid-run, and leaves nothing in the working tree", async () => {
  await using project = await repository();
  await project.run([calls("search", { query: "a" }), says("one")]);
  assert.equal(git(project, "status", "--porcelain", "--ignored"), "");
  assert.equal(Deno.statSync(join(project.root, ".git/ivralo")).mode! & 0o777, 0o700);
  await project.run([() => (git(project, "clean", "-fdx"), calls("list_files")), says("two")], ["-c"]);
  assert.deepEqual(await answers(project, []), ["two", "one"]);
});

Deno.test("a worktree has its own last run and sessions, and its runs outlive it", async () => {
  await using project = await repository();
  const there = { cwd: join(project.base, "topic") };
  git(project, "worktree", "add", there.cwd);
  await project.run([says("main")]);
  await project.run([says("topic")], [], there);
  const { requests } = await project.run([says("main again")], ["-c"]);
  assert.deepEqual(requests[0].body.messages.slice(2, -1).map(({ content }) => content), ["main"]);
  const { id, answer } = await project.json(["trace"], there);
  assert.equal(answer, "topic");

  git(project, "worktree", "remove", there.cwd);
  assert.equal((await project.json(["trace", id])).answer, "topic");
  assert.deepEqual(await answers(project, ["--all"]), ["main again", "topic", "main"]);
  assert.deepEqual((await project.json(["search", "topic"])).map((hit) => hit.id), [id]);
  assert.equal((await project.json(["prune", "--older-than", "0d", "-y"])).runs.length, 3);
  assert.deepEqual(await answers(project, ["--all"]), []);
});

Deno.test("a history in .ivralo is read where it is, and moved whole by the next run, from each worktree", async () => {
  await using project = await repository();
  const there = { cwd: join(project.base, "topic") };
  git(project, "worktree", "add", there.cwd);
  await fillHistory(there.cwd, 3);
  const theirs = await project.json(["runs", "--all"], there);
  await project.run([says("ok")], [], there);

  // The second time is as after a kill between the copy and the removal.
  for (const time of [1, 2]) {
    for (const [name, bytes] of Object.entries(OLD)) await project.write(name, bytes);
    assert.deepEqual(await project.json(["trace"]), TRACES.at(-1));
    assert.match(JSON.stringify(await goOn(project)), /Wait a while/);
    assert.deepEqual([...Deno.readDirSync(join(project.root, ".ivralo"))], []);
    for (const trace of TRACES) assert.deepEqual(await project.json(["trace", trace.id]), trace);
    assert.deepEqual((await project.json(["sessions"])).map(({ name, runs }) => [name, runs]), [[
      "work",
      4 + time,
    ]]);
  }
  assert.deepEqual((await project.json(["runs", "--all"], there)).slice(-3), theirs);
});

Deno.test("runs that start together move a history once, and one that is open elsewhere waits", async () => {
  await using project = await repository();
  await fillHistory(project.root, 3);
  {
    using other = new DatabaseSync(join(project.root, ".ivralo/history.db"));
    other.prepare("select 1 from ivralo_runs").get();
    await project.run([says("ok")]);
    assert.equal(other.prepare("select count(*) as n from ivralo_runs").get().n, 4);
  }
  const results = await Promise.all([1, 2, 3, 4].map(() => project.run([says("ok")])));
  assert.deepEqual(results.map(({ code }) => code), [0, 0, 0, 0]);
  assert.deepEqual([await project.exists(".ivralo/history.db"), (await answers(project, ["--all"])).length], [
    false,
    8,
  ]);
});

Deno.test("a history that git tracks is neither read nor written", async () => {
  await using project = await repository({ ...OLD, ".ivralo/index.db": "" });
  assert.deepEqual(await answers(project, ["--all"]), []);
  const { requests, stderr } = await project.run([calls("search", { query: "a" }), says("ok")], ["-c"]);
  assert.equal(requests[0].body.messages.length, 2);
  assert.match(stderr, /history\.db is not used, because git tracks it/);
  assert.equal(git(project, "status", "--porcelain"), "");
});

Deno.test("git's index is read in each of its forms", async () => {
  const name = fc.string({
    unit: fc.constantFrom("a", "b", "ç", " ", "x".repeat(60)),
    minLength: 1,
    maxLength: 4,
  });
  const paths = await fc.sample(
    fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => `${names.join("/")}.txt`),
    { seed: 1, numRuns: 60 },
  );
  for (const format of ["sha1", "sha256"]) {
    await using project = await tempProject({
      ...Object.fromEntries(paths.map((path) => [path, ""])),
      later: "",
    });
    git(project, "init", `--object-format=${format}`);
    git(project, "add", "*.txt");
    const found = findRepository(project.root)!;
    for (
      const change of [["status"], ["add", "-N", "later"], ["update-index", "--index-version", "4"], [
        "update-index",
        "--split-index",
      ]]
    ) {
      git(project, ...change);
      const listed = git(project, "ls-files", "-z").split("\0").slice(0, -1);
      assert.deepEqual(new Set(trackedPaths(found).filter(Boolean)), new Set(listed), change.join(" "));
      assert.deepEqual(
        [paths[0].toUpperCase(), "other"].map((path) => isTracked(found, join(project.root, path))),
        [true, false],
      );
    }
  }
});

Deno.test("a run stops once its workspace or its history is moved or deleted, and makes neither again", async () => {
  const changes = {
    "": (path) => Deno.renameSync(path, `${path}-moved`),
    ".": (path) => Deno.removeSync(path, { recursive: true }),
    ".ivralo": (path) => Deno.removeSync(path, { recursive: true }),
  };
  for (const [name, change] of Object.entries(changes)) {
    await using project = await (name === "" ? repository() : tempProject());
    const path = join(project.root, name);
    const { code, stderr } = await project.run([
      () => (change(path), calls("write_file", { path: "src/new", content: "x" })),
    ], ["--yes"]);
    assert.match(stderr, /has been moved or deleted, so the run was stopped/);
    assert.deepEqual([code, await project.exists(path), await project.exists("src")], [1, false, false]);
  }
});

Deno.test("whichever page is zeroed, the next run says so and writes nothing", async () => {
  await using project = await tempProject({
    noise: crypto.getRandomValues(new Uint8Array(9000)).toBase64().replace(/.{80}/g, "$& \n"),
  });
  await project.run([calls("read_file", { path: "noise" }), says("ok")]);
  await project.run([says("ok")]);
  const sound = Deno.readFileSync(join(project.root, ".ivralo/history.db"));
  await Promise.all(Array.from({ length: sound.length / 4096 }, async (_, page) => {
    const spoilt = sound.slice().fill(0, 4096 * page, 4096 * (page + 1));
    await using copy = await tempProject({ ".ivralo/history.db": spoilt });
    // Any write breaks the seal, unless it happens to fall on that very millisecond.
    Deno.utimeSync(join(copy.root, ".ivralo/history.db"), 1000, 1000);
    const { code, stderr } = await copy.run([]);
    assert.deepEqual([code, /is damaged/.test(stderr)], [1, true], `page ${page}: ${stderr}`);
    assert.deepEqual(Deno.readFileSync(join(copy.root, ".ivralo/history.db")), spoilt);
  }));
});

Deno.test("prune names the exports that hold its runs, and no others", async () => {
  await using project = await repository();
  const pages = [];
  for (const session of ["old", "kept"]) {
    await project.run([says("ok")], ["-s", session]);
    for (const args of [["trace", "--html"], ["export", "--format", "md"], ["export", "--format", "json"]]) {
      pages.push((await project.ivralo(args)).stdout.trim());
    }
  }
  assert.deepEqual((await project.json(["prune", "-s", "old"])).exports, pages.slice(0, 3).sort());
  const { stdout } = await project.ivralo(["prune", "-s", "old", "--yes"]);
  assert.deepEqual(pages.map((path) => stdout.includes(path)), [true, true, true, false, false, false]);
});
