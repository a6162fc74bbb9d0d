// A session's questions and notices, in the terminal.
import { isCoveredByAuto } from "../session/approvals.ts";
import type { SessionEvent } from "../session/events.ts";
import { Project, type ProjectOptions } from "../session/project.ts";
import { printable } from "../settings/survey.ts";
import type { TrustRequest } from "../settings/trust-requests.ts";
import type { ApprovalRequest, Consent } from "../tools/toolbox.ts";
import { renderQuestion } from "../views/terminal/activity.ts";
import type { Style } from "../views/terminal/style.ts";
import { inert } from "../views/terminal/text.ts";
import { type AskLine, confirm, isAttended } from "./input.ts";
import { stderr, warn } from "./output.ts";

const PROMPT = "  [n] no, with a reason if you like: ";
const HINT = '  Answer y, a or n. To tell the model why not: "no, use tabs instead".';

const AUTO = "  [auto] always allow edits and sandboxed commands here; undo takes them back";

function consentIn(line: string, request: ApprovalRequest): Consent | undefined {
  if (/^w(orkspace)?$/i.test(line) && request.decision.prefixes) {
    return { answer: "session", keep: "prefixes" };
  }
  if (/^auto$/i.test(line) && isCoveredByAuto(request)) return { answer: "session", keep: "auto" };
  if (/^y(es)?$/i.test(line)) return { answer: "once" };
  if (/^a(lways)?$/i.test(line)) return { answer: "session" };
  const no = /^no?(?:$|[\s,.:;!]+)(.*)/is.exec(line);
  return no ? { answer: "no", reason: no[1] } : undefined;
}

/** All that would be trusted, with nothing left out but keys and passwords. */
export function renderTrustRequests(requests: TrustRequest[], { bold, cyan, dim }: Style): string {
  const flat = (text: string): string => inert(text).replaceAll("\n", "\\n");
  return [...Map.groupBy(requests, ({ file }) => file)].flatMap(([file, own]) => [
    bold(flat(file)),
    ...own.flatMap(({ name, value, effect }) => [
      `  ${name} = ${cyan(flat(printable(name, value)))}`,
      `    ${dim(flat(effect))}`,
    ]),
  ]).join("\n");
}

export async function askForApproval(request: ApprovalRequest, askLine: AskLine): Promise<Consent> {
  stderr.line(renderQuestion(request, stderr.style));
  if (isCoveredByAuto(request)) stderr.line(AUTO);
  for (;;) {
    // It takes Enter, so that a key meant for the next message cannot approve anything.
    const consent = consentIn((await askLine(PROMPT, request.signal) ?? "n").trim(), request);
    if (consent) return consent;
    stderr.line(stderr.style.yellow(HINT));
  }
}

export function askForTrust(requests: TrustRequest[]): Promise<boolean> {
  stderr.line(`This workspace has settings of its own that need your trust.\n`);
  stderr.line(`${renderTrustRequests(requests, stderr.style)}\n`);
  return confirm("Trust them?");
}

/** The project that a command's flags name. */
export function openProject(flags: ProjectOptions): Project {
  return new Project({ ...flags, attended: isAttended() }, showProjectEvent);
}

/** Shows the events that come outside a run. */
export function showProjectEvent(event: SessionEvent): void {
  if (event.type === "notice") stderr.line(stderr.style.dim(inert(event.text)));
  else if (event.type === "warning") warn(event.text);
  else if (event.type === "trust") askForTrust(event.requests).then(event.answer);
}
