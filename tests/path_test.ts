import assert from "node:assert/strict";
import { posix as nodes } from "node:path";
import * as fc from "fast-check";
import { posix } from "../src/base/path.ts";

const path = fc.string({
  unit: fc.constantFrom("/", "/", ".", "..", "a", "bc", "\\", " ", "İ"),
  maxLength: 12,
});

Deno.test("paths are joined, resolved and split as Node does it", () =>
  fc.assert(
    fc.property(path, path, (a, b) => {
      const all = (on) => [
        on.join(a, b),
        on.resolve("/", a, b),
        on.relative(`/${a}`, `/${b}`),
        on.dirname(a),
        on.basename(a),
        on.parse(a).root,
      ];
      assert.deepEqual(all(posix), all(nodes));
    }),
    { seed: 1, numRuns: 20_000 },
  ));
