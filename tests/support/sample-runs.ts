// Runs of the built program to look at: a small one, a team's with failures, and a long one.
import assert from "node:assert/strict";
import { calls, fails, type Said, says, scriptedModel, together } from "./model.ts";
import { tempProject } from "./project.ts";
import { delegates, scriptedTeam } from "./team.ts";

/** Does one run in a new workspace, which the caller disposes of. */
async function recorded(files, model, task: string, flags: string[] = []) {
  const prices = { "openai/scripted": { input: 1.25, cached_input: 0.125, output: 10 } };
  const project = await tempProject({ ...files, "ivralo.json": JSON.stringify({ prices }) });
  await using _ = model;
  const { stdout, stderr } = await project.ivralo(["run", "--no-sandbox", "--yes", ...flags, task], {
    env: { IVRALO_CONTEXT: "32768", ...model.env },
  });
  assert.ok(stdout, stderr);
  return project;
}

const after = (ms: number, reply: Said | Response, output = 40) => async ({ raw }) => {
  await new Promise((resolve) => setTimeout(resolve, ms));
  return reply instanceof Response
    ? reply
    : { usage: { input: Math.ceil(raw.length / 4), output }, ...reply };
};

export function smallRun() {
  const model = scriptedModel([
    after(
      300,
      together(calls("read_file", { path: "q3.csv" }), calls("read_file", { path: "sales/q3.csv" })),
    ),
    after(
      400,
      says("August was the weakest month, at **38,950**. The quarter's revenue was 127,460 in total."),
    ),
  ]);
  const files = { "sales/q3.csv": "month,revenue\nJuly,41200\nAugust,38950\nSeptember,47310\n" };
  return recorded(files, model, "What did we sell in the third quarter?");
}

const SHOP = {
  "src/shipping.sh": [
    "# Shipping in cents, for an order's total in cents.",
    "FREE_FROM=5000",
    "FLAT_RATE=495",
    "",
    "shipping() {",
    '  if [ "$1" -gt "$FREE_FROM" ]; then echo 0; else echo "$FLAT_RATE"; fi',
    "}",
    "",
  ].join("\n"),
  "test.sh": [
    ". src/shipping.sh",
    "check() {",
    "  sleep 0.2",
    '  if [ "$(shipping "$2")" = "$3" ]; then echo "ok    $1"; else echo "FAIL  $1"; failed=1; fi',
    "}",
    'check "a small order pays the flat rate" 1200 495',
    'check "an order at the threshold ships free" 5000 0',
    'check "an empty cart pays nothing" 0 0',
    'exit "${failed:-0}"',
    "",
  ].join("\n"),
  "docs/shipping.md":
    "# Shipping\n\nOrders of $50 or more ship free.\nAll others pay a flat rate of $4.95.\n",
};

const ANSWER =
  `Orders of exactly $50 were charged because \`shipping\` compared with \`-gt\`. It now uses \`-ge\`.

- Orders of $50 or more ship free, as the docs promise.
- All others pay a flat rate of $4.95.
- The bug affected 214 orders.`;

export function teamRun() {
  const [research, fix] = [
    "Find what we promise about free shipping",
    "Fix the threshold in src/shipping.sh",
  ];
  const task = "Customers with a $50 order are charged for shipping. Find out why, and fix it.";
  const slowDown = { error: { message: "Too many requests.", code: "rate_limit_exceeded" } };
  const edit = { path: "src/shipping.sh", old_text: "-gt", new_text: "-ge" };
  const model = scriptedTeam({
    [task]: [
      after(700, calls("shell", { command: "sh test.sh" })),
      after(900, together(delegates("researcher", research), delegates("coder", fix)), 96),
      after(1100, says(ANSWER), 118),
    ],
    [research]: [
      after(600, calls("grep", { pattern: "ship free" })),
      after(700, calls("read_file", { path: "docs/shipping.md" })),
      after(800, says("`docs/shipping.md` promises free shipping from $50, and $4.95 below that."), 61),
    ],
    [fix]: [
      after(200, Response.json(slowDown, { status: 429, headers: { "retry-after": "1" } })),
      after(600, calls("read_file", { path: "src/shipping.sh" })),
      after(900, calls("edit_file", edit), 74),
      after(500, calls("shell", { command: "sh test.sh" })),
      after(600, says("The threshold is fixed."), 22),
    ],
  });
  return recorded(SHOP, model, task);
}

/** About `steps` steps. Each call is followed by a request, and every fortieth reads a file that is missing. */
export function longRun(steps: number, window = 32_768) {
  const names = Array.from({ length: steps / 2 - 1 }, (_, i) => `src/module${i}.ts`);
  const source = (i: number) =>
    Array.from({ length: 12 }, (_, j) => `export const limit${j} = scale(${i}, "module ${i}");\n`).join("");
  const files = Object.fromEntries(names.flatMap((name, i) => i % 40 === 39 ? [] : [[name, source(i)]]));
  const model = scriptedModel([
    ...names.slice(0, 20).map((path) => calls("read_file", { path })),
    fails(503, { error: { message: "Overloaded." } }, { "retry-after": "0" }),
    ...names.slice(20).map((path) => calls("read_file", { path })),
    says("Every module scales its limits in the same way, and `limit11` of module 7 is typical."),
  ]);
  model.env.IVRALO_CONTEXT = String(window);
  return recorded(files, model, "Check the limits of every module", ["--max-steps", String(steps)]);
}
