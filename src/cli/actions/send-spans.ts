import { Failed, UsageError } from "../../base/errors.ts";
import { redactor } from "../../record/redact.ts";
import type { Run } from "../../record/schema.ts";
import type { Thread } from "../../record/thread.ts";
import type { Project } from "../../session/project.ts";
import { openCollector } from "../../telemetry/collector.ts";
import { destinationOf } from "../../telemetry/destination.ts";
import { SpanSender } from "../../telemetry/sender.ts";
import { plural } from "../../views/format.ts";
import { inert } from "../../views/terminal/text.ts";
import { stdout } from "../output.ts";

/** `trace --otel`. */
export async function sendSpans(
  project: Project,
  { run, earlier }: Thread,
  { noRedact }: { noRedact?: boolean },
): Promise<void> {
  const [variables, secrets] = [await project.variables("tracing"), await project.secrets()];
  const destination = destinationOf(variables);
  if (!destination) {
    throw new UsageError("No collector is set. Put IVRALO_OTEL_ENDPOINT=http://localhost:4318 in .env.");
  }
  if (run.status === "running") {
    throw new Failed(
      "CONFLICT",
      "The run is still going, and a span cannot be changed later. Wait for its end.",
    );
  }
  const redact = noRedact ? (each: Run) => each : redactor(secrets);
  const sender = new SpanSender(await openCollector(destination), redact, earlier);
  sender.add(run, [...run.steps, "team"]);
  await sender.finish();
  if (sender.problem) throw new Failed("UNAVAILABLE", sender.problem);
  stdout.line(
    inert(`Sent ${plural(run.steps.length + 1, "span")} to ${destination.place}, as trace ${run.id}.`),
  );
}
