// The answer, with each claim linked to what it rests on.
import type { ComponentChild, JSX } from "preact";
import { type Citation, type Claim, explain } from "../../analysis/why/why.ts";
import { slice } from "../../base/text.ts";
import { plural, shortId } from "../format.ts";
import { placeOf, SHORTFALL_WORDS, uncheckedWords, VERDICT_WORDS, verdictCounts } from "../words.ts";
import { Prose } from "./prose.tsx";
import type { RunView } from "./run-view.ts";
import { Line, Text } from "./text.tsx";

export function Answer({ view }: { view: RunView }): JSX.Element | null {
  const { run, Heading } = view;
  if (run.answer === null) return null;
  const all = explain(view);
  // A sentence that is merely unchecked is mostly the model's own reasoning or advice.
  const claims = all.filter(({ verdict, sources }) => verdict !== "unchecked" || sources.length > 0);
  return (
    <section id={view.anchor("answer")}>
      <header>
        <Heading>Answer</Heading>
      </header>
      <div class="card answer">
        <Prose text={run.answer} annotate={linker(claims, view)} />
        <Sources claims={claims} all={all} view={view} />
      </div>
    </section>
  );
}

/** Both the claims and the pieces of the answer come in its order. A claim may run over several pieces. */
function linker(claims: Claim[], view: RunView): (piece: string, offset: number) => ComponentChild {
  let next = 0;
  return (piece, offset) => {
    const parts: ComponentChild[] = [];
    const text = (from: number, to?: number): JSX.Element => <Text text={piece.slice(from, to)} />;
    let done = 0;
    for (let claim = claims[next]; claim && claim.start < offset + piece.length; claim = claims[++next]) {
      const [from, to] = [Math.max(done, claim.start - offset), claim.end - offset];
      if (to <= from) continue;
      const address = `#${view.anchor(`claim-${next + 1}`)}`;
      parts.push(text(done, from), <a class={`claim ${claim.verdict}`} href={address}>{text(from, to)}</a>);
      done = to;
      if (to > piece.length) break;
    }
    return [...parts, text(done)];
  };
}

/** With more claims than this, the list starts folded, unless one is unsupported. */
const FEW_CLAIMS = 8;
const MAX_SOURCES = 4;
const QUOTE = { length: 160, lead: 60 };

/** Lists `claims`, and counts `all`, as `why` does. */
function Sources(
  { claims, all, view }: { claims: Claim[]; all: Claim[]; view: RunView },
): JSX.Element | null {
  if (claims.length === 0) return null;
  const counts = verdictCounts(all).map(([, words]) => words);
  return (
    <details
      class="sources"
      open={claims.length <= FEW_CLAIMS || claims.some(({ verdict }) => verdict === "unsupported")}
    >
      <summary>
        <b>Sources</b> <span class="quiet">{plural(all.length, "claim")}: {counts.join(", ")}</span>
      </summary>
      <ul>
        {claims.map((claim, i) => (
          <li key={i} id={view.anchor(`claim-${i + 1}`)} class={claim.verdict}>
            <span class="verdict">{VERDICT_WORDS[claim.verdict]}</span>
            <b>
              <Line text={claim.text.replace(/\*\*|`/g, "")} width={70} />
            </b>
            <Support claim={claim} view={view} />
          </li>
        ))}
      </ul>
      {view.caveat && <p class="quiet">{view.caveat}</p>}
    </details>
  );
}

function Support({ claim, view }: { claim: Claim; view: RunView }): JSX.Element {
  const { verdict, formula, reason, sources, nearest } = claim;
  const more = sources.length - MAX_SOURCES;
  const shown = sources.slice(0, verdict === "derived" ? MAX_SOURCES : 1);
  return (
    <div>
      {formula && sources.every(({ run }) => view.holds(run)) && (
        <p class="mono">
          <Line text={formula} />
        </p>
      )}
      {verdict === "unchecked" && <p class="quiet">{uncheckedWords(claim)}</p>}
      {shown.map((source, i) => <Source key={i} source={source} view={view} />)}
      {verdict === "derived" && more > 0 && <p class="quiet">and {plural(more, "more line")}</p>}
      {verdict === "unsupported" && (
        <p class="quiet">
          {reason
            ? <Line text={`But ${reason}.`} width={200} />
            : nearest
            ? `The nearest (${SHORTFALL_WORDS[nearest.shortfall]}):`
            : "Nothing that the model was shown comes near it."}
        </p>
      )}
      {nearest && <Source source={nearest} view={view} />}
    </div>
  );
}

function Source({ source, view }: { source: Citation; view: RunView }): JSX.Element {
  const { run, step, tool } = source;
  // A page holds no text of a run that is not on it.
  if (!view.holds(run)) return <p class="quiet">Step {step} of the earlier run {shortId(run)}</p>;
  const ofRun = run === view.run.id ? "" : ` of run ${shortId(run)}`;
  return (
    <p>
      <a href={`#${view.anchor(step, run)}`}>Step {step}{ofRun}</a>{" "}
      <span class="quiet">
        <Line text={placeOf(source) || tool} width={80} />
      </span>{" "}
      <samp>{quote(source)}</samp>
    </p>
  );
}

/** The part of a line around its first match, with the matches marked. */
function quote({ text, marks }: Citation): ComponentChild[] {
  const from = Math.max(0, Math.min((marks[0]?.start ?? 0) - QUOTE.lead, text.length - QUOTE.length));
  const to = from + QUOTE.length;
  const part = (start: number, end: number): JSX.Element => <Text text={slice(text, start, end)} />;
  const parts: ComponentChild[] = [from > 0 && "…"];
  let done = from;
  for (const { start, end } of marks) {
    if (start < done || end > to) continue;
    parts.push(part(done, start), <mark>{part(start, end)}</mark>);
    done = end;
  }
  return [...parts, part(done, to), to < text.length && "…"];
}
