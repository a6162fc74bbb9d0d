import type { JSX } from "preact";
import { Prose } from "./prose.tsx";
import type { RunView } from "./run-view.ts";

export function Answer({ view }: { view: RunView }): JSX.Element | null {
  const { run: { answer }, Heading } = view;
  if (answer === null) return null;
  return (
    <section id={view.anchor("answer")}>
      <header>
        <Heading>Answer</Heading>
      </header>
      <div class="card answer">
        <Prose text={answer} />
      </div>
    </section>
  );
}
