// Content for span attributes: bounded in size, and in the GenAI conventions' form of messages.
import type { Reply } from "../record/model-step.ts";
import { plural } from "../views/format.ts";
import { messageWords } from "../views/message-words.ts";

const LONGEST_TEXT = 32_000;
const LONGEST_MESSAGE = 8000;
/** Each request repeats the conversation, so whole ones would grow with the square of a run's length. */
const LONGEST_CONVERSATION = 64_000;

export function bounded(text: string, longest = LONGEST_TEXT): string {
  if (text.length <= longest) return text.toWellFormed();
  const gap = `\n[${plural(text.length - longest, "character")} left out of this span]\n`;
  return (text.slice(0, longest / 2) + gap + text.slice(-longest / 2)).toWellFormed();
}

function textMessage(role: string, text: string): object {
  return { role, parts: [{ type: "text", content: bounded(text, LONGEST_MESSAGE) }] };
}

/** As many of a request's latest messages as fit. One JSON text, since a span holds few attributes. */
export function inputMessages(sent: unknown[]): string {
  const kept: string[] = [];
  for (let room = LONGEST_CONVERSATION; room > 0 && kept.length < sent.length;) {
    const { role, text } = messageWords(sent[sent.length - 1 - kept.length]);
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

export function finishReason({ cutOff, calls }: Reply, hasFailed: boolean): string {
  if (hasFailed) return "error";
  if (cutOff) return "length";
  return calls.length > 0 ? "tool_call" : "stop";
}

export function outputMessages({ text, reasoning, calls }: Reply, finish_reason: string): string {
  const parts = [
    ...reasoning ? [{ type: "reasoning", content: bounded(reasoning) }] : [],
    ...text ? [{ type: "text", content: bounded(text) }] : [],
    ...calls.map(({ id, name, arguments: args }) => ({
      type: "tool_call",
      id,
      name,
      arguments: bounded(args, LONGEST_MESSAGE),
    })),
  ];
  return JSON.stringify([{ role: "assistant", parts, finish_reason }]);
}
