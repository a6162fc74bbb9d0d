// Has a real model do the tasks of real/tasks.ts: `deno task score:tasks [TASK...]`. The model is the one
// that IVRALO_MODEL names, else a small local one. The workspaces are kept, for `ivralo trace`.
import { join } from "node:path";
import { startOllama } from "./real/ollama.ts";
import { type Task, TASKS } from "./real/tasks.ts";
import { fail } from "./shipping/profiles.ts";
import { IVRALO, writeFiles } from "./support/stage.ts";

const MAX_STEPS = 6;
const CHECK_MS = 30_000;
const CHECK_PREAMBLE = 'import { equal } from "node:assert/strict"; const read = Deno.readTextFileSync;\n';

async function attempt(task: Task, folder: string, env: Record<string, string>): Promise<boolean> {
  await Deno.mkdir(join(folder, ".ivralo"), { recursive: true });
  writeFiles(folder, task.files);
  const args = ["run", "--yes", "--json", "--max-steps", String(MAX_STEPS), task.prompt];
  const { stdout, stderr } = await new Deno.Command(IVRALO, { args, cwd: folder, env }).output();
  if (stdout.length === 0) throw new Error(new TextDecoder().decode(stderr));
  const { status, answer, failures, duration_ms } = JSON.parse(new TextDecoder().decode(stdout));

  const passed = status === "ok" && await isDone(task, folder, answer);
  const row = [passed ? "pass" : "FAIL", task.name.padEnd(14), `${Math.round(duration_ms / 1000)}s`];
  console.log([...row, ...Object.keys(failures)].join("  "));
  return passed;
}

async function isDone({ files, answer, check }: Task, folder: string, said: string): Promise<boolean> {
  if (answer) {
    const now = Object.keys(files).map((path) => Deno.readTextFile(join(folder, path)).catch(() => null));
    return answer.test(said) && String(await Promise.all(now)) === String(Object.values(files));
  }
  // It runs what the model wrote, so it may only read the folder.
  await Deno.writeTextFile(join(folder, "check.mjs"), CHECK_PREAMBLE + check);
  const args = [
    "run",
    "--no-prompt",
    "--no-config",
    "--no-remote",
    "--no-npm",
    "--allow-read=.",
    "check.mjs",
  ];
  const signal = AbortSignal.timeout(CHECK_MS);
  return (await new Deno.Command(Deno.execPath(), { args, cwd: folder, signal }).output()).success;
}

const names = TASKS.map(({ name }) => name);
const unknown = Deno.args.find((name) => !names.includes(name));
if (unknown) fail(`There is no task "${unknown}". The tasks are ${names.join(", ")}.`);
const tasks = TASKS.filter(({ name }) => Deno.args.length === 0 || Deno.args.includes(name));

await using cleanup = new AsyncDisposableStack();
const base = await Deno.makeTempDir({ prefix: "ivralo-tasks-" });
const model = Deno.env.has("IVRALO_MODEL") ? {} : (await startOllama(cleanup)).env;
const env = { ...model, HOME: base, XDG_CONFIG_HOME: base };
let passes = 0;
for (const task of tasks) passes += Number(await attempt(task, join(base, task.name), env));
console.log(`${passes} of ${tasks.length} passed. Read a run with: ivralo trace -C ${join(base, "TASK")}`);
