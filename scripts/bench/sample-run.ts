import { randomHex, sha256 } from "../../src/base/bytes.ts";
import type { RunWriter } from "../../src/record/recorder.ts";
import { BODY_TAIL } from "../../src/record/request.ts";
import type { ModelStep, Reply, Run, SentRequest } from "../../src/record/schema.ts";

const MODEL = "openai/sample";
const HEAD = '{"model":"sample","messages":[';
const ANSWER = "The server listens on port 8421.";
const STEP_MS = 900;

export interface Sample extends Partial<Pick<Run, "session" | "follows" | "prompt" | "startedAt">> {
  /** What its one command printed. */
  output?: string;
}

/** A finished run in which the lead runs one command and answers. It costs a cent. */
export async function sampleRun(
  { prompt = "Which port is it?", output = "port = 8421\n", startedAt = Date.now(), ...fields }: Sample = {},
): Promise<Run> {
  const args = { command: "cat server.toml" };
  const call = { id: "call00001", name: "shell", arguments: JSON.stringify(args) };
  const action = { kind: "command" as const, subject: args.command, keys: ["command"] };
  const messages = [{ role: "user", content: prompt }, { role: "tool", content: output }];
  const endedAt = startedAt + 4 * STEP_MS;
  const step = (n: number) => ({
    n,
    parent: n === 1 ? null : 1,
    member: "lead",
    startedAt: startedAt + (n - 1) * STEP_MS,
    endedAt: n === 1 ? endedAt : startedAt + n * STEP_MS,
    failure: null,
  });
  const asked = async (n: number, sent: unknown[], reply: Reply): Promise<ModelStep> => ({
    ...step(n),
    kind: "model",
    name: MODEL,
    attempt: 1,
    request: await requestOf(sent),
    response: { status: 200 },
    reply,
    usage: { input: 1200, output: 40, raw: {} },
    cost: 0.005,
  });
  const lead = { name: "lead", model: MODEL, instructions: "Do the task.", tools: "[]" };
  return {
    id: randomHex(32),
    session: "default",
    follows: null,
    replayOf: null,
    ...fields,
    prompt,
    startedAt,
    endedAt,
    status: "ok",
    answer: ANSWER,
    failure: null,
    steps: [
      { ...step(1), kind: "member", ...lead, task: prompt, answer: ANSWER },
      await asked(2, messages.slice(0, 1), { text: "", calls: [call] }),
      {
        ...step(3),
        kind: "tool",
        name: "shell",
        callId: call.id,
        args,
        action,
        output,
        shown: output,
        exitCode: 0,
      },
      await asked(4, messages, { text: ANSWER, calls: [] }),
    ],
  };
}

/** Writes a run as it would have been written while it went on. One without an end is left open. */
export async function writeRun(writer: RunWriter, run: Run): Promise<Run> {
  await writer.begin({ ...run, status: "running", endedAt: null, answer: null, failure: null, steps: [] });
  for (const step of run.steps) await writer.step(step);
  if (run.endedAt !== null) await writer.end(run);
  return run;
}

async function requestOf(added: unknown[]): Promise<SentRequest> {
  const body = new TextEncoder().encode(HEAD + JSON.stringify(added).slice(1, -1) + BODY_TAIL);
  const url = "http://127.0.0.1/v1/chat/completions";
  return { url, head: HEAD, base: null, added, bytes: body.length, sha256: await sha256(body) };
}
