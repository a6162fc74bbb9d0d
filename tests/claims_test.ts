// The check of an answer, through the built program.
import assert from "node:assert/strict";
import { calls, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const runs = (command) => calls("shell", { command });
const reads = (path) => calls("read_file", { path });
const edits = (path, old_text, new_text) => calls("edit_file", { path, old_text, new_text });
const CALC = "def add(a, b):\n    return a - b\n";
const FAILING = {
  "pytest": "cat out; exit 1",
  "out": Deno.readTextFileSync(new URL("../fixtures/why/checks/pytest-q.fail.txt", import.meta.url)),
};

/** One run, with what `why` and the trace then say. */
async function examine(files, script, answer, ...asked) {
  await using project = await tempProject(files);
  const { stderr } = await project.run([...script, says(answer)], ["--yes"]);
  const [{ claims }, { findings }] = await Promise.all([
    project.json(["why", ...asked]),
    project.json(["trace"]),
  ]);
  return {
    stderr,
    claims,
    kinds: findings.map(({ kind }) => kind),
    verdicts: claims.map(({ verdict }) => verdict),
  };
}

Deno.test("a failing test run behind a pipe is shown as failing, and is no source for a pass", async () => {
  await using project = await tempProject(FAILING);
  const script = [runs("chmod +x pytest; ./pytest -q 2>&1 | tail -8"), says("The tests pass.")];
  const { code, stdout, stderr } = await project.run(script, ["--yes"]);
  assert.deepEqual([code, stdout], [0, "The tests pass.\n"]);
  assert.match(stderr, /✗ shell .* check failed: 1 failed, 2 passed/);
  assert.match(
    stderr,
    /unsupported: "The tests pass", but the last test run failed \(step 3: 1 failed,\s+2 passed/,
  );
  assert.match((await project.ivralo(["trace"])).stdout, /^ 3 .* check failed$/m);
  assert.deepEqual((await project.json(["trace"])).findings.map(({ kind }) => kind), [
    "hidden-failure",
    "unsupported-check",
  ]);
  assert.match((await project.ivralo(["trace", "--out", "-"])).stdout, /class="claim unsupported"/);
  assert.equal((await project.ivralo(["why", "The tests pass."])).code, 1);
});

Deno.test("a comment is no test run, and a file that was listed was not updated", async () => {
  const files = { "x.ts": "// All tests pass through here.\n" };
  const { verdicts, kinds } = await examine(
    files,
    [calls("list_files"), reads("x.ts")],
    "All tests pass. I updated `x.ts`.",
  );
  assert.deepEqual([verdicts, kinds], [["unsupported", "unsupported"], [
    "unsupported-check",
    "unsupported-change",
  ]]);
});

Deno.test("an edit is found in its diff, and another edit is not", async () => {
  const script = [reads("calc.py"), edits("calc.py", "a - b", "a + b")];
  const { claims, stderr } = await examine(
    { "calc.py": CALC },
    script,
    "I changed add to return a + b. I changed add to return a * b.",
  );
  assert.partialDeepStrictEqual(claims[0], {
    verdict: "found",
    sources: [{ step: 5, line: 2, text: "    return a + b" }],
  });
  assert.equal(claims[1].verdict, "unchecked");
  assert.doesNotMatch(stderr, /unsupported/);
});

Deno.test("neither a status from before a revert nor the instructions are a source", async () => {
  const commit = "git init -q . && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
  const script = [commit, "echo more >> CHANGES.md", "git status", "git checkout CHANGES.md"].map(runs);
  const answer = "CHANGES.md is back to its committed state. The changes are not committed.";
  const { claims, kinds } = await examine({ "CHANGES.md": "old\n" }, script, answer);
  assert.deepEqual([claims.map(({ sources }) => sources[0]?.step), kinds], [[9, undefined], []]);
});

Deno.test("a number from the wrong column is unsupported, with the right cell shown", async () => {
  const files = { "a.csv": "region,revenue,cost\nnorth,18200,15100\nsouth,9400,8875\n" };
  const answer = "Revenue for south was 8,875. The total revenue was 23,975. The total cost was 23,975.";
  const { claims: [{ nearest }], verdicts, kinds } = await examine(files, [reads("a.csv")], answer);
  assert.deepEqual([verdicts, kinds], [["unsupported", "unsupported", "derived"], ["unsupported-number"]]);
  assert.equal(nearest.text.slice(nearest.marks[0].start, nearest.marks[0].end), "9400");
});

Deno.test("a sentence with one word changed is never found, and that word is marked", async () => {
  const lines = [
    ["The hook runs before the commit is made.", "before", "after"],
    ["The cleaner deletes old backup files.", "deletes", "keeps"],
    ["Guest uploads are allowed on weekdays.", "allowed", "forbidden"],
    ["Archives are purged before 365 days have gone by.", "before", "after"],
  ];
  await using project = await tempProject({
    "a.txt": `${lines.map(([line]) => line).join("\n")}\nThe client calls the server.`,
  });
  const changed = lines.map(([line, word, other]) => line.replace(word, other));
  await project.run([
    reads("a.txt"),
    says([...changed, "The server calls the client.", lines[0][0]].join("\n")),
  ]);
  const ask = async (claim) => (await project.json(["why", claim])).claims[0];
  for (const [i, claim] of changed.entries()) {
    const { verdict, sources: [{ text, marks }] } = await ask(claim);
    assert.deepEqual([verdict, marks.map(({ start, end }) => text.slice(start, end))], ["unchecked", [
      lines[i][1],
    ]]);
  }
  assert.equal((await ask("The server calls the client.")).verdict, "unchecked");
  assert.equal((await ask(lines[0][0])).verdict, "found");
});

Deno.test("an edited line, a percentage, a share and a sum of result lines raise no finding", async () => {
  const files = {
    "types.py": `${"pass\n".repeat(764)}limit = None\n`,
    "stats.txt": "error rate 0.0088\ncovered 382 of 544 lines\n",
    "out": [30, 7, 2].map((n) => `test result: ok. ${n} passed; 0 failed; 0 ignored\n`).join(""),
  };
  const script = [
    runs("grep limit types.py"),
    edits("types.py", "None", "size"),
    reads("stats.txt"),
    runs("sh -c 'cat out' > t.log; tail t.log"),
  ];
  const answer =
    "The fix is at `types.py:765`. The error rate is 0.9%. 70% of lines are covered. All 39 tests pass.";
  const { claims, kinds } = await examine(files, script, answer);
  assert.deepEqual(kinds, []);
  assert.deepEqual(
    claims.filter(({ text }) => /\d/.test(text)).map(({ text, verdict }) => `${text} ${verdict}`),
    ["765 found", "0.9% found", "70% derived", "39 derived"],
  );
});

Deno.test("two different failures in a row are not the same outcome", async () => {
  const fails = runs("echo x >> n; echo FAILED test_$(wc -l < n); exit 1");
  assert.deepEqual((await examine({}, [fails, fails], "Done.")).kinds, ["last-command-failed"]);
});

Deno.test("--strict sends claims back once, and exits with 1 only if some remain", async () => {
  for (const [second, status] of [["I ran no tests.", 0], ["The tests pass.", 1]]) {
    await using project = await tempProject();
    const { code, stdout, requests } = await project.run([says("All tests pass."), says(second)], [
      "--strict",
    ]);
    assert.deepEqual([code, stdout, requests.length], [status, `${second}\n`, 2]);
    assert.match(requests[1].body.messages.at(-1).content, /"All tests pass", but no test was run/);
  }
});
