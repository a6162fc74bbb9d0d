import type { Observer } from "../record/recorder.ts";
import { redactor } from "../record/redact.ts";
import type { Run } from "../record/run.ts";
import type { Settings } from "../settings/settings.ts";
import { shortId } from "../views/format.ts";
import { openCollector } from "./collector.ts";
import { destinationOf } from "./destination.ts";
import { SpanSender } from "./sender.ts";

/** With the time that the SDK takes to load, a dead collector costs a run less than a second. */
const LAST_WAIT_MS = 700;

/** Sends each step's span as the step ends. Disposing of it waits briefly for the rest. */
export async function traceLive(
  { variables, secrets }: Settings,
  earlier: Run[],
  warn: (text: string) => void,
): Promise<{ observer: Observer } & AsyncDisposable | undefined> {
  const destination = destinationOf(variables);
  if (!destination) return undefined;
  const sender = new SpanSender(await openCollector(destination), redactor(secrets), earlier);
  let runId = "";
  return {
    observer(event, run) {
      runId = run.id;
      if (event.type === "step_ended") sender.add(run, [event.step]);
      if (event.type === "run_ended") sender.add(run, ["team"]);
    },
    async [Symbol.asyncDispose]() {
      const isLate = await Promise.race([
        sender.finish().then(() => false),
        new Promise((resolve) => setTimeout(resolve, LAST_WAIT_MS, true)),
      ]);
      const problem = sender.problem ?? (isLate && `The collector at ${destination.place} is down or slow.`);
      if (problem) warn(`${problem} \`ivralo trace ${shortId(runId)} --otel\` sends this run's spans again.`);
    },
  };
}
