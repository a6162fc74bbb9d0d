// The answer, with each claim linked to what it rests on.
import type { ComponentChild, JSX } from "preact";
import { type Claim, explain } from "../../analysis/why/why.ts";
import { Prose } from "./prose.tsx";
import type { RunView } from "./run-view.ts";
import { Sources } from "./sources.tsx";
import { Text } from "./text.tsx";

export function Answer({ view }: { view: RunView }): JSX.Element | null {
  const { run, earlier, Heading } = view;
  if (run.answer === null) return null;
  // Without tools the model answers from what it knows, and there is nothing to link to.
  const usedTools = [run, ...earlier].some(({ steps }) => steps.some(({ kind }) => kind === "tool"));
  const claims = usedTools ? explain(view).filter(isWorthMarking) : [];
  return (
    <section id={view.anchor("answer")}>
      <header>
        <Heading>Answer</Heading>
      </header>
      <div class="card answer">
        <Prose text={run.answer} annotate={linker(claims, view)} />
        <Sources claims={claims} view={view} />
      </div>
    </section>
  );
}

/** A sentence without a source is mostly the model's own reasoning or advice. */
function isWorthMarking({ kind, verdict, nearest }: Claim): boolean {
  return kind === "number" || verdict !== "unsupported" || nearest?.shortfall === "failed";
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
