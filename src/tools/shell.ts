import { CANCELLED, Failed, type Failure, isPermitted } from "../base/errors.ts";
import { now } from "../base/time.ts";
import type { Job } from "../shell/jobs.ts";
import { type CommandResult, JOB_START_MS } from "../shell/shell.ts";
import { resolvePath, workspacePath } from "../workspace/paths.ts";
import { failureOfExit, noteOnSuccess } from "./sandbox-advice.ts";
import { defineTool, type Plan, type ToolContext, type ToolResult } from "./tool.ts";

const DEFAULT_TIMEOUT_S = 120;

/** Each call starts afresh, so the shell's own words for jobs are free to mean ours. */
const JOB_CONTROL = /^\s*(?:jobs(?: -l)?|(jobs|wait|kill)(?: -\w+)? %(\d+))\s*$/;

const SEEKS_JOB = /\b(pkill|killall|pgrep|lsof|fuser)\b|\b(jobs|wait|kill)( -\w+)? %\d/;
const JOBS_ARE_APART = "To reach a job, give `jobs`, `jobs %N`, `wait %N` or `kill %N` as the whole command.";

export const shellDescription = (name: string): string =>
  `Run a ${name} command in the project. Each call starts afresh and gets no input.`;

export const shell = defineTool({
  name: "shell",
  action: { kind: "command", keys: ["command"] },
  description: shellDescription("bash"),
  input: {
    command: { type: "string", minLength: 1 },
    timeout_s: {
      type: "number",
      optional: true,
      exclusiveMinimum: 0,
      maximum: 86_400,
      description: `Default ${DEFAULT_TIMEOUT_S}`,
    },
    network: { type: "boolean", optional: true, description: "True if the command needs the network" },
    background: { type: "boolean", optional: true },
    port: { type: "integer", optional: true, description: "Of a server, to open to the user's browser" },
    sandbox: { type: "boolean", optional: true, description: "False asks the user" },
  },
  async plan(
    { command, timeout_s = DEFAULT_TIMEOUT_S, network = false, background, port, sandbox },
    context,
  ) {
    const { shell, jobs, root, signal, showOutput } = context;
    if (!isPermitted({ name: "run" })) {
      throw new Failed(
        "PERMISSION_DENIED",
        "This build of ivralo starts no programs, so no command can run.",
      );
    }
    const control = command.match(JOB_CONTROL);
    if (control) return jobControl(control[1], Number(control[2]), timeout_s, context);
    if (port && (port < 1 || port > 65_535)) throw new Failed("INVALID_ARGUMENT", "port: give 1 to 65535.");

    const confinement = await shell.confinement();
    const unconfined = confinement !== "sandbox" || sandbox === false;
    const resolve = (path: string): string => resolvePath(root, path);
    const beyond = confinement === "sandbox" && { leavesSandbox: unconfined, port };
    return {
      action: { kind: "command", command, network, confinement, resolve, ...beyond },
      async run() {
        if (background || port) {
          const job = await jobs.start(command, { network, unconfined, port });
          await job.wait(JOB_START_MS, signal).catch(async (error) => {
            await job.stop();
            throw error;
          });
          return { ...newsOf(job, root, howToControl(job)), confined: !unconfined };
        }
        const options = { timeoutMs: timeout_s * 1000, network, unconfined, signal, onOutput: showOutput };
        const result = await shell.run(command, options);
        const failure = failureOfStop(result, timeout_s) ?? failureOfEnd(command, result, network, root);
        if (jobs.running.length > 0 && SEEKS_JOB.test(command)) {
          return resultOf(result, failure, JOBS_ARE_APART);
        }
        return resultOf(result, failure, failure ? undefined : noteOnSuccess(command, result, network));
      },
    };
  },
});

function resultOf(result: Partial<CommandResult>, failure?: Failure, note?: string): ToolResult {
  const { output = "", outputBytes, exitCode, confined } = result;
  const binary = isBinary(output) &&
    "The output is binary, so it is left out. Send it to a file, or through od or strings.";
  const remarks = [binary, note].flatMap((each) => each ? [`[${each}]`] : []);
  const text = binary ? "" : output;
  const gap = remarks.length > 0 && /[^\n]$/.test(text) ? "\n" : "";
  return { output: text + gap + remarks.join("\n"), remarks, outputBytes, exitCode, confined, failure };
}

const SAMPLE_LENGTH = 4096;

/** Text in another encoding, or with NULs between its names, has no other control characters. */
function isBinary(output: string): boolean {
  const isNoise = (sample: string): boolean =>
    // deno-lint-ignore no-control-regex
    (sample.match(/\0(?=\0)|[\x01-\x06\x0e-\x1a\x1c\x1d]/g)?.length ?? 0) > 8 + sample.length / 40;
  // A log with some bytes in it still says at one end how the command went.
  return isNoise(output.slice(0, SAMPLE_LENGTH)) && isNoise(output.slice(-SAMPLE_LENGTH));
}

function failureOfStop({ stoppedBy }: CommandResult, timeoutSeconds: number): Failure | undefined {
  if (stoppedBy !== "timeout") return stoppedBy && CANCELLED;
  return {
    code: "TIMEOUT",
    message: `The command was stopped after ${timeoutSeconds}s. ` +
      "Raise timeout_s if it needs longer, or start a server with background: true.",
  };
}

function failureOfEnd(
  command: string,
  result: CommandResult,
  network: boolean,
  root: string,
): Failure | undefined {
  const names = result.disabled?.map((path) => workspacePath(root, path)).join(", ");
  if (!names) return failureOfExit(command, result, network);
  return {
    code: "PERMISSION_DENIED",
    message: `The command ran, but it may not set git's hooks or settings, or write a history. See ${names}.`,
  };
}

function jobControl(verb: string | undefined, id: number, seconds: number, context: ToolContext): Plan {
  const { jobs, root, signal } = context;
  return {
    action: { kind: "job" },
    async run() {
      if (!verb) {
        return { output: jobs.running.map(({ id, command }) => `%${id} ${command}\n`).join("") };
      }
      const job = jobs.get(id);
      if (verb === "kill") await job.stop();
      if (verb === "wait") await job.wait(seconds * 1000, signal);
      // The time also shows the loop's guard that waiting again is no repetition.
      return newsOf(
        job,
        root,
        `Job %${id} has been running for ${Math.round((now() - job.startedAt) / 1000)}s.`,
      );
    },
  };
}

/** What a job has printed since it was last read, and how it stands. */
function newsOf({ id, command, options, result, output }: Job, root: string, ifRunning: string): ToolResult {
  const news = output.take(result !== undefined);
  if (!result) return resultOf(news, undefined, ifRunning);
  if (result.stoppedBy) return resultOf(news, undefined, `Job %${id} is stopped.`);
  const ended = { ...result, ...news };
  return resultOf(ended, failureOfEnd(command, ended, options.network, root), `Job %${id} has ended.`);
}

function howToControl({ id, options: { port, network, unconfined } }: Job): string {
  const reach = port
    ? ` The user can open http://localhost:${port}/ until ivralo ends.`
    : network || unconfined
    ? ""
    : " To let the user's browser reach a server, start it with port.";
  return `Job %${id} is running. As a whole command, \`jobs %${id}\` gives its new output, ` +
    `\`wait %${id}\` waits up to timeout_s for its end, and \`kill %${id}\` stops it.${reach}`;
}
