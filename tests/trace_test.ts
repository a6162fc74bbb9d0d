import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { calls, fails, modelSteps, says, scriptedModel } from "./support/model.ts";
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
    assert.deepEqual(
      modelSteps(await project.json(["trace"])).map((step) => step.request_sha256),
      requests.map(({ raw }) => hash("sha256", raw)),
    );
    // Each one printed is a start of the program, so the long run's are sampled.
    for (const [i, { raw }] of [...requests.entries()].filter(([i]) => i < 3 || i % 50 === 0)) {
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
  const [short, step, full] = await Promise.all([
    project.ivralo(["trace"]),
    project.ivralo(["trace", "--step", "3"]),
    project.ivralo(["trace", "--full"]),
  ]);
  assert.match(short.stdout, /4\n +… 19,992 more lines \(--step 3\)\n +19997\n/);
  assert.match(short.stdout, /the model was not given [\d,]+ of these 108,894 characters/);
  for (const { stdout } of [step, full]) assert.match(stdout, /\n +10000\n/);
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
  const views = [
    ...[[], ["--full"], ["--json"], ["--step", "3"], ["--request", "last"]].map((
      flags,
    ) => ["trace", ...flags]),
    ...["html", "md", "json"].map((format) => ["export", "--format", format, "--out", "-"]),
  ];
  for (const { stdout, stderr } of [run, ...await Promise.all(views.map((args) => project.ivralo(args)))]) {
    assert.match(stdout, /1049h/);
    for (const code of "\x1b\x07\x9b") assert.ok(!(stdout + stderr).includes(code), stdout + stderr);
  }
});

Deno.test("--json has the documented fields, and counts a failure where it arose", async () => {
  await using project = await tempProject();
  await project.run([
    calls("read_file", { path: "absent" }),
    calls("delegate", { member: "researcher", task: "look" }),
    fails(404, {}),
    calls("shell", { command: "exit 1" }),
    fails(401, {}),
  ], ["--yes"]);
  const run = await project.json(["trace"]);
  const missing = (value, names: string) => names.split(" ").filter((name) => !(name in value));
  const fields = "version id session started_at duration_ms members prompt answer status cost_usd findings";
  assert.deepEqual(missing(run, fields), []);
  for (const step of run.steps) {
    const more = step.kind === "tool" ? " args output" : "";
    assert.deepEqual(missing(step, `n kind member name duration_ms failure${more}`), []);
  }
  assert.deepEqual([run.status, run.members], ["failed", ["lead", "researcher"]]);
  assert.deepEqual(await project.json(["trace", "--step", "3"]), run.steps[2]);
  assert.deepEqual(run.failures, { NOT_FOUND: 2, COMMAND_FAILED: 1, UNAUTHENTICATED: 1 });
  const { stdout } = await project.ivralo(["trace"]);
  assert.match(stdout, /\nfailures: 2 NOT_FOUND, 1 COMMAND_FAILED, 1 UNAUTHENTICATED\n$/);
});

Deno.test("a wrong id, step, request or pair of flags has a message of its own", async () => {
  await using project = await tempProject();
  assert.match((await project.ivralo(["trace"])).stderr, /no runs here yet/);
  assert.equal(await project.exists(".ivralo"), false);
  for (const answer of ["one", "two"]) await project.run([says(answer)]);
  assert.match((await project.ivralo(["trace"])).stdout, /\nfailures: none\n$/);
  using database = new DatabaseSync(join(project.root, ".ivralo", "history.db"));
  database.exec("update ivralo_runs set id = 'abcdef12' || substr(id, 9)");
  const cases = {
    "abcdef1": /is too short/,
    "abcdef12": /is ambiguous: give more of one of \w{32}, \w{32}/,
    "00000000": /No run's id begins with/,
    "latest": /is not `last`, a run's id or a JSON export/,
    "absent.json": /no file absent.json/,
    "-s absent": /no session "absent"/,
    "--step 3": /no step 3: the run has 2 steps/,
    "--request 2": /no request 2: the run made 1 request/,
    "--raw": /goes with --request/,
    "--step 1 --html": /either --step or --html/,
    "--out run.json": /use `ivralo export/,
  };
  for (const [args, message] of Object.entries(cases)) {
    const { code, stdout, stderr } = await project.ivralo(["trace", ...args.split(" ")]);
    assert.match(stderr, message);
    assert.deepEqual([code, stdout], [2, ""]);
  }
});

Deno.test("a reader that leaves early ends a trace or an export quietly", async () => {
  await using project = await tempProject();
  await project.run([calls("shell", { command: "seq 50000" }), says("done")], ["--yes"]);
  for (const args of [["trace", "--full"], ["export", "--out", "-"]]) {
    const child = project.spawn(args);
    const reader = child.stdout.getReader();
    await reader.read();
    await reader.cancel();
    assert.deepEqual([await new Response(child.stderr).text(), (await child.status).code], ["", 0]);
  }
});

Deno.test("a terminal trace loads no package for pages, Markdown or schemas, and no redaction", async () => {
  const entry = import.meta.resolve("../src/cli/actions/trace.ts");
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json", entry] }).output();
  const { modules } = JSON.parse(new TextDecoder().decode(stdout));
  const loaded = new Set([entry, import.meta.resolve("../src/analysis/why/why.ts")]);
  for (const specifier of loaded) {
    for (
      const { code, isDynamic } of modules.find((each) => each.specifier === specifier)?.dependencies ?? []
    ) {
      if (code && !isDynamic) loaded.add(code.specifier);
    }
  }
  assert.ok(loaded.has("node:sqlite"));
  assert.deepEqual([...loaded].filter((name) => /zod|preact|markdown|\/html\/|redact/.test(name)), []);
});
