// Runs with hostile text in every field. They are made from the record's schema, so no field is forgotten.
import * as fc from "fast-check";
import * as z from "zod";
import { MASK } from "../../src/base/secrets.ts";
import { actionOf } from "../../src/record/call.ts";
import { runSchema } from "../../src/record/schema.ts";

/** Nothing listens there, and a browser refuses the port. */
const AWAY = "http://127.0.0.1:9/x";

const PIECES = [
  ...["<script>alert(1)</script>", `<img src=${AWAY} onerror=alert(1)>`, `<iframe src="${AWAY}">`],
  ...["</pre>", "</code></details>", "</title>", "</style>", "</svg>", "<!--", "-->", "]]>", "<plaintext>"],
  ...['" onclick="alert(1)', "'", "&lt;b&gt;", "&#27;", "&#x3c;b&#x3e;", "<", ">"],
  ...["[a](javascript:alert(1))", "[a](JaVa&#115;cript:alert(1))", "<javascript:alert(1)>", "[a](//a/b)"],
  ...[
    "[a](data:text/html,x)",
    `![a](${AWAY})`,
    `[a](${AWAY} "'>")`,
    `\n\n[ref]: ${AWAY}\n`,
    "![ref]",
    "!",
    "[",
  ],
  ...["`", "``", "```", "\n```\n", "\n````js\n", "\n~~~\n", "\\", "*", "_", "$$", "|"],
  ...["\n# a\n", "\n---\n", "\n===\n", "\n- ", "\n> ", "\n    ", "\n\n| a |\n|---|\n| b | "],
  ...[
    "\x1b[?1049h",
    "\x1b]52;c;aGk=\x07",
    "\x9b2J",
    "\0",
    "\b",
    "\x7f",
    "\x85",
    "\u202e",
    "\u2028",
    "\ud83d",
  ],
  ...["\n", "\n\n", "\r", "\r\n", "\t", " ", MASK, "😀", "word", "4711"],
];

export const hostileText = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 })
  .map((pieces) => pieces.join(""));

const id = "3f9a1c2e".repeat(4);
const RUN = z.toJSONSchema(runSchema);
const [MEMBER, MODEL, TOOL, USER, SUMMARY] = RUN.properties.steps.items.oneOf;

/** A value with every field that a JSON Schema allows. */
function filled(schema, text: () => string) {
  const { type, properties, items, anyOf, additionalProperties } = schema;
  if (anyOf) return filled(anyOf[0], text);
  if ("const" in schema || schema.enum) return schema.const ?? schema.enum[0];
  if (type === "array") return [filled(items, text)];
  if (type === "object" && !properties) return { [text()]: filled(additionalProperties, text) };
  if (type === "object") {
    return Object.fromEntries(Object.keys(properties).map((name) => [name, filled(properties[name], text)]));
  }
  return { integer: 1, number: 1, boolean: true }[type] ?? text();
}

/** A delegation, with a step of each kind that failed and one that did not. `text` gives each string. */
export function runOf(text: () => string) {
  const step = (schema, parent: number | null, hasFailed: boolean, fields = {}) => ({
    ...filled(schema, text),
    parent,
    failure: hasFailed ? { code: "COMMAND_FAILED", message: text() } : null,
    ...fields,
  });
  const member = (parent: number | null, hasFailed: boolean) =>
    step(MEMBER, parent, hasFailed, { tools: JSON.stringify([{ name: text() }]) });
  function model(parent: number, hasFailed: boolean) {
    const made = step(MODEL, parent, hasFailed);
    made.reply.calls[0].id = "call";
    const head = { model: text(), system: text(), tools: [{ name: text() }] };
    const added = [{ role: text(), content: text() }, { tool_calls: [{ name: text(), arguments: text() }] }];
    const opened = `${JSON.stringify(head).slice(0, -1)},"messages":[`;
    return { ...made, request: { ...made.request, head: opened, base: null, added } };
  }
  const does = (kind: string, args) => ({
    args,
    action: actionOf({ kind, keys: Object.keys(args).slice(0, 2) }, args),
  });
  const steps = [
    member(null, false),
    model(1, true),
    model(1, false),
    step(TOOL, 1, false, does("delegate", { member: text(), task: text() })),
    member(4, true),
    step(TOOL, 5, true, does("command", { command: text(), [text()]: text() })),
    step(TOOL, 1, true),
    step(TOOL, 1, false, { args: { path: text(), content: text() } }),
    step(TOOL, 1, false, { diff: undefined, callId: "call", remarks: [] }),
    model(1, false),
    step(USER, 1, false),
    model(1, false),
    step(SUMMARY, 1, false, { through: { run: id, step: 3 } }),
    model(1, false),
  ].map((each, i) => ({ ...each, n: i + 1, startedAt: 100 * i, endedAt: 100 * i + 90 }));
  const run = {
    ...filled({ ...RUN, properties: { ...RUN.properties, steps: {} } }, text),
    ...{ id, follows: null, replayOf: null, startedAt: 0, endedAt: 1400, steps },
  };
  // An answer that repeats an output has that output quoted as its source.
  return runSchema.parse({ ...run, answer: `${run.answer}${steps[8].shown}` });
}

export const hostileRun = fc.array(hostileText, { minLength: 1, maxLength: 97, size: "max" }).map((texts) => {
  let next = 0;
  return runOf(() => texts[next++ % texts.length]);
});
