import { CANCELLED, Failed, type Failure, type FailureCode, isPermitted } from "../base/errors.ts";
import { unfinishedGit } from "../shell/sandbox/unfinished-git.ts";
import type { CommandResult } from "../shell/shell.ts";
import { resolvePath, workspacePath } from "../workspace/paths.ts";
import { defineTool } from "./tool.ts";

const DEFAULT_TIMEOUT_S = 120;

/** How much of a failed command's output is searched for signs of the sandbox. */
const ENDING_LENGTH = 8000;

const UNWRITABLE = Deno.build.os === "darwin"
  ? "operation not permitted|EPERM"
  : "read-only file system|EROFS|resource busy|EBUSY";

const GIT_STATUS = "git status --short --branch | head -20";

/** Programs that print lines of files that the command does not name, and so the policy has not judged. */
const READS_UNNAMED_FILES = /\b(git|diff|[ef]?grep|rg)\b/;

const SANDBOX_SIGNS: { sign: RegExp; isOffline?: boolean; code: FailureCode; advice: string }[] = [
  {
    sign:
      /EAI_AGAIN|ENOTFOUND|ENETUNREACH|network is unreachable|not resolve|name resolution|dns error|dial (tcp|udp)/i,
    isOffline: true,
    code: "NETWORK_BLOCKED",
    advice: "The sandbox has no network. If the command needs it, call again with network: true.",
  },
  {
    sign: new RegExp(String.raw`^(?=.*(\.env|ivralo\.json|\.git)\b).*(${UNWRITABLE})`, "im"),
    code: "PERMISSION_DENIED",
    advice: "The sandbox keeps .env, ivralo.json and git's hooks and config read-only. " +
      "The user can make that change outside ivralo.",
  },
  {
    sign: new RegExp(UNWRITABLE, "i"),
    code: "PERMISSION_DENIED",
    advice: "The sandbox lets commands write only to the workspace and $TMPDIR. " +
      "The user can add a folder under policy.writable in ivralo.json.",
  },
  {
    sign: /ECONNREFUSED|connection refused|(failed to|could not|couldn't) connect/i,
    isOffline: true,
    code: "COMMAND_FAILED",
    advice:
      "To reach a server that runs outside the sandbox, even on localhost, call again with network: true.",
  },
];

export const shell = defineTool({
  name: "shell",
  action: { kind: "command", keys: ["command"] },
  description: `Run a ${Deno.build.os === "windows" ? "PowerShell" : "bash"} command in the project. ` +
    "Each call starts afresh and gets no input.",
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
  },
  async plan(
    { command, timeout_s = DEFAULT_TIMEOUT_S, network = false },
    { shell, root, signal, showOutput },
  ) {
    if (!isPermitted({ name: "run" })) {
      throw new Failed(
        "PERMISSION_DENIED",
        "This build of ivralo starts no programs, so no command can run.",
      );
    }
    const resolve = (path: string): string => resolvePath(root, path);
    return {
      action: { kind: "command", command, network, confinement: await shell.confinement(), resolve },
      async run() {
        const options = { timeoutMs: timeout_s * 1000, network, signal };
        const result = await shell.run(command, { ...options, onOutput: showOutput });
        const { outputBytes, exitCode, confined } = result;
        const output = READS_UNNAMED_FILES.test(command)
          ? (await import("./secret-lines.ts")).maskSecretLines(result.output)
          : result.output;
        // A command that succeeds without naming git may only be showing a log.
        const gitAdvice = confined && !result.stoppedBy && (exitCode !== 0 || /\bgit\b/.test(command))
          ? await unfinishedGit(command, output, async () => (await shell.run(GIT_STATUS, options)).output)
          : undefined;
        const failure = failureOfStop(result, timeout_s) ?? failureOfProtection(result, root, gitAdvice) ??
          failureOfStatus(result, network);
        return { output, outputBytes, exitCode, confined, failure };
      },
    };
  },
});

function failureOfStop({ stoppedBy }: CommandResult, timeoutSeconds: number): Failure | undefined {
  if (stoppedBy !== "timeout") return stoppedBy && CANCELLED;
  return {
    code: "TIMEOUT",
    message:
      `The command was stopped after ${timeoutSeconds}s, and so was anything left in the background. ` +
      "Raise timeout_s if it needs longer, or start a server with & at the end.",
  };
}

function failureOfProtection(
  { setAside = [] }: CommandResult,
  root: string,
  gitAdvice: string | undefined,
): Failure | undefined {
  const moves = setAside.map((move) => {
    const [path, to] = [workspacePath(root, move.path), workspacePath(root, move.to)];
    const moved = `The command ran, but only the user may make ${path}, so ivralo moved it to ${to}.`;
    if (path !== ".env" && path !== "ivralo.json") return moved;
    return `${moved} If git shows it as deleted, do not commit that. ` +
      `To keep it, the user can read it and run \`mv ${to} ${path}\`.`;
  });
  const message = [...moves, ...gitAdvice ? [gitAdvice] : []].join(" ");
  return message ? { code: "PERMISSION_DENIED", message } : undefined;
}

function failureOfStatus(
  { exitCode, output, confined }: CommandResult,
  network: boolean,
): Failure | undefined {
  if (exitCode === 0) return undefined;
  const message = `The command exited with status ${exitCode}.`;
  const ending = confined ? output.slice(-ENDING_LENGTH) : "";
  const cause = SANDBOX_SIGNS.find(({ sign, isOffline }) => !(isOffline && network) && sign.test(ending));
  return cause
    ? { code: cause.code, message: `${message} ${cause.advice}` }
    : { code: "COMMAND_FAILED", message };
}
