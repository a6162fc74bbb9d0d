// The session that every agent is taken through, and what ivralo must then say of it.
import assert from "node:assert/strict";

export const FILES = {
  "app.toml": "[server]\ntimeout = 30\n",
  "notes.txt": "a\nb\nc\n",
  "check.sh": "grep -q 45 app.toml || { echo 'timeout is too short'; exit 3; }\necho '7 checks passed'\n",
};
export const PROMPTS = ["Fix-the-timeout", "Run-the-check", "What-is-left"];
export const ANSWERS = ["The timeout was 30.", "7 checks passed.", "Nothing is left."];
export const TASK = "Count the lines of notes.txt.";
export const REPORT = "notes.txt has 3 lines.";
export const SUMMARY = "The limit was raised.";

/** What each agent's log has, beyond what all have. */
export const LOGGED = {
  "claude": { agent: "claude", retry: true, subagent: true, summaryTokens: true },
  "codex": { agent: "codex", subagent: true, summaryTokens: true },
  "codex-scripts": { agent: "codex", subagent: true, summaryTokens: true },
  "pi": { agent: "pi", retry: true, summaryTokens: true },
  "opencode": { agent: "opencode", subagent: true, summaryTokens: true },
  "gemini": { agent: "gemini", subagent: true },
};

/** A reply that the model gave. */
export interface Served {
  to: "lead" | "subagent" | "summary" | "title";
  text?: string;
  calls: string[];
  usage: { input: number; output: number; cached: number };
}

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

/** `runs` are those of a JSON export of the session. */
export function assertTellsTheSession(name: string, runs, served: Served[]) {
  const logged = LOGGED[name];
  assert.deepEqual(
    runs.map((
      { prompt, answer, status, follows, origin },
    ) => [prompt, answer, status, follows, origin.agent]),
    PROMPTS.map((prompt, i) => [prompt, ANSWERS[i], "ok", runs[i - 1]?.id ?? null, logged.agent]),
  );
  const steps = runs.flatMap((run) => run.steps);
  const ofKind = (wanted: string) => steps.filter(({ kind }) => kind === wanted);
  assert.ok(steps.every(({ startedAt, endedAt, request }) => endedAt >= startedAt && !request));
  assert.ok(runs.every(({ startedAt }, i) => startedAt > (runs[i - 1]?.endedAt ?? 0)));

  for (const to of ["lead", "subagent"]) {
    assert.deepEqual(
      ofKind("model").filter(({ reply, member }) => reply && (member === "lead") === (to === "lead"))
        .map(({ reply, usage }) => [
          reply.text,
          reply.calls.map((call) => call.name),
          { input: usage.input, output: usage.output, cached: usage.cacheRead },
        ]),
      served.filter((each) => each.to === to).map(({ text = "", calls, usage }) => [text, calls, usage]),
    );
  }
  const counted = served.filter(({ to }) => to !== "title" && (to !== "summary" || logged.summaryTokens));
  for (const key of ["input", "output"]) {
    const total = (each) => sum(each.map(({ usage }) => usage?.[key] ?? 0));
    assert.equal(total(ofKind("model")), total(counted));
  }

  assert.deepEqual(
    steps.filter(({ failure }) => failure).map(({ failure }) => failure.code),
    [...logged.retry ? ["RATE_LIMITED"] : [], "COMMAND_FAILED"],
  );
  const doing = (subject: string) => ofKind("tool").filter(({ action }) => action.subject === subject);
  assert.deepEqual(
    doing("sh check.sh").map(({ action, exitCode, output }) => [action.kind, exitCode, output.trim()]),
    [["command", 3, "timeout is too short"], ["command", 0, "7 checks passed"]],
  );
  const [edit, ...otherEdits] = ofKind("tool").filter(({ diff }) => diff);
  assert.deepEqual([edit.action.kind, edit.source.file, otherEdits], ["edit", "app.toml", []]);
  assert.equal(
    edit.diff,
    "--- app.toml\n+++ app.toml\n@@ -1,2 +1,2 @@\n [server]\n-timeout = 30\n+timeout = 45\n",
  );

  assert.deepEqual(
    ofKind("member").filter(({ parent }) => parent).map(({ task, answer, parent, n }) => [
      task,
      answer,
      runs[0].steps[parent - 1].action.kind,
      doing("wc -l notes.txt").map((step) => step.parent === n),
    ]),
    logged.subagent ? [[TASK, REPORT, "delegate", [true]]] : [],
  );
  assert.deepEqual(ofKind("summary").map(({ text }) => text.includes(SUMMARY)), [true]);
}

/** The runs of a log, by way of an export, which ivralo validates when it is read back. */
export async function exportedRuns(project, log: string) {
  const { code, stderr } = await project.ivralo(["export", log, "--out", "session.json"]);
  assert.equal(code, 0, stderr);
  assert.equal((await project.ivralo(["trace", "session.json"])).stderr, "");
  return JSON.parse(await project.read("session.json")).runs;
}
