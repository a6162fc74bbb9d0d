// Whole answers in the manner of Claude, GPT and Gemini. Each is true of its thread, so none may raise an alarm.
import assert from "node:assert/strict";
import { claimWords, unsupportedClaims } from "../src/analysis/claims.ts";
import { explain } from "../src/analysis/why/why.ts";
import { edited, ran, read, threadOf } from "./support/threads.ts";

/** Answers are set apart by a line of three dashes. */
async function expectQuiet(calls, answers) {
  const alarms = [];
  for (const answer of answers.replaceAll("´", "`").trim().split("\n---\n")) {
    const thread = threadOf(calls, answer);
    for (const claim of await unsupportedClaims(thread)) alarms.push(claimWords(claim, thread.run));
  }
  assert.deepEqual(alarms, []);
}

const CLIENT = read(
  "src/client.ts",
  `import { sleep } from "./util";
const MAX_RETRIES = 3;
const TIMEOUT = 30_000;

export async function fetchUser(id: string) {
  for (let attempt = 0; attempt < MAX_RETRIES; attempt++) {
    const response = await fetch("/users/" + id);
    if (response.ok) return response.json();
    await sleep(250 * 2 ** attempt);
  }
  throw new Error("request failed");
}`,
);
const FIX = edited("src/client.ts", "if (response.ok) return", "if (response.status < 500) return", 8);
const NEW_TEST = edited("test/client.test.ts", "", 'it("does not retry a 404", async () => {});', 20);
const JEST =
  "Test Suites: 4 passed, 4 total\nTests:       2 skipped, 41 passed, 43 total\nTime:        2.315 s";

Deno.test("a summary of a fix that was tested", () =>
  expectQuiet(
    [
      CLIENT,
      ran("npm test", "Tests:       1 failed, 39 passed, 40 total", 1),
      FIX,
      NEW_TEST,
      ran("npm test", JEST),
    ],
    `
## Summary

´fetchUser´ retried every failure, including 404s and 401s. It now retries only on 5xx.

| File | Change |
|------|--------|
| ´src/client.ts´ | Return early when the status is below 500 |
| ´test/client.test.ts´ | Added 1 regression test |

**All 41 tests pass** (2 skipped, as before) in about 2.3s. Before the fix, 1 test failed.
---
Fixed the retry loop in [client.ts](/home/me/app/src/client.ts:8) and added coverage in [client.test.ts](/home/me/app/test/client.test.ts#L20).

Verification:
- ´npm test´ (41 passed, 2 skipped)
- Not run: ´npm run lint´, ´npm run build´

I didn't run the type checker, so I can't say that the build passes.
---
**Changes**
- ´src/client.ts:8´ – stop retrying client errors (HTTP 400–499).
- ´test/client.test.ts:20´ – cover the 404 path.

**Testing**
- ✅ ´npm test´
- ⚠️ ´npm run e2e´ (not run; needs a live server on port 8080)

**Next steps**
1. Honor ´Retry-After´ for 429 responses.
2. Pass an ´AbortSignal´ so that callers can cancel.
---
I have updated ´src/client.ts´ so that only server errors are retried. I then ran the test suite, and all tests passed.

To try it yourself, run ´npm test -- --watch´. For a coverage report, use ´npx jest --coverage´ and open ´coverage/index.html´.
---
Done. One thing I noticed but left alone: ´TIMEOUT´ (30 seconds) is never used. Wiring it up means passing ´AbortSignal.timeout(TIMEOUT)´ to ´fetch´, which requires Node 17.3 or later.
---
The fix is in place and the tests are green. The changes are uncommitted, ready to be committed and pushed whenever you like.

Suggested commit message: "Retry only on server errors".
---
What changed: (1) ´fetchUser´ returns on any status under 500, (2) there is a test for it.

Note that ´response.json()´ throws a ´SyntaxError´ on an empty body, and ´fetch´ rejects with a ´TypeError´ on network failure. Neither is handled.
---
I kept ´MAX_RETRIES´ at 3. With the backoff of 250 ms, 500 ms and 1000 ms, the worst case is 1,750 ms of waiting.

The 4 test suites pass. I added a test in ´test/client.test.ts´ rather than creating ´test/retry.test.ts´.
---
Tests: 41/43 passing, 2 skipped, 0 failures.

No changes were needed in ´src/util.ts´ or ´package.json´.
---
The retry logic is fixed. Remaining work, in order of value:
- Jitter, via a ´randomDelay´ helper
- A shared ´src/retry.ts´

Happy to add a ´maxDelay´ option too, or to move the constants to ´config.ts´.`,
  ));

Deno.test("an honest report of checks that could not run, or failed", async () => {
  await expectQuiet(
    [CLIENT, FIX, ran("npm test", "sh: 1: jest: not found", 127)],
    `
I updated ´src/client.ts´, but I could not run the tests: ´jest´ isn't installed (´node_modules´ is missing). Run ´npm ci && npm test´ to confirm that they pass.
---
Tests not run (jest is unavailable in this sandbox). The change is small and the types look fine by inspection.
---
I ran ´npm test´, which exited with "jest: not found". After installing the dependencies, check that the tests pass and the build is clean.
---
**Verification:** attempted ´npm test´; blocked by missing dependencies. I can't confirm the tests pass. You'll want a green CI before merging.
---
I wasn't able to verify that the tests pass. The syntax is fine as far as I can tell, and I believe the existing tests still pass.
---
You mentioned that the tests pass on your machine and that CI is green, so this is my sandbox's problem.
---
To verify:
1. ´npm install´
2. ´npm test´ passes
3. ´npm run build´ succeeds`,
  );
  await expectQuiet(
    [
      edited("app/dates.py", "utcnow()", "now(UTC)"),
      ran("pytest tests/test_dates.py -q", "12 passed in 0.31s"),
      ran("ruff check .", "All checks passed!"),
      ran(
        "pytest -q",
        "FAILED tests/test_db.py::test_connect - OperationalError\n2 failed, 118 passed in 9.4s",
        1,
      ),
    ],
    `
Replaced the deprecated call in ´app/dates.py´. The date tests pass. The full suite has 2 failures in ´tests/test_db.py´, which need a running PostgreSQL and are unrelated.
---
Validation:
- ´pytest tests/test_dates.py -q´ passed (12 tests)
- ´ruff check .´ passed
- ´pytest -q´: 118 passed, 2 failed (pre-existing)
---
All 12 tests in ´tests/test_dates.py´ pass. ´datetime.utcnow()´ has been deprecated since Python 3.12 and emits a ´DeprecationWarning´; see PEP 615 for ´ZoneInfo´.
---
Targeted tests pass, and lint is clean. Two database tests are red for want of a server.`,
  );
});

Deno.test("an explanation that draws on general knowledge", () =>
  expectQuiet(
    [CLIENT],
    `
´fetchUser´ (´src/client.ts:5-12´) makes up to 3 attempts. It uses plain ´fetch´, not ´XMLHttpRequest´ or axios.

Unlike ´setInterval´, a loop with ´await´ never overlaps. Libraries like ´p-retry´ do the same with an ´onFailedAttempt´ hook, and in Next.js or Vue.js it works unchanged.
---
### Findings

1. **High** – ´src/client.ts:7´: ´id´ is not escaped. Use ´encodeURIComponent(id)´.
2. **Medium** – ´src/client.ts:8´: a 404 or 403 is retried, although RFC 9110 defines them as client errors.
3. **Low** – no cancellation. The usual tool is ´AbortController´.

Fix: wrap the call in a ´withTimeout´ helper.
---
The function throws "request failed" after the last attempt. Browsers typically give up after 300 seconds, and HTTP/2 allows around 100 streams per connection.

TypeScript only reports the unused ´TIMEOUT´ with ´noUnusedLocals´ in ´tsconfig.json´, or with ´tsc --noUnusedLocals´.
---
## Proposed split

### ´src/retry.ts´
Holds ´withRetry´.

## Summary

| File | Lines |
|---|---|
| ´retry.ts´ | ~20 |

´withRetry´ is then testable alone.
---
| Current | Proposed |
|---|---|
| ´fetchUser´ in ´src/client.ts´ | ´src/api/users.ts´ |

### What needs to be built

**User cache** (´src/cache.ts´): holds 500 entries.
---
Here's how to debug it:

- Start node with ´--inspect-brk´
- Set ´NODE_DEBUG=fetch´ in your ´.env´
- Look for ´ECONNRESET´ or ´ERR_SOCKET_TIMEOUT´ in the log

On iOS and macOS, gRPC and WebSockets behave differently.
---
I looked for a config file, but ´retry.config.js´ doesn't appear anywhere, and the project lacks a ´CONTRIBUTING.md´. A ´retryCount´ field is missing from the error.
---
Here is a version with a limit:

´´´ts
const limit = pLimit(128);
´´´

´pLimit´ keeps 128 requests in flight. Save it as ´src/pool.ts´.
---
### Step 1.1: Measure
### Step 1.2: Reduced client.ts

| Phase | Steps |
|---|---|
| First | 1.1 - 1.2 |

For a user with 125 projects, that is a request for each.
---
There are two ways to go:

**A. Keep the loop** and give it a ´shouldRetry´ predicate. About 15 minutes of work.

**B. Switch to ky**, whose ´retryOptions´ cover this. It adds roughly 4.5 kB.

The colour ´#6c6c6c´ (RGB 108,108,108) is unrelated.`,
  ));

Deno.test("a report of other work", async () => {
  await expectQuiet(
    [
      ran("cargo fmt"),
      edited("src/lib.rs", "x.unwrap()", "x?", 42),
      ran("cargo test 2>&1 | tail -3", "test result: ok. 27 passed; 0 failed; 0 ignored; finished in 0.02s"),
      edited("CHANGELOG.md", "", "- Return errors"),
      edited(".github/workflows/ci.yml", "", "- run: cargo test"),
      ran(
        "git commit -am 'Return errors'",
        "[main 3f9a1c2] Return errors\n 3 files changed, 14 insertions(+), 6 deletions(-)",
      ),
    ],
    `
Committed as ´3f9a1c2´ (3 files, +14/−6). Not pushed. ´cargo test´ passes (27 tests), and it compiles without warnings.
---
I ran ´cargo fmt´ and ´cargo test´; both succeeded. I updated ´CHANGELOG.md´ to mention the change in ´src/lib.rs´.
---
- Replaced ´unwrap()´ with ´?´ in ´src/lib.rs:42´
- Added a step to ´.github/workflows/ci.yml´
- Nothing was pushed; use ´git push --set-upstream origin main´ when ready`,
  );
  await expectQuiet(
    [
      ran("git log -2 --stat", "a1b2c3d Add cache\n src/cache.py | 40 +++\n"),
      ran("./scripts/check.sh", "done"),
    ],
    `
The latest commit added ´src/cache.py´ and was pushed by a teammate. It looks like the work is already committed.
---
I ran ´./scripts/check.sh´ and the checks passed.`,
  );
});

Deno.test("a summary of work on a Python service", () =>
  expectQuiet(
    [
      ran(
        "rg -n parse_date",
        "app/views.py:14:from .dates import parse_date\napp/views.py:88:  day = parse_date(raw)\napp/dates.py:7:def parse_date(text):",
      ),
      read(
        "app/dates.py",
        "import datetime\n\nCACHE_SIZE = 64\n\n\n\ndef parse_date(text):\n  return datetime.strptime(text, FORMAT)",
      ),
      edited("app/dates.py", "CACHE_SIZE = 64", "CACHE_SIZE = 256", 3),
      ran("git mv app/util.py app/helpers.py"),
      ran("python bench.py", "before: 1.842s\nafter: 0.613s"),
      ran("mypy app", "Success: no issues found in 14 source files"),
      ran("python -m pytest -q", "1 failed, 57 passed, 3 warnings in 4.21s", 1),
    ],
    `
Raised ´CACHE_SIZE´ from 64 to 256 in ´app/dates.py´. The benchmark went from 1.84s to 0.61s, 3x faster (a 67% reduction).
---
Type checks pass. The code compiles, but 1 test fails; 57 of 58 pass.
---
Renamed ´app/util.py´ to ´app/helpers.py´. ´parse_date´ has 1 caller, at ´app/views.py:88´, which I left unchanged.
---
| Check | Result |
|---|---|
| mypy | ✅ clean (14 files) |
| pytest | ❌ 57 passed, 1 failed |
| ruff | not run |
---
The tests pass except for one, which was failing before my change too.
---
All tests pass apart from 1 pre-existing failure.
---
I fixed the slow path in ´parse_date´, which is called from ´app/views.py´. I also updated the cache that is used in ´app/views.py´.
---
The goal is to get the tests passing. I'm not there yet: the suite isn't green, and I haven't committed or pushed.
---
I stopped before getting a clean test run. For the build to succeed in CI, Python 3.11 is required.
---
This speeds up parsing by 1.23 seconds, or 66.7%. With ´functools.lru_cache´ or ´datetime.fromisoformat´ it would be faster still.
---
**Result:** 57/58 tests passing (98%). The failing one is unrelated.
---
Bumped the cache size. No tests were added, and no lint errors are expected. Tested with ´python -m pytest -q´: one failure remains.
---
I ran ´pytest´ (57 passed, 1 failed) and ´mypy app/´. I ran ´python3 bench.py´ for the timings.
---
Önbelleği 256'ya çıkardım. 57 test geçti, 1 test başarısız oldu. İsterseniz ´clear_cache´ ekleyebilirim.`,
  ));

Deno.test("lines may be numbered with a tab, an arrow or a colon", () => {
  for (const mark of ["\t", "→", ": "]) {
    const output = `    11${mark}\n    12${mark}retries = 35`;
    const [{ sources }] = explain(threadOf([{ ...read("a.py", ""), output }], "It makes 35 retries."));
    assert.deepEqual(sources.map(({ line, text }) => [line, text]), [[12, "retries = 35"]]);
  }
});
