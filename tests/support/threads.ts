// Records made by hand, as an importer makes them: no tool has one of ivralo's names.
export const ran = (command, output = "", exitCode = 0) => ({
  action: { kind: "command", subject: command },
  output,
  exitCode,
  failure: exitCode ? { code: "COMMAND_FAILED", message: `Exit status ${exitCode}.` } : null,
});

export const read = (file, text) => ({
  action: { kind: "read", subject: file },
  source: { file },
  layout: "numbered",
  output: text.split("\n").map((line, i) => `${i + 1}\t${line}`).join("\n"),
});

export const edited = (file, before, after, line = 1) => ({
  action: { kind: "edit", subject: file },
  source: { file },
  diff: `--- a/${file}\n+++ b/${file}\n@@ -${line},1 +${line},1 @@\n-${before}\n+${after}\n`,
});

/** The calls are steps 3, 5, 7 and so on. */
export function threadOf(calls, answer, fields = {}) {
  const model = (calls) => ({ kind: "model", reply: { text: "", calls } });
  const steps = [
    { kind: "member", parent: null, instructions: "", task: "" },
    ...calls.flatMap((call, i) => [
      model([{ id: `${i}` }]),
      { kind: "tool", name: "Other", callId: `${i}`, output: "", shown: call.output ?? "", ...call },
    ]),
    model([]),
  ].map((step, i) => ({ n: i + 1, parent: 1, member: "lead", failure: null, endedAt: 0, ...step }));
  return { run: { id: "0", prompt: "", answer, steps, ...fields }, earlier: [] };
}
