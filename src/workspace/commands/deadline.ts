import { Alarm } from "../../record/alarm.ts";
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
  const alarm = new Alarm(timeoutMs, stopFor("timeout"));
  signal.addEventListener("abort", cancel);
  const limit: Deadline = {
    [Symbol.dispose](): void {
      alarm.stop();
      signal.removeEventListener("abort", cancel);
    },
  };
  return limit;
}
