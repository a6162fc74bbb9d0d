import assert from "node:assert/strict";
import * as fc from "fast-check";
import { optimise } from "../src/workspace/pattern.ts";
import {
  expectCalls,
  latin1,
  numbered,
  type Row,
  SAVED_AS,
  savedEveryWay,
  writeSparse,
} from "./support/calls.ts";
import { IVRALO_SANDBOXED, tempProject } from "./support/project.ts";
import { memberIn } from "./support/tools.ts";

const grep = (pattern: string, told: string | RegExp, more = {}): Row => ["grep", { pattern, ...more }, told];

Deno.test("a pattern may be written for JavaScript, grep, ripgrep or Python, or be plain code", async () => {
  const lines = ["call(x);", "cost = $HOME[0]", "İstanbul IŞIK", "naïve 42", "", "a || b", "TypeError: no"];
  await using project = await tempProject({ "f": `${lines.join("\n")}\n` });
  const finds = (pattern: string, ...numbers: number[]) =>
    grep(pattern, numbers.map((n) => `f:${n}:${lines[n - 1]}`).join("\n") || "[No matches.]");
  await expectCalls(project, [
    finds("call(", 1),
    finds("call(x)", 1),
    finds("call(|naïve", 1, 4),
    grep("call\\|cost", /^\[No matches.* a\|b without a backslash/),
    finds("$HOME[0]", 2),
    finds("(?i)istanbul", 3),
    finds("(?i)ışık", 3),
    finds("istanbul"),
    finds("^\\w+ [[:digit:]]{2}$", 4),
    finds("(?P<word>\\w+)Error\\b", 7),
    finds("\\bIŞIK\\b", 3),
    finds("\\p{Lu}{4}$", 3),
    finds("^$", 5),
    finds("a || b", 6),
    finds(";\\s+cost"),
    grep(";\\ncost", "[No matches. A pattern sees one line at a time.]"),
  ]);
});

Deno.test("a line is found however its file was saved, or the reason is given", async () => {
  const files = savedEveryWay("first\nthe café\n");
  await using project = await tempProject({ ...files, "old/latin.txt": latin1("the café\n") });
  const found = Object.keys(files).sort().map((name) => `${name}:2:the café`).join("\n");
  await expectCalls(project, [
    grep("^the café$", `${found}\n[Only ASCII can be found in files that are not UTF-8: old/latin.txt.]`),
    grep("caf", "old/latin.txt:1:the caf\ufffd", { path: "old" }),
  ]);
});

Deno.test("grep keeps to its path and glob, skips what it should, and says what it could not read", async () => {
  await using project = await tempProject({
    ...Object.fromEntries(
      ["a.ts", "src/b.md", "out/c.ts", ".env", "tls.key"].map((name) => [name, "needle"]),
    ),
    ".gitignore": "out\n",
    "image.bin": "needle\0",
  });
  await expectCalls(project, [
    grep("needle", "a.ts:1:needle\nsrc/b.md:1:needle"),
    grep("needle", "a.ts:1:needle", { glob: "*.ts" }),
    grep("needle", "out/c.ts:1:needle", { path: "out" }),
    grep("needle", "[No files to search. Check the path and the glob.]", { glob: "*.go" }),
    grep("needle", /^INVALID_ARGUMENT: image\.bin is binary/, { path: "image.bin" }),
    grep("needle", /^NOT_FOUND: /, { path: "absent" }),
    grep("needle", /^REFUSED_BY_POLICY: /, { path: ".env" }),
    () => writeSparse(project, "src/huge.log", 300 * 2 ** 20),
    grep("needle", "src/b.md:1:needle\n[Too large or not readable: src/huge.log.]", { path: "src" }),
    grep("needle", /^RESOURCE_EXHAUSTED: /, { path: "src/huge.log" }),
  ]);
});

Deno.test("large files, long lines and many matches give a short, right answer", async () => {
  await using project = await tempProject({
    "big.log": numbered(300_000, (n) => `entry ${n}`),
    "min.js": `${"a=1; ".repeat(500_000)}throw RareError; ${"b=2; ".repeat(1000)}`,
    "blob.txt": "QUJD".repeat(500_000),
  });
  await expectCalls(project, [
    grep(
      "entry (7|150001|300000)$",
      "big.log:7:entry 7\nbig.log:150001:entry 150001\nbig.log:300000:entry 300000",
    ),
    grep("entry", /^(big\.log:\d+:entry \d+\n){200}\[There are more matches\./),
    grep("\\w+Error", /^min\.js:1:….{50,150}throw RareError.{50,250}…$/),
    grep(".*absent.*", "[No matches.]"),
  ]);
});

Deno.test("in a tree large enough for threads, every match is found, in order, in both builds", async () => {
  const names = Array.from({ length: 1700 }, (_, i) => `${10 + Math.floor(i / 100)}/${1000 + i}`);
  await using project = await tempProject();
  for (const [i, name] of names.entries()) await project.write(name, i % 150 ? "hay\n" : "a needle\n");
  await project.write(names[1201], SAVED_AS["utf-16le"]("a needle\n"));
  await project.write(names[1202], latin1("a needle\nthé"));
  await project.write(names[1203], `a needle\0`);
  await project.write(names[1204], `${"h".repeat(5 * 2 ** 20)}\na needle`);
  const found = names.flatMap((name, i) =>
    i % 150 === 0 || i === 1201 || i === 1202 ? `${name}:1:a needle` : i === 1204 ? `${name}:2:a needle` : []
  );
  const rows = [grep("(?i)\\w NEEDLE$", found.join("\n")), grep("zebra", "[No matches.]")];
  await expectCalls(project, rows);
  await expectCalls(project, rows, [], { program: IVRALO_SANDBOXED });
});

Deno.test("a catastrophic pattern is stopped, and what it found elsewhere is kept", async () => {
  await using project = await tempProject({ "a": "aab\n", "slow": `b${"a".repeat(60)}\n`, "z": "ab\n" });
  await project.write("deep/line", "ab".repeat(15_000_000));
  await expectCalls(project, [
    grep("(a+)+b", /^TIMEOUT: The pattern was too slow on slow, .*\na:1:aab\nz:1:ab$/, { glob: "!line" }),
    grep("^(a|b)*$", /^TIMEOUT: /, { path: "deep" }),
  ]);
});

Deno.test("a slow grep can be cancelled", async () => {
  await using project = await tempProject({ "slow": `b${"a".repeat(60)}\n` });
  const cancel = new AbortController();
  setTimeout(() => cancel.abort());
  const { failure } = await memberIn(project, { signal: cancel.signal })("grep", { pattern: "(a+)+b" });
  assert.equal(failure?.code, "CANCELLED");
});

Deno.test("a optimise pattern matches the same lines, and its clue is in each", async () => {
  const parts = String
    .raw`a b B ab 1 { . \w \s \d \b \x61 \1 [ab] [^a] ^ $ | | * + ? *? {2} {0,2} (a|b1) (?:ab)
    (b*) (?=a) (?!b) (?<=a) (?i:b) (|a)`.split(/\s+/);
  const source = fc.string({ unit: fc.constantFrom(...parts), maxLength: 6 });
  const line = fc.string({ unit: fc.constantFrom(..."aabB1 {"), maxLength: 8 });
  await fc.assert(
    fc.property(
      source,
      fc.constantFrom("", "i", "u"),
      fc.array(line, { minLength: 10 }),
      (source, flags, lines) => {
        let plain: RegExp;
        try {
          plain = new RegExp(source, flags);
        } catch {
          fc.pre(false);
        }
        const quick = optimise(source, flags === "u");
        for (const line of lines) {
          assert.equal(new RegExp(quick.line, flags).test(line), plain.test(line));
          if (plain.test(line)) assert.match(line, new RegExp(quick.clue, flags));
        }
      },
    ),
    { seed: 11, numRuns: 3000 },
  );
});
