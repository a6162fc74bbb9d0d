import { CANCELLED, Failed, type Failure, type FailureCode, isPermitted } from "../base/errors.ts";
import type { CommandResult } from "../shell/shell.ts";
import { resolvePath, workspacePath } from "../workspace/paths.ts";
import { defineTool } from "./tool.ts";

const DEFAULT_TIMEOUT_S = 120;

/** How much of a failed command's output is searched for signs of the sandbox. */
const ENDING_LENGTH = 8000;

const UNWRITABLE = Deno.build.os === "darwin"
  ? "operation not permitted|EPERM"
  : "read-only file system|EROFS|resource busy|EBUSY";

const SANDBOX_SIGNS: { sign: RegExp; isOffline?: boolean; code: FailureCode; advice: string }[] = [
  {
    sign:
      /EAI_AGAIN|ENOTFOUND|ENETUNREACH|network is unreachable|not resolve|name resolution|dns error|dial (tcp|udp)/i,
    isOffline: true,
    code: "NETWORK_BLOCKED",
    advice: "The sandbox has no network. If the command needs it, call again with network: true.",
  },
  {
    sign: new RegExp(String.raw`^(?=.*\.git\b).*(${UNWRITABLE})`, "im"),
    code: "PERMISSION_DENIED",
    advice:
      "The sandbox keeps git's hooks and config read-only. The user can make that change outside ivralo.",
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
        const options = { timeoutMs: timeout_s * 1000, network, signal, onOutput: showOutput };
        const result = await shell.run(command, options);
        const { output, outputBytes, exitCode, confined } = result;
        const failure = failureOfStop(result, timeout_s) ?? failureOfProtection(result, root) ??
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

function failureOfProtection({ disabled = [] }: CommandResult, root: string): Failure | undefined {
  if (disabled.length === 0) return undefined;
  const names = disabled.map((path) => workspacePath(root, path)).join(", ");
  return {
    code: "PERMISSION_DENIED",
    message: `The command ran, but it may not set git's hooks or settings, or write a history. See ${names}.`,
  };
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
