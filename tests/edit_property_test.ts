import assert from "node:assert/strict";
import { applyPatch } from "diff";
import * as fc from "fast-check";
import { occurrences } from "../src/tools/find-old-text.ts";
import { latin1, SAVED_AS, utf8 } from "./support/calls.ts";
import { tempProject } from "./support/project.ts";
import { memberIn } from "./support/tools.ts";

const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 30 });
const text = textOf("a", "b", " ", "\n", "\n", "é", "İ", "語", "😀", "😁", "$&", "\\");
const utf16 = (text: string) => new Uint8Array(Buffer.from(text, "utf16le"));

/** Edits a file that holds `bytes`, and gives the call's outcome and the bytes afterwards. */
async function editor() {
  const project = await tempProject();
  async function edit(bytes: Uint8Array, args: object) {
    await project.write("file", bytes);
    const outcome = await memberIn(project)("edit_file", { path: "file", ...args });
    assert.equal(outcome.failure, undefined);
    return { ...outcome, bytes: await Deno.readFile(`${project.root}/file`) };
  }
  return Object.assign(edit, { [Symbol.asyncDispose]: project[Symbol.asyncDispose] });
}

Deno.test("an edit gives the file that an editor would have saved, and a diff that says so", async () => {
  await using edit = await editor();
  const styles = fc.constantFrom(...Object.values(SAVED_AS));
  await fc.assert(
    fc.asyncProperty(
      styles,
      fc.array(text, { minLength: 2, maxLength: 4 }),
      text,
      text,
      async (save, around, out, into) => {
        const [old_text, new_text] = [`<${out}>`, into];
        const [before, after] = [old_text, new_text].map((middle) => `\n${around.join(middle)}.`);
        const { bytes, diff } = await edit(save(before), { old_text, new_text, all: true });
        assert.deepEqual(bytes, save(after));
        assert.equal(applyPatch(before, diff!), after);
      },
    ),
    { seed: 7, numRuns: 200 },
  );
});

Deno.test("the bytes outside an edit stay, even where they are not text", async () => {
  await using edit = await editor();
  // Halves of UTF-8 sequences, Latin-1 letters, a true U+FFFD, and every kind of line end.
  const junk = textOf(
    "a",
    "\r",
    "\n",
    "\r\n",
    "\xe9",
    "\xc3",
    "\xa9",
    "\xe2\x82",
    "\xf0\x9f\x98",
    "\x80",
    "\xed\xa0",
    "\xef\xbf\xbd",
  );
  const halves = textOf("a", "\r", "\n", "\r\n", "\ud83d", "\ude00", "\ufffd", "\u0a0d", "\u0d0a");
  const file = fc.oneof(
    fc.record({ encode: fc.constant(latin1), head: junk, tail: junk }),
    fc.record({ encode: fc.constant(utf16), head: halves.map((text) => `\ufeff${text}`), tail: halves }),
    fc.record({ encode: fc.constant(utf8), head: text, tail: text }),
  );
  await fc.assert(
    fc.asyncProperty(file, textOf("x", " "), async ({ encode, head, tail }, new_text) => {
      const { bytes } = await edit(encode(`${head}<old>${tail}`), {
        old_text: "<old>",
        new_text: `(${new_text})`,
      });
      assert.deepEqual(bytes, encode(`${head}(${new_text})${tail}`));
    }),
    { seed: 7, numRuns: 300 },
  );
});

Deno.test("old_text is found wherever it begins, however it repeats itself", () => {
  const repeats = textOf("a", "b", "ab", "a".repeat(17));
  fc.assert(
    fc.property(repeats.filter(Boolean), fc.array(repeats), (part, others) => {
      const whole = others.join(part);
      const starts = [...Array(whole.length).keys()].filter((at) => whole.startsWith(part, at));
      assert.deepEqual([...occurrences(part, whole)], starts);
    }),
    { seed: 5, numRuns: 500 },
  );
});
