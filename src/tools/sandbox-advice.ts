// Tells the model when the sandbox is the likely cause of what a command did, and how to ask for more.
import type { Failure, FailureCode } from "../base/errors.ts";
import type { CommandResult } from "../shell/shell.ts";

/** How much of a command's output is searched for signs of the sandbox. */
const ENDING_LENGTH = 8000;

const UNWRITABLE = Deno.build.os === "darwin"
  ? "operation not permitted|EPERM"
  : "read-only file system|EROFS|resource busy|EBUSY";

const LEAVE = "call again with sandbox: false, which asks the user.";

interface Sign {
  sign: RegExp;
  /** It counts only for a command that had no network. */
  isOffline?: boolean;
  code: FailureCode;
  advice: string;
}

const GIT_CONTROLS: Sign = {
  sign: new RegExp(String.raw`^(?=.*\.git\b).*(${UNWRITABLE})`, "im"),
  code: "PERMISSION_DENIED",
  advice: "The sandbox keeps git's hooks and config read-only, so the work may be half done. " +
    `Look at git status. For what is left, ${LEAVE}`,
};

/** The first that matches is the cause. */
const SIGNS: Sign[] = [
  {
    sign:
      /docker daemon|docker\.sock|podman\.sock|authentication agent|connect to bus|\.s\.PGSQL\.\d|mysqld?\.sock/i,
    code: "PERMISSION_DENIED",
    advice: `The sandbox hides the host's sockets. To use one, ${LEAVE}`,
  },
  {
    sign:
      /EAI_AGAIN|ENOTFOUND|ENETUNREACH|network is unreachable|not resolve|name resolution|dns error|dial (tcp|udp)|UnknownHostException/i,
    isOffline: true,
    code: "NETWORK_BLOCKED",
    advice: "The sandbox has no network. If the command needs it, call again with network: true.",
  },
  GIT_CONTROLS,
  {
    sign:
      /\(publickey|host key verification failed|could not read (username|password)|failed to sign|ENEEDAUTH|E401|401 unauthorized|(locate|find|no|missing) credentials|auth login|not logged in|no token found|\/\.(ssh|gnupg|aws|azure|kube|docker|netrc|npmrc|pypirc)\b/i,
    code: "PERMISSION_DENIED",
    advice: `The sandbox hides the user's keys and logins. If the command needs one, ${LEAVE}`,
  },
  {
    sign: new RegExp(`${UNWRITABLE}|no new privileges`, "i"),
    code: "PERMISSION_DENIED",
    advice:
      `The sandbox lets commands write only to the workspace, $TMPDIR and caches. To write elsewhere, ${LEAVE} ` +
      "The user can also add a folder under policy.writable in ivralo.json.",
  },
  {
    sign: /ECONNREFUSED|connection refused|(failed to|could not|couldn't) connect/i,
    isOffline: true,
    code: "COMMAND_FAILED",
    advice:
      "To reach a server that runs outside the sandbox, even on localhost, call again with network: true.",
  },
];

function causeOf({ output, confined }: CommandResult, network: boolean): Sign | undefined {
  const ending = confined ? output.slice(-ENDING_LENGTH) : "";
  return SIGNS.find(({ sign, isOffline }) => !(isOffline && network) && sign.test(ending));
}

/** Git goes on after this, and may exit with 0. */
const GIT_COMPLAINT = new RegExp(`^error: could not (write|lock) config file .*(${UNWRITABLE})`, "im");

/** The failure of a command that ran to its end. */
export function failureOfExit(command: string, result: CommandResult, network: boolean): Failure | undefined {
  const { exitCode, output, confined } = result;
  const isHalfDone = confined && /\bgit (?!log|show|diff|grep)/.test(command) && GIT_COMPLAINT.test(output);
  if (exitCode === 0 && !isHalfDone) return undefined;
  const message = `The command exited with status ${exitCode}.`;
  const cause = isHalfDone ? GIT_CONTROLS : causeOf(result, network);
  return cause
    ? { code: cause.code, message: `${message} ${cause.advice}` }
    : { code: "COMMAND_FAILED", message };
}

/** The status is that of the pipe's end. */
const HIDES_STATUS = /2>&1 *\| *(tail|head)\b/;
const INSTALLS = /\b(cargo|go|pipx|tool) install\b|\b(npm|pnpm|pip3?) [^|;&\n]{0,200} (-g|--global|--user)\b/;
const WRITES_HOME = /(>|\b(tee|cp|mv|ln|rm|sed -i)\b[^|;&\n]{0,200} ) ?"?(~|\$HOME)\/\./;

/** For a command whose status of 0 may mislead. */
export function noteOnSuccess(command: string, result: CommandResult, network: boolean): string | undefined {
  const cause = HIDES_STATUS.test(command) ? causeOf(result, network) : undefined;
  if (cause) return cause.advice;
  if (!result.confined || !INSTALLS.test(command) && !WRITES_HOME.test(command)) return undefined;
  return "Only this workspace's sandboxed commands see a change in the home folder. " +
    `If it is meant for the user, ${LEAVE}`;
}
