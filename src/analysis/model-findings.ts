// Findings about what the model was sent and what it replied.
import type { ToolSpec } from "../record/member-step.ts";
import type { ModelStep } from "../record/model-step.ts";
import { modelSteps } from "../record/request.ts";
import type { Run } from "../record/run.ts";
import { type Finding, finding } from "./finding.ts";
import { shortenings } from "./shortenings.ts";
import { isCallInText } from "./text-call.ts";

const NEARLY_FULL = 0.85;

export function contextFindings(run: Run): Finding[] {
  const requests = modelSteps(run);
  const overflows = requests.filter((step) => step.overflow);
  const shortened = shortenings(run);
  const pastFull = new Set([...overflows, ...shortened].map((step) => step.parent));
  const fullest = requests.filter((step) => !pastFull.has(step.parent) && fullness(step) >= NEARLY_FULL)
    .sort((a, b) => fullness(b) - fullness(a)).slice(0, 1);
  return [
    ...finding("context-overflow", overflows, () => "The request did not fit the model's context window."),
    ...finding(
      "context-dropped",
      shortened,
      ({ member }) =>
        `Context was dropped to fit the window: from here on, ${member} no longer saw all of it.`,
    ),
    ...finding(
      "context-nearly-full",
      fullest,
      (step) =>
        `The context was nearly full: the request took ${Math.floor(fullness(step) * 100)}% of the window.`,
    ),
  ];
}

function fullness({ usage, window }: ModelStep): number {
  return usage && window ? usage.input / window : 0;
}

export function replyFindings(run: Run): Finding[] {
  const requests = modelSteps(run);
  return [
    ...finding(
      "reply-cut-off",
      requests.filter(({ reply }) => reply?.cutOff),
      () => "The model ran out of room, and its reply was cut off.",
    ),
    ...finding(
      "call-as-text",
      requests.filter((step) => wroteCallAsText(step, run)),
      () => "The model wrote a tool call as plain text, so nothing ran. It may not support tools well.",
    ),
  ];
}

function wroteCallAsText({ reply, parent }: ModelStep, { steps }: Run): boolean {
  const asker = steps[(parent ?? 0) - 1];
  if (!reply?.text || reply.calls.length > 0 || asker?.kind !== "member") return false;
  const tools: ToolSpec[] = JSON.parse(asker.tools);
  return isCallInText(reply.text, tools.map(({ name }) => name));
}
