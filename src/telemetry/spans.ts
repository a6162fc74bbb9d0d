// The record as spans: by the GenAI conventions, with the OpenInference attributes that Phoenix needs.
import { type Attributes, SpanKind } from "@opentelemetry/api";
import type { Failure } from "../base/errors.ts";
import { slice } from "../base/text.ts";
import { contextAt } from "../record/context.ts";
import type { MemberStep, ModelStep, Reply, Run, Step, ToolStep, Usage } from "../record/schema.ts";
import { lastMoment } from "../record/summary.ts";
import type { Thread } from "../record/thread.ts";
import { plural } from "../views/format.ts";
import { type MessageWords, messageWords } from "../views/words.ts";

export interface SpanData {
  traceId: string;
  id: string;
  parentId: string | undefined;
  name: string;
  kind: SpanKind;
  startedAt: number;
  endedAt: number;
  failure: Failure | null;
  attributes: Attributes;
}

interface Operation {
  operation: string;
  subject: string;
  phoenixKind: "CHAIN" | "AGENT" | "LLM" | "TOOL";
  input: string;
  output: string;
  attributes: Attributes;
}

/** The team's span stands where a step 0 would. */
const TEAM = 0;
const MAX_SUBJECT_LENGTH = 200;

export function teamSpan(run: Run): SpanData {
  const { startedAt, failure, prompt, answer } = run;
  return span(run, { n: TEAM, startedAt, endedAt: run.endedAt, failure }, undefined, {
    operation: "invoke_workflow",
    subject: "team",
    phoenixKind: "CHAIN",
    input: prompt,
    output: answer ?? "",
    attributes: { "gen_ai.workflow.name": "team", "ivralo.run": run.id, "ivralo.status": run.status },
  });
}

export function stepSpan(thread: Thread, step: Step): SpanData {
  const { attributes, ...operation } = operationOf(thread, step);
  return span(thread.run, step, step.parent ?? TEAM, {
    ...operation,
    attributes: { ...attributes, "gen_ai.agent.name": step.member, "ivralo.step": step.n },
  });
}

function span(
  run: Run,
  { n, startedAt, endedAt, failure }: Pick<Step, "n" | "startedAt" | "endedAt" | "failure">,
  parent: number | undefined,
  { operation, subject, phoenixKind, input, output, attributes }: Operation,
): SpanData {
  return {
    traceId: run.id,
    id: spanId(run, n),
    parentId: parent === undefined ? undefined : spanId(run, parent),
    name: `${operation} ${bounded(subject, MAX_SUBJECT_LENGTH)}`,
    kind: phoenixKind === "LLM" ? SpanKind.CLIENT : SpanKind.INTERNAL,
    startedAt,
    endedAt: endedAt ?? lastMoment(run),
    failure: failure && { ...failure, message: bounded(failure.message) },
    attributes: {
      "gen_ai.operation.name": operation,
      "gen_ai.conversation.id": run.session,
      "session.id": run.session,
      "openinference.span.kind": phoenixKind,
      "input.value": bounded(input),
      "output.value": bounded(output),
      ...attributes,
    },
  };
}

/** The same each time, so that a collector knows a span that is sent again. */
function spanId(run: Run, n: number): string {
  return BigInt.asUintN(64, BigInt(`0x${run.id.slice(16)}`) + BigInt(n)).toString(16).padStart(16, "0");
}

function operationOf(thread: Thread, step: Step): Operation {
  switch (step.kind) {
    case "member":
      return memberOperation(step);
    case "model":
      return modelOperation(thread, step);
    case "tool":
      return toolOperation(step);
    case "user":
    case "summary":
      return {
        operation: "message",
        subject: step.kind,
        phoenixKind: "CHAIN",
        input: step.text,
        output: "",
        attributes: {},
      };
  }
}

function memberOperation({ name, model, task, answer }: MemberStep): Operation {
  const [provider, modelName] = splitModelId(model);
  return {
    operation: "invoke_agent",
    subject: name,
    phoenixKind: "AGENT",
    input: task,
    output: answer ?? "",
    attributes: { "agent.name": name, "gen_ai.provider.name": provider, "gen_ai.request.model": modelName },
  };
}

function modelOperation(thread: Thread, step: ModelStep): Operation {
  const { request, response, reply, usage, cost } = step;
  const [provider, model] = splitModelId(step.name);
  const sent = contextAt(thread, step).flatMap((message) => messageWords(message, step.name));
  const finish = reply && finishReason(reply, step.failure !== null);
  const calls = reply?.calls.map((call) => `${call.name} ${call.arguments}`) ?? [];
  return {
    operation: "chat",
    subject: model,
    phoenixKind: "LLM",
    input: sent.at(-1)?.text ?? "",
    output: [reply?.text ?? response?.body, ...calls].filter(Boolean).join("\n"),
    attributes: {
      "gen_ai.provider.name": provider,
      "gen_ai.request.model": model,
      "gen_ai.input.messages": inputMessages(sent),
      "gen_ai.output.messages": finish && outputMessages(reply, finish),
      "gen_ai.response.finish_reasons": finish && [finish],
      "llm.provider": provider,
      "llm.model_name": model,
      "llm.cost.total": typeof cost === "number" ? cost : undefined,
      "server.address": URL.parse(request?.url ?? "")?.hostname,
      "http.response.status_code": response?.status,
      "ivralo.attempt": step.attempt,
      "ivralo.request_id": response?.requestId,
      ...usage && usageAttributes(usage),
    },
  };
}

function usageAttributes({ input, output, cacheRead, cacheWrite, reasoning }: Usage): Attributes {
  return {
    "gen_ai.usage.input_tokens": input,
    "gen_ai.usage.output_tokens": output,
    "gen_ai.usage.cache_read.input_tokens": cacheRead,
    "gen_ai.usage.cache_write.input_tokens": cacheWrite,
    "gen_ai.usage.reasoning.output_tokens": reasoning,
    "llm.token_count.prompt": input,
    "llm.token_count.completion": output,
    "llm.token_count.total": input + output,
    "llm.token_count.prompt_details.cache_read": cacheRead,
    "llm.token_count.prompt_details.cache_write": cacheWrite,
    "llm.token_count.completion_details.reasoning": reasoning,
  };
}

function toolOperation({ name, callId, args, output, decision, confined }: ToolStep): Operation {
  const input = JSON.stringify(args) ?? "";
  return {
    operation: "execute_tool",
    subject: name,
    phoenixKind: "TOOL",
    input,
    output,
    attributes: {
      "gen_ai.tool.name": bounded(name, MAX_SUBJECT_LENGTH),
      "gen_ai.tool.type": "function",
      "gen_ai.tool.call.id": callId ?? undefined,
      "gen_ai.tool.call.arguments": bounded(input),
      "gen_ai.tool.call.result": bounded(output),
      "tool.name": bounded(name, MAX_SUBJECT_LENGTH),
      "ivralo.policy.rule": decision?.rule,
      "ivralo.sandboxed": confined,
    },
  };
}

/** The conventions have their own name for one provider. */
function splitModelId(id: string): [provider: string, model: string] {
  const [provider = "", ...name] = id.split("/");
  return [provider === "gemini" ? "gcp.gemini" : provider, name.join("/")];
}

const MAX_TEXT_LENGTH = 32_000;
const MAX_MESSAGE_LENGTH = 8000;
/** Each request repeats the conversation, so whole ones would grow with the square of a run's length. */
const MAX_CONVERSATION_LENGTH = 64_000;

function bounded(text: string, longest = MAX_TEXT_LENGTH): string {
  if (text.length <= longest) return text.toWellFormed();
  const gap = `\n[${plural(text.length - longest, "character")} left out of this span]\n`;
  return (slice(text, 0, longest / 2) + gap + slice(text, text.length - longest / 2)).toWellFormed();
}

function textMessage(role: string, text: string): object {
  return { role, parts: [{ type: "text", content: bounded(text, MAX_MESSAGE_LENGTH) }] };
}

/** As many of a request's latest messages as fit. One JSON text, since a span holds few attributes. */
function inputMessages(sent: MessageWords[]): string {
  const kept: string[] = [];
  for (let room = MAX_CONVERSATION_LENGTH; room > 0 && kept.length < sent.length;) {
    const { role, text } = sent[sent.length - 1 - kept.length]!;
    const message = JSON.stringify(textMessage(role, text));
    kept.push(message);
    room -= message.length;
  }
  if (kept.length < sent.length) {
    const note = `[${plural(sent.length - kept.length, "earlier message")} left out of this span]`;
    kept.push(JSON.stringify(textMessage("system", note)));
  }
  return `[${kept.reverse().join(",")}]`;
}

function finishReason({ cutOff, calls }: Reply, hasFailed: boolean): string {
  if (hasFailed) return "error";
  if (cutOff) return "length";
  return calls.length > 0 ? "tool_call" : "stop";
}

function outputMessages({ text, reasoning, calls }: Reply, finish_reason: string): string {
  const parts = [
    ...reasoning ? [{ type: "reasoning", content: bounded(reasoning) }] : [],
    ...text ? [{ type: "text", content: bounded(text) }] : [],
    ...calls.map(({ id, name, arguments: args }) => ({
      type: "tool_call",
      id,
      name,
      arguments: bounded(args, MAX_MESSAGE_LENGTH),
    })),
  ];
  return JSON.stringify([{ role: "assistant", parts, finish_reason }]);
}
