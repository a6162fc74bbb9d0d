import type { CommandOptions, CommandResult } from "../shell.ts";

type Deadline = Pick<CommandResult, "stoppedBy"> & Disposable;

/** Until it is disposed of, calls `stop` when a command's time is up or it is cancelled, and notes which. */
export function deadline({ timeoutMs, signal }: CommandOptions, stop: () => void): Deadline {
  signal.throwIfAborted();
  const stopFor = (reason: CommandResult["stoppedBy"]) => (): void => {
    limit.stoppedBy ??= reason;
    stop();
  };
  const cancel = stopFor("cancel");
  const timer = setTimeout(stopFor("timeout"), timeoutMs);
  signal.addEventListener("abort", cancel);
  const limit: Deadline = {
    [Symbol.dispose](): void {
      clearTimeout(timer);
      signal.removeEventListener("abort", cancel);
    },
  };
  return limit;
}
