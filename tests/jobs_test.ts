import assert from "node:assert/strict";
import * as fc from "fast-check";
import { UnreadOutput } from "../src/shell/kept-output.ts";
import { jobTests } from "./support/jobs.ts";

jobTests(["--no-sandbox"]);

Deno.test("however a job's output arrives and is read, none is lost and no line is split", () => {
  const text = fc.array(fc.constantFrom("a", "ş", "🙂", "\n", "\r\n")).map((parts) => parts.join(""));
  const moves = fc.array(fc.tuple(fc.integer({ min: 1, max: 6 }), fc.boolean()), { minLength: 1 });
  fc.assert(
    fc.property(text, moves, (text, moves) => {
      const [unread, reads] = [new UnreadOutput(), []];
      for (let bytes = new TextEncoder().encode(text), i = 0; bytes.length > 0; i++) {
        const [size, isRead] = moves[i % moves.length];
        unread.add(bytes.subarray(0, size));
        bytes = bytes.subarray(size);
        if (isRead) reads.push(unread.take(false).output);
      }
      for (const read of reads) assert.match(read, /^$|[\r\n]$/);
      assert.equal(reads.join("") + unread.take(true).output, text);
    }),
    { seed: 1 },
  );
});
