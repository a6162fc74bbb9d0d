import assert from "node:assert/strict";
import type { Project } from "./support/calls.ts";
import { calls, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const hits = (project: Project, ...args: string[]) => project.json(["search", ...args]);
const texts = async (project: Project, ...args: string[]) =>
  (await hits(project, ...args)).map(({ text }) => text);

Deno.test("a run is found by its prompt, answer, command, output or failure", async () => {
  await using project = await tempProject({ "log.txt": "fine\nconnection was refused by parseConfig\n" });
  await project.run(
    [calls("shell", { command: "cat log.txt" }), calls("read_file", { path: "absent" }), says("A walrus.")],
    [],
    { input: "about the gazebo" },
  );
  const where = async (...words: string[]) =>
    (await hits(project, ...words)).map(({ part, tool, line }) => [part, tool, line]);
  assert.deepEqual(await where("gazebo"), [["prompt", null, 3]]);
  assert.deepEqual(await where("WALR"), [["answer", null, 1]]);
  assert.deepEqual(await where("cat", "log.txt"), [["command", "shell", 1]]);
  assert.deepEqual(await where("refused config"), [["output", "shell", 2]]);
  assert.deepEqual(await where("NOT_FOUND"), [["failure", "read_file", 1]]);

  const { stdout } = await project.ivralo(["search", "connection", "refused"]);
  assert.match(
    stdout,
    /^\w{8} .* session default {2}step 3 {2}shell output\n {4}«connection» was «refused» by/,
  );
  assert.equal((await project.json(["trace", stdout.slice(0, 8)])).answer, "A walrus.");
  const missed = await project.ivralo(["search", "walrus", "gazebo"]);
  assert.deepEqual([missed.code, missed.stdout], [0, ""]);
  assert.match(missed.stderr, /Try fewer/);
});

Deno.test("Turkish letters are found in either case, at the right offsets", async () => {
  await using project = await tempProject();
  await project.run([says("İİİ 😀 İstanbul'da IŞIK \x1b]52;c;eA==\x07 var")]);
  const [{ text, marks }] = await hits(project, "istanbul", "ışık");
  assert.deepEqual(marks.map(([start, end]) => text.slice(start, end)), ["İstanbul", "IŞIK"]);
  const { stdout } = await project.ivralo(["search", "istanbul", "ışık"]);
  assert.match(stdout, /İİİ 😀 «İstanbul»'da «IŞIK»/);
  assert.ok(!stdout.includes("\x1b") && !stdout.includes("\x07"));
});

Deno.test("search covers all sessions, newest first, and follows history as it grows, shrinks or is replaced", async () => {
  await using project = await tempProject();
  await project.run([says("plum one")]);
  assert.deepEqual(await texts(project, "plum"), ["plum one"]);
  await project.run([says("plum two zanzibar")], ["-s", "side"]);
  await project.run([says("plum three")]);
  assert.deepEqual(await texts(project, "plum"), ["plum three", "plum two zanzibar", "plum one"]);
  assert.deepEqual(await texts(project, "plum", "-s", "side"), ["plum two zanzibar"]);
  assert.match((await project.ivralo(["search", "plum", "-n", "1"])).stderr, /Older runs match too/);

  const index = `${project.root}/.ivralo/index.db`;
  const stale = await Deno.readFile(index);
  assert.ok((await Deno.readTextFile(index)).includes("zanzibar"));
  await project.ivralo(["prune", "-s", "side", "--yes"]);
  assert.deepEqual(await texts(project, "plum"), ["plum three", "plum one"]);
  assert.ok(!(await Deno.readTextFile(index)).includes("zanzibar"));
  // As after a prune from another machine.
  await Deno.writeFile(index, stale);
  assert.deepEqual(await texts(project, "plum", "-n", "2"), ["plum three", "plum one"]);

  await Deno.remove(`${project.root}/.ivralo`, { recursive: true });
  await project.run([says("plum anew")]);
  await Deno.writeFile(index, stale);
  assert.deepEqual(await texts(project, "plum"), ["plum anew"]);
  await Deno.writeTextFile(index, "damaged ".repeat(1000));
  assert.deepEqual(await texts(project, "plum"), ["plum anew"]);
});

Deno.test("a run that was searched while it went on is searched again once it has ended", async () => {
  await using project = await tempProject({ "a.txt": "early bird\n" });
  let meanwhile: unknown;
  await project.run([calls("read_file", { path: "a.txt" }), async () => {
    meanwhile = await texts(project, "early");
    return says("late owl");
  }]);
  assert.deepEqual([meanwhile, await texts(project, "owl")], [["1\tearly bird"], ["late owl"]]);
});

Deno.test("search creates nothing in a workspace without history, and names what is wrong", async () => {
  await using project = await tempProject();
  const empty = await project.ivralo(["search", "anything"]);
  assert.deepEqual([empty.code, empty.stdout, await hits(project, "anything")], [0, "", []]);
  assert.match(empty.stderr, /ivralo run/);
  for (const [args, told] of [[["?!"], /no word/], [["x", "-s", "nope"], /nope/], [[], /WORDS/]] as const) {
    const { code, stderr } = await project.ivralo(["search", ...args]);
    assert.equal(code, 2);
    assert.match(stderr, told);
  }
  assert.equal(await project.exists(".ivralo"), false);
});
