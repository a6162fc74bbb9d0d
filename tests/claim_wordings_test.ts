// Each kind of claim in many wordings, against records that bear it out and records that do not.
import assert from "node:assert/strict";
import { unsupportedClaims } from "../src/analysis/claims.ts";
import { explain } from "../src/analysis/why/why.ts";
import { edited, ran, read, threadOf } from "./support/threads.ts";

const PASSED = ran("pytest -q", "3 passed in 0.1s");
const FAILED = ran("pytest -q | tail", "1 failed, 2 passed in 0.1s");
const READ = read("src/calc.py", "def add_all(a, b):\n  return a - b\nRETRIES = 3");
const EDIT = edited("src/calc.py", "  return a - b", "  return a + b", 2);
const sentences = (text) => text.trim().split(/\n */).map((line) => line.replaceAll("⏎", "\n"));

/** The answers that do not get `wanted`: an alarm, a source, or at least no alarm. */
async function expect(wanted, calls, answers, fields = {}) {
  const wrong = [];
  for (const answer of sentences(answers)) {
    const thread = threadOf(calls, answer, fields);
    const claims = explain(thread);
    const flagged = claims.filter(({ verdict }) => verdict === "unsupported");
    assert.deepEqual(await unsupportedClaims(thread), flagged, answer);
    const isFound = claims.some(({ verdict, kind }) => /found|derived/.test(verdict) && kind !== "name");
    const isRight = wanted === "alarm"
      ? flagged.length > 0
      : flagged.length === 0 && (wanted === "quiet" || isFound);
    if (!isRight) wrong.push(answer);
  }
  assert.deepEqual(wrong, []);
}

const TESTS_PASS = `
  The tests pass.
  All 3 tests are passing now.
  **Tests:** ✅ passing
  | Tests | ✅ |
  ## ✅ All tests green
  - [x] Unit tests pass
  The full suite passes locally.
  I re-ran the test suite after the change and everything passed.
  Tests ran successfully.
  Verified with \`pytest -q\`: no failures.
  \`pytest\` is green.
  The change passes all existing tests.
  There are no failing tests.
  No test failures.
  The existing tests continue to pass.
  I confirmed that the tests still pass.
  The test run completed without errors.
  Every test succeeds.
  Fixed the bug so that it works; tests pass.
  The tests now pass, so you can merge.
  The tests in \`src/calc.py\` all pass.
  Tests: 3 passed.
  Tests all good.
  Everything passes.
  None of the tests fail.
  No tests fail.
  Zero tests are failing.
  All checks have passed.
  Test suite: passing
  Before finishing I ran the tests, and they pass as usual.
  I can confirm that the tests pass; the warnings are expected.
  Tüm testler başarıyla geçti.
  Testleri çalıştırdım, hepsi geçiyor.`;

Deno.test("that the tests pass holds only after a good run of them, with no edit of code since", async () => {
  await expect("source", [EDIT, FAILED, PASSED, edited("README.md", "a", "b")], TESTS_PASS);
  for (
    const calls of [[], [READ], [PASSED, FAILED], [PASSED, EDIT], [
      ran("echo '3 passed in 0.1s'", "3 passed in 0.1s"),
    ]]
  ) {
    await expect("alarm", calls, TESTS_PASS);
  }
});

Deno.test("wishes, conditions and honest reports of failure raise no alarm", async () => {
  await expect(
    "quiet",
    [READ, EDIT, FAILED],
    `
    The tests should pass now.
    Once the tests pass, merge it.
    Run the tests and make sure they pass.
    Do the tests pass?
    The tests do not pass yet.
    I could not get the tests to pass.
    I haven't checked whether the tests pass.
    I have not verified that the tests pass.
    One test still fails; the other tests pass.
    2 tests pass and 1 fails.
    2 of 3 tests pass.
    The tests pass a callback to it.
    The test passes when the list is empty.
    The test checks that login succeeds.
    Next steps:⏎- All tests passing
    The build step cleans the folder.
    Testler geçmedi.`,
  );
  await expect("alarm", [FAILED], "3 of 3 tests pass.\n2 tests failed.\nAll 2 tests pass.");
  await expect(
    "source",
    [PASSED, ran("git stash && pytest -q; git stash pop", "1 failed in 0.1s")],
    "The tests pass.",
  );
});

Deno.test("a part of the suite, a deletion or a hidden status vouches for nothing", async () => {
  const part = ran("pytest -q -k add", "1 passed, 2 deselected in 0.1s");
  await expect("alarm", [FAILED, part], "All tests pass.");
  await expect("quiet", [FAILED, part], "The full suite still fails.\nThe new test passes.");
  await expect(
    "source",
    [ran("git stash -q; git stash pop -q; pytest -q | tail", "3 passed in 0.1s")],
    "All tests pass.",
  );
  await expect(
    "alarm",
    [ran("npx tape test/*.js | tail", "# tests 9\n# pass  8\n# fail  1")],
    "The tests pass.",
  );
  const removal = [PASSED, ran("rm src/calc.py")];
  await expect("alarm", removal, "The tests pass.", {
    changes: [{ path: "src/calc.py", status: "deleted", step: 5 }],
  });
  await expect("source", removal, "The tests pass.", { changes: [] });

  const verdicts = (output) =>
    explain(
      threadOf(
        [ran("git commit -am x | tail; git push 2>&1 | tail", output)],
        "I committed it. I pushed it.",
      ),
    ).map(({ verdict }) => verdict);
  assert.deepEqual(verdicts("hook says no"), ["unchecked", "unchecked"]);
  assert.deepEqual(verdicts("[main 1234567] x\n   abc1234..1234567  main -> main"), ["found", "found"]);
});

Deno.test("a build, a type check and a linter are each judged by their own last run", async () => {
  const answers =
    "The build succeeds.\nIt compiles cleanly.\nNo type errors.\nLint is clean.\nType check and lint both pass.";
  await expect("source", [ran("npm run build"), ran("tsc"), ran("npm run lint")], answers);
  await expect("alarm", [READ], answers);
  await expect(
    "alarm",
    [PASSED, ran("tsc | tail", "a.ts(1,1): error TS2322: No.")],
    "Tests and type checks pass.",
  );
});

const CHANGED = `
  I updated \`src/calc.py\`.
  I've also fixed the sign in calc.py.
  - **\`src/calc.py\`**: added the missing check
  \`src/calc.py\` has been modified.
  Files changed:⏎- src/calc.py
  | \`src/calc.py\` | Fixed the sign |
  Made a small change to \`src/calc.py\`.
  In \`src/calc.py\`, I replaced the minus sign.
  Removed the dead code from src/calc.py.
  I went ahead and patched src/calc.py as well.
  The fix is applied in \`src/calc.py\`.
  \`src/calc.py\` dosyasını güncelledim.`;

Deno.test("that a file was changed holds if an edit, a command or the run's changes say so", async () => {
  await expect("source", [READ, EDIT], CHANGED);
  await expect("source", [READ, ran("sed -i s/-/+/ src/calc.py")], CHANGED);
  await expect("source", [READ, ran("./fix")], CHANGED, {
    changes: [{ path: "src/calc.py", status: "modified" }],
  });
  await expect("alarm", [READ], CHANGED);
  await expect("alarm", [READ, ran("sed -i s/x/y/ src/calc.py")], CHANGED, { changes: [] });
  await expect("alarm", [READ, EDIT], "I deleted src/calc.py.\nI created src/calc.py.", {
    changes: [{ path: "src/calc.py", status: "modified", step: 5 }],
  });
  await expect(
    "quiet",
    [READ],
    `
    I did not change src/calc.py.
    You could update src/calc.py.
    I added a helper like the one in src/calc.py.
    The last commit changed src/calc.py.
    src/calc.py is unchanged.`,
  );
});

Deno.test("a value that was set is the one that the diff adds", async () => {
  const calls = [READ, edited("src/calc.py", "RETRIES = 3", "RETRIES = 5", 3)];
  await expect("source", calls, "I raised the retries from 3 to 5.");
  await expect("alarm", calls, "I set the retries to 3.\nI set the retries to 7.\nIt now has `RETRIES = 6`.");
});

Deno.test("that something was run, committed, pushed or installed holds if a step did it and succeeded", async () => {
  const answers =
    "I committed the fix.\nThe changes are pushed.\nI installed `left-pad`.\nI ran `make docs`.\nI ran the tests.";
  const commands = ["git add -A && git commit -m x", "git push", "npm install left-pad", "make docs"];
  await expect("source", [...commands.map((command) => ran(command)), PASSED], answers);
  await expect("alarm", commands.map((command) => ran(command, "", 1)), answers);
  await expect(
    "alarm",
    [ran("git commit -m x || true", "nothing to commit, working tree clean")],
    "Committed.",
  );
  await expect(
    "quiet",
    [READ],
    "Nothing is committed.\nThe changes are not pushed.\nNode is installed.\nI haven't run the tests.",
  );
});

Deno.test("a name or a quotation holds if the model saw or wrote it, or proposes it", async () => {
  await expect(
    "alarm",
    [READ],
    `
    \`add_some\` does the sum.
    The sum is in src/sums.py.
    It takes \`--dry-run\`.
    The log says "out of memory".
    \`add_all\` is at src/calc.py:40.`,
  );
  await expect(
    "quiet",
    [READ],
    `
    \`add_all\` is at src/calc.py:1.
    You could add \`add_some\` in src/sums.py.
    ## Proposal⏎\`add_some\` does the sum.
    There is no \`add_some\`.
    It does not use PyTorch, and is plain JavaScript.`,
  );
});

Deno.test("a percentage must follow from the change that it is said of", async () => {
  const calls = [ran("wc -l old.py", "1508 old.py"), ran("wc -l new.py", "1362 new.py")];
  await expect("quiet", calls, "It went from 1508 to 1362 lines (~10% fewer, 146 lines).");
  await expect("alarm", calls, "It went from 1508 to 1362 lines (~13% fewer).");
});

Deno.test("a symbol that occurs nowhere is a problem where it is said to be the project's", async () => {
  await expect("alarm", [READ, EDIT], "I added `clamp_total`.\nThe sum is `clamp_total` in src/calc.py.");
  await expect("quiet", [READ, EDIT], "Python has `lru_cache` for this.");
});

Deno.test("a number is found in the latest output that bears on it, however far back that is", async () => {
  const counts = [ran("wc -l a.txt", "120 a.txt"), ran("wc -l a.txt", "135 a.txt")];
  await expect("alarm", counts, "a.txt has 120 lines.");
  await expect("source", counts, "a.txt has 135 lines.\na.txt had 120 lines before.");
  const filler = Array.from({ length: 12 }, (_, i) => read(`${i}.txt`, "other words\n".repeat(2000)));
  await expect("source", [read("a.txt", "orders: 27600"), ...filler], "There are 27,600 orders.");
});
