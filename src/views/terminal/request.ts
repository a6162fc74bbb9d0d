import type { ModelStep } from "../../record/model-step.ts";
import { BODY_TAIL } from "../../record/request.ts";
import { plural } from "../format.ts";
import { messageWords, partText } from "../message-words.ts";
import { leftOutWords } from "../step-words.ts";
import type { Style } from "./style.ts";
import { inert, lines } from "./text.ts";

interface Head {
  tools?: { name?: string; function?: { name?: string } }[];
  system?: unknown;
  instructions?: unknown;
}

/** What the model saw in one request, message by message. `place` says which request of the run it is. */
export function renderRequest(step: ModelStep, messages: unknown[], place: string, style: Style): string {
  const { tools = [], system, instructions, ...fields }: Head = JSON.parse(step.request.head + BODY_TAIL);
  const section = (title: string, bytes: number, text: string): string =>
    [
      `${style.bold(inert(title))}  ${style.dim(plural(bytes, "byte"))}`,
      ...lines(text).map((line) => line && `    ${line}`),
    ]
      .join("\n");
  const settings = Object.entries(fields).filter(([, value]) => !Array.isArray(value) || value.length > 0);
  const preamble = system ?? instructions;
  const heading = [
    inert(`${place}  step ${step.n}  ${step.member}  ${step.name}  ${plural(step.request.bytes, "byte")}`),
    style.dim(inert(`POST ${step.request.url}  ${JSON.stringify(Object.fromEntries(settings))}`)),
    ...lines(leftOutWords(step) ?? "").map(style.yellow),
  ];
  return [
    heading.join("\n"),
    section("tools", messageWords(tools).bytes, tools.map((tool) => (tool.function ?? tool).name).join(", ")),
    ...preamble ? [section("system", messageWords(preamble).bytes, partText(preamble))] : [],
    ...messages.map(messageWords).map(({ role, bytes, text }, i) => section(`${i + 1} ${role}`, bytes, text)),
  ].join("\n\n");
}
