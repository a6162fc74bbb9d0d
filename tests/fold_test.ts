import assert from "node:assert/strict";
import { fold } from "../src/base/text.ts";

Deno.test("folding joins the spellings of Turkish and Greek words", () => {
  for (const [a, b] of [["İstanbul", "istanbul"], ["IŞIK", "ışık"], ["FILE", "file"], ["ΟΔΟΣ", "οδος"]]) {
    assert.equal(fold(a), fold(b));
  }
});

Deno.test("folding moves no character", () => {
  for (let code = 0; code <= 0x10ffff; code++) {
    const character = String.fromCodePoint(code);
    if (fold(character).length !== character.length) assert.fail(`U+${code.toString(16)} changes length`);
  }
});
