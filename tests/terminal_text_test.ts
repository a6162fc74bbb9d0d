import * as fc from "fast-check";
import assert from "node:assert/strict";
import { Typing } from "../src/cli/interactive/keyboard.ts";
import { actionOf } from "../src/record/call.ts";
import { BUILT_IN_TOOLS } from "../src/tools/built-in.ts";
import { ended } from "../src/views/terminal/activity.ts";
import { MarkdownStream } from "../src/views/terminal/markdown.ts";
import { style } from "../src/views/terminal/style.ts";
import { columns } from "../src/views/terminal/text.ts";
import { callWords } from "../src/views/words.ts";

const pieces = [
  "\n",
  "\r\n",
  " ",
  "word",
  "日本語",
  "**",
  "`",
  "```",
  "# ",
  "- ",
  "| a |",
  "[x](y)",
  "&#27;",
  "\x1b[2J",
  "\t",
  "ı",
];
const markdown = fc.array(fc.constantFrom(...pieces), { maxLength: 80, size: "max" }).map((parts) =>
  parts.join("")
);

function split(text: string, cuts: number[]) {
  const at = [0, ...cuts.map((cut) => cut % (text.length + 1)).sort((a, b) => a - b), text.length];
  return at.slice(1).map((end, i) => text.slice(at[i], end));
}

Deno.test("a streamed answer looks the same however it is split, fits its width and holds no escape", async () => {
  await fc.assert(
    fc.property(markdown, fc.array(fc.nat()), (text, cuts) => {
      const [whole, streamed] = [new MarkdownStream(style(false, 30)), new MarkdownStream(style(false, 30))];
      const rows = split(text, cuts).flatMap((part) => {
        const final = streamed.add(part);
        for (const row of streamed.preview()) assert.ok(columns(row) <= 30 && !/[\n\t]/.test(row), row);
        return final;
      }).concat(streamed.end());
      assert.deepEqual(rows, [...whole.add(text), ...whole.end()]);
      assert.ok(!rows.join("").includes("\x1b"));
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("a paste comes out as it went in, however it is split, and presses no key", async () => {
  await fc.assert(
    fc.property(markdown, fc.array(fc.nat()), (text, cuts) => {
      const typing = new Typing();
      // A lone escape is the Escape key, so the terminal never splits a marker there.
      const parts = split(`\x1b[200~${text}\x1b[201~`, cuts);
      fc.pre(!parts.some((part) => part.endsWith("\x1b")));
      const keys = parts.map((part) => typing.keys(part)).join("");
      assert.ok(![..."\r\n\t\x1b"].some((key) => keys.includes(key)));
      assert.equal(typing.message(keys), text.replaceAll("\r\n", "\n"));
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("lines that arrive together are one message, even where the terminal does not mark pastes", () => {
  assert.equal(new Typing().keys("one\rtwo\r\nthree\r"), "one⏎two⏎three\r");
});

Deno.test("a call's line leaves the wait for approval out of its time", () => {
  const call = { kind: "tool", parent: 1, name: "shell", action: { subject: "make" }, failure: null };
  const step = { ...call, startedAt: 0, endedAt: 31_500, approval: { answer: "once", waitMs: 30_000 } };
  assert.deepEqual(ended(step, style(false, 80)), ["✓ shell make  1.5s"]);
});

Deno.test("an argument that a tool does not have is shown with its name", () => {
  const toolOf = (name) => BUILT_IN_TOOLS.find(({ spec }) => spec.name === name);
  const words = (name, args) => callWords({ name, args, action: actionOf(toolOf(name)?.action, args) });
  assert.deepEqual(words("grep", { query: "a" }), { subject: "", label: "", others: [["query", "a"]] });
  assert.equal(words("grep", { path: "src", pattern: "a" }).subject, "a");
  assert.equal(words("notes_find", { query: "a" }).subject, "a");
});
