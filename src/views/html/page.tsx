// The two pages: one run's trace, and a whole conversation. Each is one file that needs no script.
import type { ComponentChildren, JSX } from "preact";
import { render } from "preact-render-to-string";
import manifest from "../../../deno.json" with { type: "json" };
import { sha256 } from "../../base/bytes.ts";
import type { Run } from "../../record/schema.ts";
import { costOf } from "../../record/summary.ts";
import { cost, fineDuration, plural, shortId, utcTime } from "../format.ts";
import { oneLine } from "../terminal/text.ts";
import type { Turn } from "../turn.ts";
import { logLacksWords, placeWords } from "../words.ts";
import { Answer } from "./answer.tsx";
import { Breakdown, Changes, failureCount, Outcome, Task, titleOf, Totals } from "./overview.tsx";
import { Problems } from "./problems.tsx";
import { type RunView, runView } from "./run-view.ts";
import { Steps } from "./steps.tsx";
import { Line, Text } from "./text.tsx";
import { Timeline } from "./timeline.tsx";
import answerStyle from "./style/answer.css" with { type: "text" };
import baseStyle from "./style/base.css" with { type: "text" };
import overviewStyle from "./style/overview.css" with { type: "text" };
import stepsStyle from "./style/steps.css" with { type: "text" };
import textStyle from "./style/text.css" with { type: "text" };
import timelineStyle from "./style/timeline.css" with { type: "text" };

// On one line, so that its hash holds in a copy whose line ends were changed.
const STYLE = [baseStyle, textStyle, overviewStyle, timelineStyle, answerStyle, stepsStyle].join("").replace(
  /\s+/g,
  " ",
);

export function tracePage(turn: Turn, isRedacted: boolean): Promise<string> {
  const view = runView(turn);
  const { run } = view;
  const parts = ["Timeline", ...run.answer === null ? [] : ["Answer"], "Steps"];
  return page(
    `${titleOf(run.prompt)} · ivralo trace ${shortId(run.id)}`,
    isRedacted,
    <>
      <header class="masthead">
        <Brand kind="trace" />
        <nav aria-label="Sections">
          {parts.map((part) => <a key={part} href={`#${part.toLowerCase()}`}>{part}</a>)}
        </nav>
      </header>
      <main>
        <h1>
          <Text text={titleOf(run.prompt)} />
        </h1>
        <RunSections view={view} />
      </main>
    </>,
  );
}

export function sessionPage(session: string, turns: Turn[], isRedacted: boolean): Promise<string> {
  const places = new Map(turns.map(({ run }, i) => [run.id, i + 1]));
  const views = turns.map((turn) => runView(turn, places));
  const price = cost(costOf(turns.flatMap(({ run }) => run.steps)));
  return page(
    `${session} · ivralo session`,
    isRedacted,
    <>
      <header class="masthead">
        <Brand kind="session" />
      </header>
      <main>
        <h1>
          <Line text={session} />
        </h1>
        <p class="byline">{plural(turns.length, "run")}{price !== "?" && ` · ${price}`}</p>
        <nav class="card contents" aria-label="Runs">
          {views.map((view, i) => <ContentsRow key={view.run.id} view={view} number={i + 1} />)}
        </nav>
        {views.map((view, i) => (
          <article key={view.run.id} id={view.anchor("top")}>
            <h2 class="turn">
              <span class="quiet">{i + 1}.</span> <Text text={titleOf(view.run.prompt)} />
            </h2>
            <RunSections view={view} />
          </article>
        ))}
      </main>
    </>,
  );
}

function Brand({ kind }: { kind: string }): JSX.Element {
  return (
    <span class="brand">
      <svg viewBox="0 0 18 16" aria-hidden="true">
        <rect class="bar model" width="9" height="4" rx="1.5" />
        <rect class="bar tool" x="5" y="6" width="8" height="4" rx="1.5" />
        <rect class="bar model" x="10" y="12" width="8" height="4" rx="1.5" />
      </svg>
      <b>ivralo</b> {kind}
    </span>
  );
}

function ContentsRow({ view, number }: { view: RunView; number: number }): JSX.Element {
  const { run, totals } = view;
  const failures = failureCount(view);
  return (
    <a href={`#${view.anchor("top")}`}>
      <span class="quiet">{number}.</span>
      <span>
        <Text text={titleOf(run.prompt)} />
      </span>
      <span class="quiet">
        {failures > 0 && <span class="alarm">{plural(failures, "failure")} ·</span>}
        {plural(run.steps.length, "step")} · {fineDuration(totals.durationMs)}
      </span>
      <Outcome status={run.status} />
    </a>
  );
}

function byline(run: Run): string {
  return [`run ${shortId(run.id)}`, ...placeWords(run), utcTime(run.startedAt)].join(" · ");
}

function RunSections({ view }: { view: RunView }): JSX.Element {
  const lacks = logLacksWords(view.run);
  return (
    <>
      <p class="byline">
        <Line text={byline(view.run)} />
      </p>
      {lacks && (
        <p class="byline">
          <Line text={lacks} />
        </p>
      )}
      <Task prompt={view.run.prompt} />
      <Totals view={view} />
      <Problems view={view} />
      <Timeline view={view} />
      <Answer view={view} />
      <Changes view={view} />
      <Breakdown view={view} />
      <Steps view={view} />
    </>
  );
}

async function page(title: string, isRedacted: boolean, body: ComponentChildren): Promise<string> {
  const styleHash = Uint8Array.fromHex(await sha256(new TextEncoder().encode(STYLE))).toBase64();
  const policy = `default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'`;
  const html = render(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="referrer" content="no-referrer" />
        <meta http-equiv="x-dns-prefetch-control" content="off" />
        <title>{oneLine(title, 200)}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        {body}
        <footer>
          Made by ivralo {manifest.version}.{" "}
          {isRedacted
            ? "Recognisable tokens, keys and passwords are masked."
            : "Not redacted: it may hold tokens, keys and passwords."}
        </footer>
      </body>
    </html>,
  );
  return `<!doctype html>\n${html}\n`;
}
