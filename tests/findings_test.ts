// Each finding has a run that shows it, and one that comes close and must not.
import assert from "node:assert/strict";
import type { FindingKind } from "../src/analysis/findings.ts";
import { calls, fails, says, type Turn } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

type Project = Awaited<ReturnType<typeof tempProject>>;

interface Case {
  /** The script of the run that shows the finding, or of the near miss. */
  script(shows: boolean, project: Project): Turn[];
  step: number;
  window?: number;
}

const page = (lines: number) => "ordinary words that fill a line of a page\n".repeat(lines);
const FILES = { "a.txt": "there are 312 orders\n", "page.txt": page(150), "book.txt": page(1100) };

const reads = (path: string, from_line = 1) => calls("read_file", { path, from_line });
const runs = (command: string) => calls("shell", { command });
const done = says("Done.");
const CALL = '```json\n{"name": "read_file", "arguments": {"path": "a.txt"}}\n```';

const CASES: Record<FindingKind, Case> = {
  "context-overflow": {
    script: (shows) => [fails(400, { error: { code: shows ? "context_length_exceeded" : "bad_value" } })],
    step: 2,
  },
  "context-dropped": {
    script: (shows) => [...(shows ? [1, 2, 3, 4, 5] : [1, 2]).map((line) => reads("page.txt", line)), done],
    step: 10,
    window: 9000,
  },
  "context-nearly-full": {
    script: (shows) => [{ ...done, usage: { input: shows ? 8500 : 8499, output: 1 } }],
    step: 2,
    window: 10_000,
  },
  "output-clipped": {
    script: (shows) => [runs(`cat ${shows ? "book.txt book.txt book.txt" : "page.txt"}`), done],
    step: 3,
  },
  "reply-cut-off": {
    script: (shows) => [{ text: "It ends in the midd", cutOff: shows }, says("le.")],
    step: 2,
  },
  "call-as-text": {
    script: (shows) => shows ? [says(CALL), done] : [says(`For example, a call looks like this:\n${CALL}`)],
    step: 2,
  },
  "repeated-call": {
    script: (shows) => [
      reads("b.txt"),
      shows ? calls("list_files") : calls("write_file", { path: "c.txt", content: "new" }),
      reads("b.txt"),
      done,
    ],
    step: 3,
  },
  "file-changed": {
    script: (shows, project) => [
      reads("a.txt"),
      async () => {
        await project.write(shows ? "a.txt" : "page.txt", "there are no orders\n");
        return calls("edit_file", { path: "a.txt", old_text: "312 orders", new_text: "312 sales" });
      },
      done,
    ],
    step: 5,
  },
  "last-command-failed": {
    script: (shows) => [runs("exit 3"), runs(shows ? "exit 1" : "grep absent a.txt"), done],
    step: 5,
  },
  "unsupported-number": {
    script: (shows) => [reads("a.txt"), says(`There are ${shows ? 321 : 312} orders.`)],
    step: 4,
  },
  "mostly-waiting": {
    script: (shows) => [fails(429, {}, { "retry-after": shows ? "4" : "1" }), done],
    step: 2,
  },
};

for (const [kind, { script, step, window = 100_000 }] of Object.entries(CASES)) {
  Deno.test(`the finding ${kind} is made where it is true, and not in a near miss`, async () => {
    await Promise.all([true, false].map(async (shows) => {
      await using project = await tempProject(FILES);
      await project.run(script(shows, project), ["--yes"], { env: { IVRALO_CONTEXT: String(window) } });
      const { findings } = await project.json(["trace"]);
      assert.deepEqual(findings.map((each) => [each.kind, each.step]), shows ? [[kind, step]] : []);
    }));
  });
}

Deno.test("a finding stands above the failures line, on the page and in the Markdown", async () => {
  await using project = await tempProject();
  await project.run([runs("exit 1"), done], ["--yes"]);
  const words = "The last command failed (COMMAND_FAILED), and the run still answered.";
  const { stdout } = await project.ivralo(["trace"]);
  assert.ok(stdout.endsWith(`\nfindings:\n  step 3: ${words}\nfailures: 1 COMMAND_FAILED\n`), stdout);
  assert.ok((await project.ivralo(["trace", "--out", "-"])).stdout.includes(words));
  assert.match(
    (await project.ivralo(["export", "--format", "md", "--out", "-"])).stdout,
    /- step 3: The last/,
  );
});
