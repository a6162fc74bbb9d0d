// Recorded text on a page. All of it goes through here, and JSX escapes it.
import type { ComponentChildren, JSX } from "preact";
import { MASK } from "../../base/secrets.ts";
import { slice } from "../../base/text.ts";
import { plural } from "../format.ts";
import { inert, oneLine } from "../terminal/text.ts";

const EDGE = { lines: 8, characters: 900 };

/** Text with its control codes spelled out and its redactions marked. */
export function Text({ text }: { text: string }): JSX.Element {
  const parts = inert(text).split(MASK);
  return (
    <>
      {parts.map((part, i) =>
        i === 0 ? part : (
          <>
            <mark class="masked">{MASK}</mark>
            {part}
          </>
        )
      )}
    </>
  );
}

export function Line({ text, width = 200 }: { text: string; width?: number }): JSX.Element {
  return <Text text={oneLine(text, width)} />;
}

export function Labelled({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="labelled">
      <div class="label">
        <Line text={label} />
      </div>
      <div>{children}</div>
    </div>
  );
}

export function Folded({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <details class="folded">
      <summary>{label}</summary>
      {children}
    </details>
  );
}

/** All of a text, line for line. The middle of a long one is folded away. */
export function Block({ text, isDiff }: { text: string; isDiff?: boolean }): JSX.Element {
  const [head = "", middle, tail = ""] = inThree(inert(text).replace(/\n$/, ""), isDiff ? 3 : 1);
  const part = (lines: string): JSX.Element => (
    <pre><code>{isDiff ? lines.split(/(?<=\n)/).map(diffLine) : <Text text={lines} />}</code></pre>
  );
  if (!middle) return <div class="block">{part(head)}</div>;
  const lineCount = middle.split("\n").length - 1;
  return (
    <div class="block">
      {part(head)}
      <details>
        <summary>
          {lineCount > 1 ? plural(lineCount, "more line") : plural(middle.length, "more character")}
        </summary>
        {part(middle)}
      </details>
      {part(tail)}
    </div>
  );
}

/** Head, middle and tail, or only the text where it is short. `times` makes the head and tail longer. */
function inThree(text: string, times: number): string[] {
  const [lines, characters] = [EDGE.lines * times, EDGE.characters * times];
  if (text.length <= 3 * characters && text.split("\n").length <= 3 * lines) return [text];
  // A cut falls between lines where it can.
  const first = slice(text, 0, characters).split(/(?<=\n)/);
  const last = slice(text, Math.max(0, text.length - characters)).split(/(?<=\n)/);
  const head = first.slice(0, Math.min(lines, first.length - 1) || 1).join("");
  const tail = last.slice(-Math.min(lines, last.length - 1) || -1).join("");
  return [head, text.slice(head.length, text.length - tail.length), tail];
}

function diffLine(line: string): JSX.Element {
  const text = <Text text={line} />;
  if (line.startsWith("@@")) return <span class="hunk">{text}</span>;
  return line.startsWith("+") ? <ins>{text}</ins> : line.startsWith("-") ? <del>{text}</del> : text;
}
