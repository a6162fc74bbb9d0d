import { wrapped } from "./sentences.ts";
import type { Style } from "./style.ts";
import { pad } from "./text.ts";

const STATE_WIDTH = "failed  ".length;

export function renderChecks(rows: { section: string; ok: boolean; detail: string }[], style: Style): string {
  const sectionWidth = Math.max(...rows.map(({ section }) => section.length)) + 2;
  const indent = STATE_WIDTH + sectionWidth;
  return rows.map(({ section, ok, detail }) => {
    const state = (ok ? style.green : style.red)(pad(ok ? "ok" : "failed", STATE_WIDTH));
    const text = wrapped(detail, style, indent).join(`\n${" ".repeat(indent)}`);
    return style.bold(pad(section, sectionWidth)) + state + text;
  }).join("\n");
}
