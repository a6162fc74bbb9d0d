import assert from "node:assert/strict";
import * as fc from "fast-check";
import { KeptOutput } from "../src/shell/kept-output.ts";
import { seatbeltProfile } from "../src/shell/sandbox/seatbelt.ts";
import { MarkReader } from "../src/shell/supervisor.ts";
import { commandTests, sh, toolSteps } from "./support/commands.ts";
import { tempProject } from "./support/project.ts";

commandTests(["--no-sandbox"]);

Deno.test("a command that no shell could take is refused, and says why", async () => {
  await using project = await tempProject();
  const steps = await toolSteps(project, ["--no-sandbox"], [
    sh("echo a\0b"),
    sh(`true ${"ş".repeat(70_000)}`),
  ]);
  assert.deepEqual(steps.map(({ failure }) => failure.code), ["INVALID_ARGUMENT", "RESOURCE_EXHAUSTED"]);
});

Deno.test("where the sandbox does not start, --yes is not enough for a command that changes things", async () => {
  await using project = await tempProject({ "notes.md": "hello\n" });
  await project.write(
    "../bin/bwrap",
    "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1",
  );
  await Deno.chmod(`${project.base}/bin/bwrap`, 0o755);
  const env = { PATH: `${project.base}/bin:${project.env.PATH}` };
  const [change] = await toolSteps(project, [], [sh("touch marker")], { env });
  // macOS has its sandbox in a fixed place, which a test cannot break.
  const hasSandbox = Deno.build.os === "darwin";
  assert.equal(await project.exists("marker"), hasSandbox);
  assert.equal(/rule no-sandbox/.test(change.failure?.message), !hasSandbox);
});

Deno.test("the profile for macOS denies after it allows, quotes paths, and opens the network only if asked", () => {
  const root = '/work/a "b" \\c';
  const layout = {
    root,
    readable: [],
    writable: [root],
    readOnly: [`${root}/.env`],
    hidden: ["/me/.ssh"],
    pinned: [],
  };
  const [offline, online] = [false, true].map((network) => seatbeltProfile(layout, "/scratch", network));
  const quoted = String.raw`/work/a \"b\" \\c`;
  assert.ok(
    offline.includes([
      `(allow file-write* (subpath "${quoted}") (subpath "/scratch"))`,
      `(deny file-write* (subpath "${quoted}/.env") (subpath "/me/.ssh"))`,
      '(deny file-read-data (subpath "/me/.ssh"))',
    ].join("\n")),
    offline,
  );
  assert.deepEqual([offline, online].map((profile) => profile.includes("remote ip")), [false, true]);
});

const encode = (text: string) => new TextEncoder().encode(text);

function inChunks(text: string, sizes: number[]) {
  const chunks = [];
  for (let bytes = encode(text), i = 0; bytes.length > 0; i++) {
    const size = sizes[i % sizes.length];
    chunks.push(bytes.subarray(0, size));
    bytes = bytes.subarray(size);
  }
  return chunks;
}

const chunkSizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

Deno.test("output is kept whole, or as head and tail, however it arrives", async () => {
  await fc.assert(
    fc.property(fc.string({ maxLength: 100, size: "max" }), chunkSizes, (text, sizes) => {
      const kept = new KeptOutput(20);
      for (const chunk of inChunks(text, sizes)) kept.add(chunk);
      const cut = `${text.slice(0, 10)}\n[${text.length - 20} bytes were not kept]\n${text.slice(-10)}`;
      assert.deepEqual(
        kept.result(),
        text.length > 20 ? { output: cut, outputBytes: text.length } : { output: text },
      );
    }),
    { seed: 1 },
  );
});

Deno.test("a mark is found wherever the stream is cut, and a near miss stays output", async () => {
  const nearMisses = fc.array(fc.constantFrom("\x1e", "\x1etok", "\x1etoke!", "token", "x", "\n"));
  await fc.assert(
    fc.property(nearMisses, chunkSizes, (parts, sizes) => {
      const text = parts.join("").replaceAll("\x1etoken", "");
      fc.pre(!text.includes("\x1etoken"));
      let heard = "";
      const reader = new MarkReader("token", {
        output: (bytes) => heard += new TextDecoder().decode(bytes),
        mark: (note) => heard += `<${note}>`,
      });
      for (const chunk of inChunks(`\x1etoken...${text}\x1etoken007`, sizes)) reader.read(chunk);
      assert.equal(heard, `<...>${text}<007>`);
    }),
    { seed: 1 },
  );
});
