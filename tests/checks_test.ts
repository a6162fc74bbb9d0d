import assert from "node:assert/strict";
import * as fc from "fast-check";
import { checksIn, hiddenFailure, outcomeOf } from "../src/analysis/commands/checks.ts";
import { programsOf } from "../src/analysis/commands/shell.ts";
import { explain } from "../src/analysis/why/why.ts";
import { ran, threadOf } from "./support/threads.ts";

const printed = (name) =>
  Deno.readTextFileSync(new URL(`../fixtures/why/checks/${name}.txt`, import.meta.url));
const tail = (text, count) => text.split(/(?<=\n)/).slice(-count).join("");

/** The fixture, its command, the check that it is, and its status when it fails. */
const TOOLS = [
  ["pytest", "pytest", "tests", 1],
  ["pytest-q", "python -m pytest -q", "tests", 1],
  ["unittest", "python3 -m unittest", "tests", 1],
  ["jest", "npx jest", "tests", 1],
  ["vitest", "npx vitest run", "tests", 1],
  ["node-tap", "node --test", "tests", 1],
  ["node-spec", "node --test --test-reporter=spec", "tests", 1],
  ["deno", "deno test", "tests", 1],
  ["go", "go test ./...", "tests", 1],
  ["go-v", "go test -v ./calc", "tests", 1],
  ["cargo", "cargo test", "tests", 101],
  ["maven", "mvn -B test", "tests", 1],
  ["tsc", "npx tsc --noEmit", "types", 2],
  ["eslint", "npx eslint .", "lint", 1],
];

for (const [name, command, check, status] of TOOLS) {
  Deno.test(`the outcome of ${name} is read, whole and with its status hidden`, () => {
    for (const [file, result, code] of [["pass", "passed", 0], ["fail", "failed", status]]) {
      const text = printed(`${name}.${file}`);
      const steps = [
        ran(command, text, code),
        ran(`${command} || true`, text),
        ...[8, 20].map((count) => ran(`cd app && ${command} 2>&1 | tail -${count}`, tail(text, count))),
      ];
      for (const step of steps) {
        assert.equal(outcomeOf(step, check)?.result, result, step.action.subject);
        assert.equal(hiddenFailure(step) !== undefined, result === "failed" && !step.failure);
      }
      // A shorter tail may cut the result off, but never turns it round.
      for (const count of [2, 3, 5]) {
        const step = ran(`${command} 2>&1 | tail -${count}`, tail(text, count));
        assert.ok([result, "unknown"].includes(outcomeOf(step, check).result), `${file}, ${count} lines`);
      }
    }
  });
}

Deno.test("tests that did not compile have failed", () => {
  for (const tool of ["go", "cargo"]) {
    const step = ran(`${tool} test 2>&1 | tail -3`, tail(printed(`${tool}-compile.fail`), 3));
    assert.equal(outcomeOf(step, "tests").result, "failed");
  }
});

Deno.test("each runner's count of tests is read, under any command's name", () => {
  for (const [name] of TOOLS.filter(([name, , check]) => check === "tests" && !name.startsWith("go"))) {
    const verdicts = (answer) =>
      explain(threadOf([ran("./ci.sh", printed(`${name}.pass`))], answer)).map(({ verdict }) => verdict)
        .join();
    assert.match(verdicts("3 tests pass."), /^(found|derived)$/, name);
    assert.equal(verdicts("4 tests pass."), "unsupported", name);
  }
});

Deno.test("a check is known by the program that runs, and not by a word in the command", () => {
  const commands = {
    "FOO=1 timeout 60 uv run pytest -x": ["tests"],
    "bash -lc 'cd web && pnpm --filter ui test:unit'": ["tests"],
    "./gradlew test && ruff check .": ["tests", "lint"],
    "python tests/test_a.py": ["tests"],
    "pip install pytest; npm install jest; pytest --version": [],
    "grep -rn pytest . | cat tests/test_a.py": [],
    "git commit -m 'make test; pytest'": [],
    "cat > run.sh <<'EOF'\npytest\nEOF": [],
  };
  for (const [command, checks] of Object.entries(commands)) {
    assert.deepEqual(checksIn(command), checks, command);
  }
});

Deno.test("quoted text stays one word of its program, whatever it holds", () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab |;&>()#"$\n'.split("")), minLength: 1 });
  fc.assert(
    fc.property(text, (word) => {
      assert.deepEqual(programsOf(`echo '${word}' | wc`).map(({ words }) => words), [["echo", word], ["wc"]]);
    }),
    { seed: 1 },
  );
});
