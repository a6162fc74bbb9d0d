import type { Observer } from "../record/recorder.ts";
import { duration } from "../views/format.ts";
import { callWords } from "../views/step-words.ts";
import { oneLine } from "../views/terminal/text.ts";
import { stderr } from "./output.ts";

/** Shows a run on standard error as it goes: a line for each call, and for each request that failed. */
export function progress(): Observer {
  const style = stderr.style;
  return (event) => {
    if (event.type !== "step_ended") return;
    const { step } = event;
    const failed = step.failure ? `  ${style.red(`failed ${step.failure.code}`)}` : "";
    if (step.kind === "tool") {
      stderr.line(
        `${oneLine(`${step.member}  ${step.name}  ${callWords(step).subject}`, style.width - 30)}${failed}`,
      );
    } else if (step.kind === "model" && step.retryWaitMs !== undefined) {
      stderr.line(`${step.member}  model${failed}, trying again in ${duration(step.retryWaitMs)}`);
    }
  };
}
