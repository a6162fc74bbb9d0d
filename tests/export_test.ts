import assert from "node:assert/strict";
import { basename, dirname, join } from "node:path";
import { calls, says } from "./support/model.ts";
import { IVRALO, tempProject } from "./support/project.ts";

/** A session of two runs, and the text of its JSON export. */
async function exported() {
  const project = await tempProject({ "a.txt": "çğı 😀\n" });
  await project.run([calls("read_file", { path: "a.txt" }), says("first")], ["-s", "talk"]);
  const { requests } = await project.run([calls("list_files"), says("second")], ["-s", "talk"]);
  const { stdout } = await project.ivralo(["export", "--format", "json", "--out", "-"]);
  return Object.assign(project, { text: stdout, requests });
}

Deno.test("a JSON export reads elsewhere as the run does at home, however it was saved", async () => {
  await using home = await exported();
  await using elsewhere = await tempProject({
    "plain.json": home.text,
    "bom.json": `\ufeff${home.text.replaceAll("\n", "\r\n")}`,
    "wide.json": Buffer.from(`\ufeff${home.text}`, "utf16le"),
    "pretty.json": JSON.stringify(JSON.parse(home.text), null, 4),
  });
  const trace = await home.json(["trace"]);
  for (const file of ["plain.json", "bom.json", "wide.json", "pretty.json"]) {
    assert.deepEqual(await elsewhere.json(["trace", file]), trace);
  }
  const { bytes } = await elsewhere.ivralo(["trace", "wide.json", "--request", "last", "--raw"]);
  assert.equal(Buffer.compare(bytes, home.requests[1].raw), 0);
  assert.equal(await elsewhere.exists(".ivralo"), false);
});

Deno.test("export takes last, a session or a run, and names the run that was asked for", async () => {
  await using project = await exported();
  const [first, second] = JSON.parse(project.text).runs.map(({ id }) => id);
  await project.run([says("other")], ["-s", "../../CON: v1.2?"]);
  async function write(...args: string[]) {
    const path = (await project.ivralo(["export", "--format", "json", ...args])).stdout.trim();
    assert.equal(dirname(path), join(project.root, ".ivralo", "exports"));
    const { run, runs } = JSON.parse(await project.read(path));
    return { name: basename(path), run, answers: runs.map(({ answer }) => answer) };
  }
  const talk = (run: string) => ({
    name: `session-talk-${run.slice(0, 8)}.json`,
    run,
    answers: ["first", "second"],
  });
  assert.deepEqual(await write("talk"), talk(second));
  assert.deepEqual(await write("-s", "talk"), talk(second));
  assert.deepEqual(await write(first.slice(0, 8)), talk(first));
  assert.match((await write()).name, /^session-CON-v1-2-\w{8}\.json$/);
  assert.deepEqual((await write("../../CON: v1.2?")).answers, ["other"]);
  assert.match((await project.ivralo(["export", "nowhere"])).stderr, /no session "nowhere"/);
});

Deno.test("a cut-off, foreign, newer or inconsistent file gets a message that names the cause", async () => {
  await using project = await exported();
  function changed(change) {
    const file = JSON.parse(project.text);
    change(file, file.runs[1].steps);
    return JSON.stringify(file);
  }
  const cases: [string, RegExp][] = [
    ["", /is empty/],
    [project.text.slice(0, 2000), /is cut off/],
    ["<!doctype html>", /is not a JSON export/],
    ['{"name":"a package","version":1}', /is not a JSON export/],
    [changed((file) => Object.assign(file, { version: 3, runs: 0 })), /newer ivralo .*version 3/],
    [changed((file) => file.runs.pop()), /does not hold the run that it names/],
    [changed((file) => file.runs.push(file.runs[0])), /is there twice/],
    [changed((file) => file.runs[0].follows = file.run), /follows a later run/],
    [changed((file) => file.runs.shift()), /step 2 of run \w{8} builds on a request that is not there/],
    [changed((_, steps) => delete steps[2].output), /runs\[1\]\.steps\[2\]\.output is missing or wrong/],
    [changed((_, steps) => steps.splice(2, 1)), /step 3 of run \w{8} is numbered 4/],
    [changed((_, steps) => steps[2].parent = 3), /step 3 .* wrong parent/],
    [changed((_, steps) => steps[3].request.base.step = 4), /step 4 .* builds on a request/],
    [changed((_, steps) => steps[3].request.base.kept = 99), /step 4 .* builds on a request/],
    [changed((_, steps) => steps[3].request.head = "{"), /step 4 .* damaged request/],
    [
      changed((_, steps) => steps[2].args = "DEEP").replace('"DEEP"', "[".repeat(1e5) + "]".repeat(1e5)),
      /nested/,
    ],
  ];
  for (const [text, message] of cases) {
    await project.write("bad.json", text);
    const { code, stdout, stderr } = await project.ivralo(["trace", "bad.json"]);
    assert.match(stderr, message);
    assert.match(stderr, /^ivralo: bad\.json [^\n]+\n$/);
    assert.deepEqual([code, stdout], [2, ""]);
  }
});

Deno.test("an --out that cannot be written gets a message, and leaves nothing behind", async () => {
  await using project = await exported();
  const files = () => [...Deno.readDirSync(project.root)].map(({ name }) => name).sort();
  const before = files();
  const cases: [string, RegExp][] = [
    ["missing/run.json", /its folder does not exist/],
    ["a.txt/run.json", /its folder does not exist/],
    [`${"long".repeat(100)}.json`, /too long/],
    [".ivralo/history.db", /the history is kept there/],
  ];
  for (const [out, message] of cases) {
    const { code, stdout, stderr } = await project.ivralo(["export", "--format", "json", "--out", out]);
    assert.match(stderr, /^ivralo: Cannot write [^\n]+--out\.\n$/);
    assert.match(stderr, message);
    assert.deepEqual([code, stdout, files()], [2, "", before]);
  }
});

Deno.test({
  name: "a write that fails half-way leaves the old file as it was",
  // Windows has no limit on the size of a process's files.
  ignore: Deno.build.os === "windows",
  async fn() {
    await using project = await exported();
    await project.write("whole.json", project.text);
    await project.write("out/old.html", "old");
    const limited = ["-c", `trap "" XFSZ; ulimit -f 8; exec "$@"`, "sh", IVRALO];
    const { code, stderr } = await project.ivralo([
      ...limited,
      "trace",
      "whole.json",
      "--out",
      "out/old.html",
    ], {
      program: "sh",
      env: { DENO_DIR: project.home },
    });
    assert.match(stderr, /^ivralo: Cannot write .*old\.html: File too large/);
    assert.deepEqual([code, await project.read("out/old.html")], [2, "old"]);
    assert.equal([...Deno.readDirSync(join(project.root, "out"))].length, 1);
  },
});

Deno.test("--only-run leaves out the runs that the named one does not follow, which an export tells of", async () => {
  await using project = await tempProject();
  await project.run([says("unrelated")]);
  await project.run([says("first")]);
  await project.run([says("second")], ["-c"]);
  const whole = await project.ivralo(["export", "--out", "all.json"]);
  assert.match(whole.stderr, /3 runs.*with 1 that \w{8} does not follow.*--only-run/);
  for (const target of ["last", "all.json"]) {
    const { stderr } = await project.ivralo(["export", target, "--only-run", "--out", "run.json"]);
    assert.equal(stderr, "Exported 2 runs of the session default.\n");
    const { runs } = JSON.parse(await project.read("run.json"));
    assert.deepEqual(runs.map(({ answer }) => answer), ["first", "second"]);
  }
  assert.equal((await project.ivralo(["replay", "run.json", "--offline"])).code, 0);
});
