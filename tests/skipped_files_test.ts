import { expectCalls } from "./support/calls.ts";
import { tempProject } from "./support/project.ts";

/** Git's index, version 2, with every fact about the files but their names left at zero. */
function indexOf(...paths: string[]) {
  const entries = paths.map((path) => ("\0".repeat(62) + path).padEnd(62 + path.length + 8 & ~7, "\0"));
  return `DIRC\0\0\0\x02\0\0\0${String.fromCharCode(paths.length)}${entries.join("")}`;
}

Deno.test("a tracked file is found though .gitignore matches it, and its untracked neighbours are not", async () => {
  await using project = await tempProject({
    ".git/HEAD": "ref: refs/heads/main\n",
    ".git/index": indexOf("build/deep/kept.js", "kept.log"),
    ".gitignore": "*.log\nbuild/\n",
    ...Object.fromEntries(
      ["kept.log", "other.log", "build/deep/kept.js", "build/deep/made.js", "build/made.js"]
        .map((name) => [name, "walrus\n"]),
    ),
  });
  await expectCalls(project, [
    ["grep", { pattern: "walrus" }, "kept.log:1:walrus\nbuild/deep/kept.js:1:walrus"],
    ["search", { query: "walrus" }, /kept\.js:1:walrus/],
  ]);
});

Deno.test("search names a text file that is too large for it, and grep finds what is in it", async () => {
  await using project = await tempProject({
    "large.txt": `${"filler\n".repeat(300_000)}walrus\n`,
    "large.bin": new Uint8Array(2 ** 21),
  });
  await expectCalls(project, [
    ["search", { query: "walrus" }, /\n\[Too large for search, but not for grep: large\.txt\.\]$/],
    ["grep", { pattern: "walrus" }, "large.txt:300001:walrus"],
  ]);
});
