import assert from "node:assert/strict";
import * as fc from "fast-check";
import { explain } from "../src/analysis/why/why.ts";

const SEEDED = { seed: 1, numRuns: 400 };

/** What `why` makes of an answer, after one file was read. */
function claimsOf(line: string, answer: string) {
  const step = { parent: 1, member: "lead", failure: null };
  const steps = [
    { ...step, n: 1, kind: "member", parent: null, instructions: "", task: "" },
    { ...step, n: 2, kind: "model", reply: { text: "", calls: [{ id: "1" }] } },
    {
      ...step,
      n: 3,
      kind: "tool",
      name: "read_file",
      callId: "1",
      action: { kind: "read", subject: "a.txt" },
      layout: "numbered",
      shown: `1\t${line}`,
      source: { file: "a.txt" },
    },
    { ...step, n: 4, kind: "model" },
  ];
  return explain({ run: { id: "0", prompt: "", answer, steps }, earlier: [] });
}

const verdicts = (seen: string, claimed: string) =>
  claimsOf(`Revenue reached ${seen} overall.`, `Revenue was ${claimed}.`).map(({ verdict }) => verdict);

const inLocale = (locale: string) => (n: number) => n.toLocaleString(locale);
const inScale = (size: number, word: string) => (n: number) => `${Number((n / size).toFixed(12))}${word}`;
const spelling = fc.constantFrom(
  String,
  ...["en-US", "fr-FR", "de-CH", "en-IN"].map(inLocale),
  (n: number) => `$${inLocale("en-US")(n)}`,
  (n: number) => inLocale("en-US")(n).replaceAll(",", "_"),
  // Only the language tells what 2.100 is.
  (n: number) => `${inLocale("tr-TR")(n)} Türk lirası`,
  inScale(1e3, "k"),
  inScale(1e3, " thousand"),
  inScale(1e6, " million"),
  inScale(1e6, "M"),
);
const amount = fc.tuple(fc.integer({ min: 2100, max: 999_999_999 }), fc.constantFrom(0, 0, 0.5, 0.25))
  .map(([whole, fraction]) => whole + fraction);

Deno.test("a number is found however either side spells it", async () => {
  await fc.assert(
    fc.property(amount, spelling, spelling, (n, inFile, inAnswer) => {
      assert.deepEqual(verdicts(inFile(n), inAnswer(n)), ["found"], `${inFile(n)} as ${inAnswer(n)}`);
    }),
    SEEDED,
  );
});

Deno.test("a number is found rounded to three digits", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1e6, max: 999e6 }), spelling, (n, inFile) => {
      const rounded = `about ${(n / 1e6).toPrecision(3)} million`;
      assert.deepEqual(verdicts(inFile(n), rounded), ["found"], `${inFile(n)} as ${rounded}`);
    }),
    SEEDED,
  );
});

Deno.test("a number with another first digit is found in no spelling", async () => {
  await fc.assert(
    fc.property(amount, spelling, spelling, (n, inFile, inAnswer) => {
      const other = Number(String(n).replace(/\d/, (digit) => String((Number(digit) + 3) % 9 + 1)));
      assert.deepEqual(
        verdicts(inFile(n), inAnswer(other)),
        ["unsupported"],
        `${inFile(n)} as ${inAnswer(other)}`,
      );
    }),
    SEEDED,
  );
});

Deno.test("the claims of any answer are parts of it, in order, and their marks lie in the line", async () => {
  const piece = fc.constantFrom(
    ..."0 1 25 1,234 . , % - k : / e İ ı 😀 total May | ( ) ` *".split(" "),
    " ",
    "\n",
  );
  const text = fc.string({ unit: piece, maxLength: 30 });
  await fc.assert(
    fc.property(text, text, (line, answer) => {
      let at = 0;
      for (const { text, start, end, sources } of claimsOf(line, answer)) {
        assert.ok(start >= at && text === answer.slice(start, end));
        at = end;
        for (const source of sources) assert.ok(source.marks.every(({ end }) => end <= source.text.length));
      }
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});
