import * as fc from "fast-check";
import MarkdownIt from "markdown-it";
import assert from "node:assert/strict";
import { modelSteps } from "../src/record/thread.ts";
import { sessionPage, tracePage } from "../src/views/html/page.tsx";
import { jsonText, runJson } from "../src/views/json.ts";
import { quoted, sessionMarkdown } from "../src/views/markdown.ts";
import { ended, renderQuestion, underWay } from "../src/views/terminal/activity.ts";
import { renderSteps } from "../src/views/terminal/steps.ts";
import { style } from "../src/views/terminal/style.ts";
import { inert } from "../src/views/terminal/text.ts";
import { renderRequest, renderTrace } from "../src/views/terminal/trace.ts";
import { turnOf } from "../src/views/turn.ts";
import { hostileRun, hostileText, runOf } from "./support/hostile-runs.ts";

const forHostileTurns = (check) =>
  fc.assert(fc.asyncProperty(hostileRun, async (run) => await check(await turnOf({ run, earlier: [] }))), {
    seed: 5,
    numRuns: 100,
    endOnFailure: true,
  });

const CONTROL_CODE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/u;
const LOADS_OR_RUNS =
  /^(script|img|image|iframe|frame|object|embed|link|base|form|video|audio|use|plaintext|on\w+|src\w*|style)$/;

function assertSoundPage(page: string) {
  assert.doesNotMatch(page, CONTROL_CODE);
  const html = page.replace("<!doctype html>", "").replace(/<style>[^<]*<\/style>/, "");
  const [open, ids, targets] = [[], [], []];
  for (const piece of html.split("<").slice(1)) {
    const [, closes, name, attributes, isVoid] =
      piece.match(/^(\/?)(\w+)((?: [\w-]+(?:="[^"]*")?)*)(\/?)>/) ??
        assert.fail(`<${piece}`);
    assert.doesNotMatch(name, LOADS_OR_RUNS);
    for (const [, attribute, value] of attributes.matchAll(/ ([\w-]+)(?:="([^"]*)")?/g)) {
      assert.doesNotMatch(attribute, LOADS_OR_RUNS);
      if (attribute === "id") ids.push(`#${value}`);
      if (attribute === "href" && !/^https?:\/\//.test(value)) targets.push(value);
    }
    if (closes) assert.equal(open.pop(), name);
    else if (!isVoid) open.push(name);
  }
  assert.deepEqual([open, targets.filter((target) => !ids.includes(target))], [[], []]);
  assert.equal(new Set(ids).size, ids.length);
}

Deno.test("hostile text in every field leaves a page well formed, with nothing that loads or runs", () =>
  forHostileTurns(async (turn) => {
    assertSoundPage(await tracePage(turn, true));
    assertSoundPage(await sessionPage(turn.run.session, [turn], true));
  }));

/** With tables and without, and both with all that a viewer might allow. */
const VIEWERS = [new MarkdownIt({ html: true }), new MarkdownIt("commonmark")];
for (const viewer of VIEWERS) viewer.validateLink = () => true;

function assertPassive(tokens) {
  for (const token of tokens) {
    assert.doesNotMatch(token.type, /html|image/, token.content);
    if (token.type === "link_open") assert.match(token.attrGet("href"), /^https?:\/\//);
    assertPassive(token.children ?? []);
  }
}

Deno.test("hostile text in every field leaves Markdown its outline, and all of each output", async () => {
  const document = (turn) =>
    [...sessionMarkdown(turn.run.session, [{ ...turn, findings: [] }, turn])].join("");
  const outline = (tokens) =>
    tokens.flatMap(({ type, level, tag }, i) =>
      type === "heading_open" && level === 0 && tokens[i + 1].content !== "Findings" ? tag : []
    );
  const expected = outline(VIEWERS[0].parse(document({ run: runOf(() => "word"), findings: [] }), {}));
  await forHostileTurns((turn) => {
    const markdown = document(turn);
    assert.doesNotMatch(markdown, CONTROL_CODE);
    for (const viewer of VIEWERS) {
      const tokens = viewer.parse(markdown, {});
      assertPassive(tokens);
      assert.deepEqual(outline(tokens), expected);
      const fences = tokens.filter(({ type }) => type === "fence").map(({ content }) => content);
      for (const { output } of turn.run.steps.filter(({ kind }) => kind === "tool")) {
        assert.ok(fences.includes(inert(output).replace(/\n?$/, "\n")), output);
      }
    }
  });
});

Deno.test("an answer is harmless to every Markdown viewer, and ends where it should", async () => {
  await fc.assert(
    fc.property(hostileText, hostileText, (first, second) => {
      for (const viewer of VIEWERS) {
        const tokens = viewer.parse(`${quoted(first + second)}\n\n# Next\n`, {});
        assertPassive(tokens);
        assert.deepEqual([tokens.at(-1).tag, tokens.at(-1).level], ["h1", 0]);
      }
    }),
    { seed: 5, numRuns: 2000, examples: [["| a |\n|---|\n| b | ", "<img src=x>"]] },
  );
});

Deno.test("hostile text in every field sends the terminal no code, and forges no row", () =>
  forHostileTurns(({ run, findings }) => {
    for (const width of [60, 120]) {
      const plain = style(false, width);
      const traces = [true, false].map((full) => renderTrace(run, findings, plain, full));
      const views = [
        ...traces,
        ...renderSteps(run.steps, plain, "alone"),
        ...modelSteps(run).map((step) => renderRequest({ run, earlier: [] }, step, "request 1 of 1", plain)),
        jsonText(runJson(run, findings)),
        ...run.steps.flatMap((step) => [underWay(step, step.name, 0, plain), ...ended(step, plain)]),
        ...run.steps.filter(({ kind }) => kind === "tool").flatMap(({ member, decision, output, diff }) =>
          [{ kind: "command", command: output }, { kind: "write", path: output }].map((action) =>
            renderQuestion({ step: { member }, action, decision, preview: diff }, plain)
          )
        ),
      ];
      for (const view of views) assert.doesNotMatch(view, CONTROL_CODE);
      for (const trace of traces) {
        const unindented = trace.split("\n").filter((line) => /^ ?[^ >]/.test(line));
        const strays = unindented.filter((line) => !/^( ?\d+ {2}|(run|session)\b|\w+:)/.test(line));
        assert.deepEqual(strays, []);
        assert.match(trace, /\nfailures: 4 COMMAND_FAILED$/);
      }
    }
  }));
