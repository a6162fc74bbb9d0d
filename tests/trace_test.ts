import assert from "node:assert/strict";
import { calls, fails, says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

Deno.test("--request N --raw is what the server received, in a long run and in those that follow it", async () => {
  const texts = Array.from({ length: 200 }, (_, i) => `${i} "çğı" \\ \u2028 😀 ${"word ".repeat(i)}\n`);
  await using project = await tempProject(Object.fromEntries(texts.map((text, i) => [`${i}.txt`, text])));
  const scripts = [
    [...texts.map((_, i) => calls("read_file", { path: `${i}.txt` })), says("read")],
    [fails(503, {}, { "retry-after": "0" }), calls("list_files"), says("listed")],
    [says("\ud83d alone")],
    [says("the end")],
  ];
  for (const script of scripts) {
    const { requests } = await project.run(script, ["-s", "long"]);
    assert.equal(requests.length, script.length);
    for (const [i, { raw }] of requests.entries()) {
      const { bytes } = await project.ivralo(["trace", "--request", String(i + 1), "--raw"]);
      assert.equal(Buffer.compare(bytes, raw), 0, `request ${i + 1}`);
    }
  }
});

Deno.test("--request shows the messages one by one, with their sizes", async () => {
  await using project = await tempProject({ "a.txt": "alpha\n" });
  await project.run([calls("read_file", { path: "a.txt" }), says("done")]);
  const { stdout } = await project.ivralo(["trace", "--request", "last"]);
  assert.match(stdout, /^request 2 of 2 {2}step 4 {2}lead {2}openai\/scripted {2}[\d,]+ bytes/);
  assert.match(stdout, /2 user {2}36 bytes\n {4}the task\n/);
  assert.match(stdout, /calls read_file \{"path":"a.txt"\}\n\n4 tool {2}\d+ bytes\n {4}1\talpha\n$/);
});

Deno.test("a refused command and a host that is not allowed end the trace with their codes", async () => {
  await using project = await tempProject({ "keep.txt": "kept" });
  await using site = scriptedModel([], { "/pricing": "free" });
  const { code } = await project.run([
    calls("shell", { command: "rmdir /s /q ." }),
    calls("read_url", { url: `${site.origin}/pricing` }),
    says("I could do neither."),
  ], ["--yes"]);
  const { stdout } = await project.ivralo(["trace"]);
  assert.equal(code, 3);
  assert.match(stdout, /failed REFUSED_BY_POLICY\n +rule delete-workspace: /);
  assert.match(stdout, /\nfailures: 1 NETWORK_BLOCKED, 1 REFUSED_BY_POLICY\n$/);
});

Deno.test("long output is head and tail until it is asked for, and what the model missed is stated", async () => {
  await using project = await tempProject();
  await project.run([calls("shell", { command: "seq 20000" }), says("done")], ["--yes"]);
  const [short, step] = await Promise.all([
    project.ivralo(["trace"]),
    project.ivralo(["trace", "--step", "3"]),
  ]);
  assert.match(short.stdout, /4\n +… 19,992 more lines \(--step 3\)\n +19997\n/);
  assert.match(short.stdout, /the model was not given [\d,]+ of these 108,894 characters/);
  assert.match(step.stdout, /\n +10000\n/);
});

Deno.test("an id is found in any session and in either case", async () => {
  await using project = await tempProject();
  await project.run([says("first")], ["-s", "one"]);
  const { id } = await project.json(["trace"]);
  await project.run([says("second")], ["-s", "two"]);
  assert.equal((await project.json(["trace", id.slice(0, 8).toUpperCase()])).answer, "first");
  assert.equal((await project.json(["trace", "-s", "one"])).id, id);
});

Deno.test("terminal escapes in recorded text have no effect", async () => {
  const escapes = "\x1b[?1049h\x1b]52;c;aGk=\x07\x9b2J";
  await using project = await tempProject({ "a.txt": escapes });
  const run = await project.run([
    calls("read_file", { path: "a.txt" }),
    calls("grep", { pattern: escapes }),
    says(escapes),
  ]);
  const views = [["trace"], ["trace", "--full"], ["trace", "--json"], ["trace", "--request", "last"]];
  for (const { stdout, stderr } of [run, ...await Promise.all(views.map((args) => project.ivralo(args)))]) {
    assert.match(stdout, /1049h/);
    for (const code of "\x1b\x07\x9b") assert.ok(!(stdout + stderr).includes(code), stdout + stderr);
  }
});
