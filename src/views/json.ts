// The `--json` forms. They are a public interface, kept apart from how the record is stored.
import type { Comparison } from "../analysis/compare.ts";
import type { Finding } from "../analysis/findings.ts";
import type { Failure } from "../base/errors.ts";
import type { Change, Run, Step } from "../record/schema.ts";
import { type Cost, costOf, durationOf, type RunSummary, summarise } from "../record/summary.ts";

type Json = Record<string, unknown>;

export function jsonText(value: unknown): string {
  return printableJson(JSON.stringify(value, null, 2));
}

/** JSON that is also safe to print: `JSON.stringify` lets through the C1 codes and the marks that reorder text. */
export function printableJson(json: string): string {
  return json.replace(
    /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function costJson({ usd, unpriced }: Cost): Json {
  return { cost_usd: unpriced && usd === 0 ? null : Number(usd.toPrecision(12)), cost_incomplete: unpriced };
}

export function summaryJson({ totals, ...run }: RunSummary): Json {
  return {
    version: 1,
    id: run.id,
    session: run.session,
    follows: run.follows,
    replay_of: run.replayOf,
    origin: run.origin,
    started_at: new Date(run.startedAt).toISOString(),
    duration_ms: totals.durationMs,
    members: totals.members,
    prompt: run.prompt,
    answer: run.answer,
    status: run.status,
    failure: failureJson(run.failure),
    tokens: totals.tokens,
    ...costJson(totals.cost),
    failures: Object.fromEntries(totals.failures),
  };
}

export function runJson(run: Run, findings: Finding[]): Json {
  const changes = run.changes && changesJson(run.changes);
  return { ...summaryJson(summarise(run)), steps: run.steps.map(stepJson), changes, findings };
}

export function changesJson(changes: Change[]): Json[] {
  return changes.map(({ path, status, step = null }) => ({ path, status, step }));
}

export function stepJson(step: Step): Json {
  const { n, kind, parent, member, name, failure } = step;
  const timing = { started_at: new Date(step.startedAt).toISOString(), duration_ms: durationOf(step) };
  return { n, kind, parent, member, name, ...timing, failure: failureJson(failure), ...detailJson(step) };
}

function detailJson(step: Step): Json {
  switch (step.kind) {
    case "member":
      return { model: step.model, task: step.task, answer: step.answer };
    case "model":
      return {
        attempt: step.attempt,
        note: step.note,
        request_bytes: step.request?.bytes ?? null,
        request_sha256: step.request?.sha256 ?? null,
        window: step.window,
        left_out: step.leftOut,
        http_status: step.response?.status ?? null,
        provider_code: step.response?.code ?? null,
        request_id: step.response?.requestId ?? null,
        error_body: step.response?.body,
        retry_wait_ms: step.retryWaitMs,
        text: step.reply?.text,
        reasoning: step.reply?.reasoning,
        usage: step.usage && {
          input: step.usage.input,
          cache_read: step.usage.cacheRead ?? 0,
          cache_write: step.usage.cacheWrite ?? 0,
          output: step.usage.output,
          reasoning: step.usage.reasoning ?? 0,
          raw: step.usage.raw,
        },
        cost_usd: costJson(costOf([step])).cost_usd,
      };
    case "user":
    case "summary":
      return { text: step.text };
    case "tool":
      return {
        args: step.args,
        output: step.output,
        output_bytes: step.outputBytes,
        shown: step.shown === step.output ? undefined : step.shown,
        withheld: step.withheld,
        decision: step.decision,
        approval: step.approval && { answer: step.approval.answer, wait_ms: step.approval.waitMs },
        source: step.source,
        diff: step.diff,
        exit_code: step.exitCode,
        confined: step.confined,
      };
  }
}

function failureJson(failure: Failure | null): Json | null {
  return failure && { code: failure.code, message: failure.message };
}

export function comparisonJson({ runs, members, isSame }: Comparison): Record<string, unknown> {
  return {
    version: 1,
    same: isSame,
    runs: runs.map((run) => summaryJson(summarise(run))),
    members: members.map(({ member, sameCalls, fork, otherResult }) => ({
      member,
      same_calls: sameCalls,
      different_call: fork?.map((call) => call ? stepJson(call) : null) ?? null,
      different_result: otherResult?.map(stepJson) ?? null,
    })),
  };
}
