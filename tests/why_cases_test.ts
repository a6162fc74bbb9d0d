import assert from "node:assert/strict";
import { join } from "node:path";
import { finished, tempProject } from "./support/project.ts";

const ROOT = join(import.meta.dirname!, "..");

async function score(cases: string) {
  const args = ["run", "--allow-all", join(ROOT, "scripts/score-why.ts"), cases, "--json"];
  const { code, stdout, stderr } = await finished(
    new Deno.Command(Deno.execPath(), { args, cwd: ROOT, stdout: "piped", stderr: "piped" }).spawn(),
  );
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

Deno.test("why is right on at least 95% of the labelled cases", async () => {
  const { cases, scores, wrong } = await score(join(ROOT, "fixtures/why/cases.jsonl"));
  assert.ok(cases >= 60);
  assert.ok(scores.right >= 95, JSON.stringify(wrong, null, 2));
});

Deno.test("the score counts a wrong line as a false cite, and a missed one as just wrong", async () => {
  const files = { "a.txt": "The bridge is 412 metres long.\nIt has six lanes.\n" };
  const labelled = (id: string, claim: string, line: number) =>
    JSON.stringify({
      id,
      kind: "number",
      files,
      answer: `The bridge is ${claim} metres long.`,
      claim,
      sources: [{ file: "a.txt", line }],
    });
  await using project = await tempProject({
    "cases.jsonl": [
      labelled("right", "412", 1),
      labelled("other line", "412", 2),
      labelled("missed", "977", 1),
    ]
      .join("\n"),
  });
  const { scores } = await score(join(project.root, "cases.jsonl"));
  assert.deepEqual(scores, { number: 33.3, mean: 33.3, right: 33.3, false_cites: 33.3 });
});
