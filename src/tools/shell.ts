import * as z from "zod";
import { CANCELLED, type Failure } from "../record/failure.ts";
import { resolvePath } from "../workspace/paths.ts";
import type { CommandResult } from "../workspace/shell.ts";
import { defineTool } from "./tool.ts";

const DEFAULT_TIMEOUT_S = 120;

export const shell = defineTool({
  name: "shell",
  description: `Run a ${Deno.build.os === "windows" ? "PowerShell" : "bash"} command in the workspace. ` +
    "Each call starts afresh and gets no input.",
  input: z.strictObject({
    command: z.string().min(1),
    timeout_s: z.number().positive().max(86_400).optional().describe(`Default ${DEFAULT_TIMEOUT_S}`),
    network: z.boolean().optional().describe("True if the command needs the network"),
  }),
  async plan({ command, timeout_s = DEFAULT_TIMEOUT_S, network = false }, { shell, root, signal }) {
    const resolve = (path: string): string => resolvePath(root, path);
    return {
      action: { kind: "command", command, network, confinement: await shell.confinement(), resolve },
      async run() {
        const result = await shell.run(command, { timeoutMs: timeout_s * 1000, network, signal });
        const { stoppedBy: _, ...recorded } = result;
        return { ...recorded, failure: failureOfCommand(result, timeout_s) };
      },
    };
  },
});

function failureOfCommand(
  { stoppedBy, exitCode }: CommandResult,
  timeoutSeconds: number,
): Failure | undefined {
  if (stoppedBy === "cancel") return CANCELLED;
  if (stoppedBy === "timeout") {
    return {
      code: "TIMEOUT",
      message: `The command was stopped after ${timeoutSeconds}s. Raise timeout_s if it needs longer.`,
    };
  }
  if (exitCode !== 0) {
    return { code: "COMMAND_FAILED", message: `The command exited with status ${exitCode}.` };
  }
}
