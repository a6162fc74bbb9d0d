import assert from "node:assert/strict";
import { join } from "node:path";
import { calls, fails, says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { delegates } from "./support/team.ts";

const SALES = "region,q1,q2\nnorth,18200,19750\nsouth,9400,8875\n";
const readsSales = calls("read_file", { path: "sales.csv" });

Deno.test("problems come first, then a line for each traced claim; one claim has its match marked", async () => {
  await using project = await tempProject({ "sales.csv": SALES });
  const answer = "North sold 19,750 in Q2. The Q1 total was 27,600. West sold 4,120. That looks rather good.";
  await project.run([readsSales, says(answer)]);
  const { code, stdout } = await project.ivralo(["why"]);
  assert.equal(code, 0);
  assert.equal(
    stdout,
    `unsupported  4,120  (West sold 4,120)
  Nothing that the model was shown comes near it.

found    19,750  step 3: sales.csv:2: north,18200,19750
derived  27,600  step 3: 18200 + 9400 = 27600

4 claims: 1 found, 1 derived, 1 unchecked, 1 unsupported
\`ivralo why "WORDS"\` shows the lines behind any of them.
`,
  );
  assert.equal(
    (await project.ivralo(["why", "27,600"])).stdout,
    `derived  27,600  (The Q1 total was 27,600)
  18200 + 9400 = 27600
  sales.csv:2  step 3  lead > read_file
    north,18200,19750
          ^^^^^
  sales.csv:3  step 3  lead > read_file
    south,9400,8875
          ^^^^
`,
  );
  assert.equal((await project.ivralo(["why", "19,750"])).code, 0);
  assert.equal((await project.ivralo(["why", "27,600"])).code, 0);
  assert.equal((await project.ivralo(["why", "4,120"])).code, 1);
});

Deno.test("a short statement is a claim, and a heading or a word of thanks is not", async () => {
  await using project = await tempProject({ "notes.txt": "The database is PostgreSQL.\n" });
  const answer = "All done.\n\n| Part | Product name |\n|---|---|\n\nThe database is MySQL.";
  await project.run([calls("read_file", { path: "notes.txt" }), says(answer)]);
  const [claim, ...others] = (await project.json(["why"])).claims;
  assert.deepEqual([claim.text, claim.verdict, others], ["The database is MySQL.", "unchecked", []]);
  assert.equal(claim.sources[0].text, "The database is PostgreSQL.");
});

Deno.test("--json gives the places, and the same for an export on another machine", async () => {
  await using project = await tempProject({ "sales.csv": SALES });
  await project.run([readsSales, says("North sold 19.75k in Q2.")]);
  const { id } = await project.json(["trace"]);
  const expected = {
    run: id,
    claims: [{
      text: "19.75k",
      start: 11,
      end: 17,
      verdict: "found",
      sources: [{
        run: id,
        step: 3,
        member: "lead",
        chain: ["lead"],
        tool: "read_file",
        file: "sales.csv",
        line: 2,
        text: "north,18200,19750",
        marks: [{ start: 12, end: 17 }],
      }],
    }],
  };
  assert.deepEqual(await project.json(["why", "--run", id.slice(0, 8)]), expected);

  await using elsewhere = await tempProject();
  const file = join(elsewhere.root, "run.json");
  await project.ivralo(["export", "--format", "json", "--out", file]);
  assert.deepEqual(await elsewhere.json(["why", "--run", file]), expected);
});

Deno.test("9 of 9 is unsupported where the tests printed 7 of 9", async () => {
  await using project = await tempProject({ "result.txt": "7 of 9 tests passed\n" });
  await project.run([calls("shell", { command: "cat result.txt; exit 1" }), says("9 of 9 tests passed.")], [
    "-y",
  ]);
  for (const claim of ["9 of 9", "9", "9 of 9 tests passed."]) {
    const { code, stdout } = await project.ivralo(["why", claim]);
    assert.equal(code, 1);
    assert.match(
      stdout,
      /^unsupported.*\n {2}nearest, but it tells of another outcome:\n.*\n {4}7 of 9 tests passed/,
    );
  }
  assert.match(
    (await project.ivralo(["trace"])).stdout,
    /The answer says "9", which no tool output supports/,
  );
});

Deno.test("a member's report is followed down to the tool beneath it, and is nothing without one", async () => {
  await using project = await tempProject({ "sales.csv": SALES });
  const report = says("South sold 8,875 in Q2.");
  await project.run([delegates("researcher", "look"), readsSales, report, report]);
  assert.match(
    (await project.ivralo(["why"])).stdout,
    /sales\.csv:3 {2}step 6 {2}lead > researcher > read_file/,
  );

  await project.run([delegates("researcher", "guess"), report, report]);
  const { claims: [{ verdict, sources, nearest }] } = await project.json(["why", "8,875"]);
  assert.deepEqual([verdict, sources, nearest.shortfall], ["unsupported", [], "report"]);
});

Deno.test("a run may rest on one that it follows, and on no other", async () => {
  await using project = await tempProject({ "sales.csv": SALES });
  await project.run([readsSales, says("I have read it.")]);
  const { id } = await project.json(["trace"]);
  await project.run([says("South sold 8,875 in Q2.")], ["-c"]);
  assert.match((await project.ivralo(["why"])).stdout, new RegExp(`step 3 of run ${id.slice(0, 8)}`));

  await project.run([says("South sold 8,875 in Q2.")]);
  assert.equal((await project.ivralo(["why", "8,875"])).code, 1);
  await project.run([says("As I said, south sold 8,875.")], ["-c"]);
  assert.equal((await project.ivralo(["why", "8,875"])).code, 1);
});

for (
  const call of [
    readsSales,
    calls("grep", { pattern: "south" }),
    calls("shell", { command: "cat sales.csv" }),
  ]
) {
  Deno.test(`a file seen through ${call.calls![0].name} is said to have changed once it has`, async () => {
    await using project = await tempProject({ "sales.csv": SALES.replaceAll("\n", "\r\n") });
    await project.run([call, says("South sold 8,875 in Q2.")], ["-y"]);
    const source = async () => (await project.json(["why"])).claims[0].sources[0];
    assert.partialDeepStrictEqual(await source(), { file: "sales.csv", line: 3 });
    assert.equal((await source()).changed, undefined);

    await project.write("sales.csv", SALES.replace("8875", "9001"));
    assert.match((await project.ivralo(["why"])).stdout, /the file has changed since\n {4}south,9400,8875/);
    await Deno.remove(join(project.root, "sales.csv"));
    assert.equal((await source()).changed, true);
  });
}

Deno.test("a claim must be in the answer, whatever its case, spacing and emphasis", async () => {
  await using project = await tempProject({ "sales.csv": SALES });
  await project.run([readsSales, says("**North** sold 18200 in Q1.")]);
  assert.equal((await project.ivralo(["why", "north  SOLD 18200"])).code, 0);
  for (
    const [claim, message] of [["820", /"820" is not in the answer of run \w{8}/], [
      " ",
      /claim is empty/,
    ]] as const
  ) {
    const { code, stdout, stderr } = await project.ivralo(["why", claim]);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});

Deno.test("a run that failed, is still going or was interrupted has no answer to check", async () => {
  await using project = await tempProject();
  const refusal = async () => {
    const { code, stderr } = await project.ivralo(["why"]);
    assert.equal(code, 2);
    return stderr;
  };
  await project.run([fails(401, { error: { message: "bad key" } })]);
  assert.match(await refusal(), /failed with UNAUTHENTICATED, so it has no answer/);

  const [asked, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  await using model = scriptedModel(async () => {
    asked.resolve();
    await released.promise;
    return says("too late");
  });
  const child = project.spawn(["run", "wait"], { env: model.env });
  await asked.promise;
  const whileRunning = await refusal();
  child.kill("SIGKILL");
  await child.output();
  released.resolve();
  assert.match(whileRunning, /is still going, so it has no answer/);
  assert.match(await refusal(), /was interrupted, so it has no answer/);
});

Deno.test("a quoted line sends no control code to the terminal", async () => {
  await using project = await tempProject({ "log.txt": "\x1b[?1049h\x1b]52;c;aGk=\x07 queue depth 4711\n" });
  await project.run([calls("read_file", { path: "log.txt" }), says("The queue depth \x1b[2J is 4711.")]);
  const { stdout } = await project.ivralo(["why"]);
  assert.match(stdout, /queue depth 4711/);
  assert.ok(!stdout.includes("\x1b") && !stdout.includes("\x07"));
});
