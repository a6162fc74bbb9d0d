// What is asked of every real server, in each format that it speaks.
import assert from "node:assert/strict";
import { modelSteps } from "./model.ts";
import { type Files, tempProject } from "./project.ts";

type Env = Record<string, string>;

/** The model runs on a processor, and is silent while it reads a prompt. */
export const PATIENT = { IVRALO_TIMEOUT: "3600" };

/** A lead with one tool has a third of the prompt to read. */
export const ONE_TOOL = { "ivralo.json": JSON.stringify({ team: { lead: { tools: ["read_file"] } } }) };

export async function answersFromAFile(env: Env, files: Files = ONE_TOOL) {
  await using project = await tempProject({ ...files, "notes.md": "The server listens on port 8421.\n" });
  const task = `Read the file at the path "notes.md". Which port does the server listen on?`;
  const { code, stdout } = await project.ivralo(["run", task], { env: { ...PATIENT, ...env } });
  const trace = (await project.ivralo(["trace", "last"])).stdout;
  console.log(trace);
  assert.equal(code, 0);
  assert.match(stdout, /8421/);
  assert.match(trace, /read_file +notes\.md .*\n[^]*1\s+The server listens on port 8421\./);
  assert.match(trace, /\nfailures: none\n$/);
  const [first, second] = modelSteps(await project.json(["trace"])).map(({ usage }) => usage);
  assert.ok(first.output > 0 && second.input > first.input, "cached tokens are counted too");
}

/** Sends a task that ivralo takes for 1,300 tokens, and that the model's tokenizer makes over 4,096. */
export async function overflows(env: Env) {
  await using project = await tempProject(ONE_TOOL);
  const options = { env: { ...PATIENT, ...env } };
  const { code, stderr } = await project.ivralo(["run", "qZxJqXzQjX".repeat(520)], options);
  console.log((await project.ivralo(["trace"])).stdout);
  assert.match(stderr, /RESOURCE_EXHAUSTED: .*The context is too large/);
  const statuses = modelSteps(await project.json(["trace"])).map((step) => step.http_status);
  assert.deepEqual([code, statuses], [1, [400]]);
  const next = await project.json(["run", "-c", "Never mind that. Say hello."], options);
  assert.ok(modelSteps(next)[0].left_out, "the next run shortens first");
  assert.equal(modelSteps(next)[0].http_status, 200);
}
