import { findings } from "../../analysis/findings.ts";
import { Failed, UsageError } from "../../base/errors.ts";
import { rebuildBody } from "../../record/request.ts";
import type { Run } from "../../record/schema.ts";
import { modelSteps, type Thread } from "../../record/thread.ts";
import { type Scope, withAnyRun } from "../../session/find-run.ts";
import type { Project } from "../../session/project.ts";
import { plural } from "../../views/format.ts";
import { jsonText, printableJson, runJson, stepJson } from "../../views/json.ts";
import { renderSteps } from "../../views/terminal/steps.ts";
import { inert } from "../../views/terminal/text.ts";
import { renderRequest, renderTrace } from "../../views/terminal/trace.ts";
import type { CommonFlags } from "../command.ts";
import { openProject } from "../events.ts";
import { stderr, stdout } from "../output.ts";

type TraceFlags = CommonFlags & Scope & {
  full?: boolean;
  step?: number;
  request?: number | "last";
  raw?: boolean;
  html?: boolean;
  out?: string;
  otel?: boolean;
  noRedact?: boolean;
};

export function trace(flags: TraceFlags, reference?: string): Promise<void> {
  const { step, request } = flags;
  checkFlags(flags);
  const project = openProject(flags);
  return withAnyRun(project, reference, flags, async ({ run, thread }) => {
    if (flags.otel) return (await import("./send-spans.ts")).sendSpans(project, await thread(), flags);
    if (flags.html || flags.out !== undefined) return showPage(project, await thread(), flags);
    if (step !== undefined) return showStep(run, step, flags);
    if (request !== undefined) return showRequest(await thread(), request, flags);
    const found = await findings(run, thread);
    stdout.line(
      flags.json ? jsonText(runJson(run, found)) : renderTrace(run, found, stdout.style, flags.full ?? false),
    );
  });
}

function checkFlags({ step, request, raw, html, out, otel, json }: TraceFlags): void {
  if (raw && request === undefined) throw new UsageError("--raw goes with --request N, or --request last.");
  if (/\.(md|markdown|json)$/i.test(out ?? "")) {
    throw new UsageError(`A trace is written as HTML. For ${out}, use \`ivralo export --out\`.`);
  }
  const page = html ? "--html" : out !== undefined && "--out";
  const [view, other] = [
    step && "--step",
    request && "--request",
    otel && "--otel",
    page,
    page && json && "--json",
  ]
    .filter(Boolean);
  if (other) throw new UsageError(`Give either ${view} or ${other}.`);
}

async function showPage(project: Project, thread: Thread, flags: TraceFlags): Promise<void> {
  const path = await (await import("../trace-page.ts")).writeTracePage(project, thread, flags);
  if (path) stdout.line(inert(path));
}

function showStep({ steps }: Run, n: number, { json }: TraceFlags): void {
  const step = steps[n - 1];
  if (!step) throw new UsageError(`There is no step ${n}: the run has ${plural(steps.length, "step")}.`);
  stdout.line(json ? jsonText(stepJson(step)) : renderSteps([step], stdout.style, "alone").join("\n"));
}

async function showRequest(thread: Thread, which: number | "last", { raw, json }: TraceFlags): Promise<void> {
  const requests = modelSteps(thread.run);
  const n = which === "last" ? requests.length : which;
  const step = requests[n - 1];
  if (!step) {
    throw new UsageError(`There is no request ${which}: the run made ${plural(requests.length, "request")}.`);
  }

  if (!raw && !json) {
    return stdout.line(renderRequest(thread, step, `request ${n} of ${requests.length}`, stdout.style));
  }
  if (!step.request) {
    const { origin } = thread.run;
    const place = origin ? ` in ${origin.agent}'s log` : "";
    throw new UsageError(
      `The bytes of request ${n} were not recorded${place}. Leave out --raw and --json to see its messages.`,
    );
  }
  const { bytes, exact } = await rebuildBody(thread, step.request);
  if (!exact) {
    const isRedacted = [...thread.earlier, thread.run].some(({ steps }) =>
      steps.some(({ masked }) => masked)
    );
    if (!isRedacted) {
      throw new Failed(
        "CONFLICT",
        `Request ${n} does not have the hash of what was sent: its record is damaged.`,
      );
    }
    stderr.line("This export was redacted, so the request differs from what was sent.");
  }
  const body = new TextDecoder().decode(bytes);
  if (raw) stdout.write(stdout.isTerminal ? printableJson(body) : bytes);
  else stdout.line(jsonText(JSON.parse(body)));
}
