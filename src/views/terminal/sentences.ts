import type { Style } from "./style.ts";
import { lines } from "./text.ts";
import { wrap } from "./wrap.ts";

/** On a wider screen, and in a pipe, a sentence stays on one line, where `grep` can find it. */
const NARROW = 110;
const NARROWEST = 20;

/** Recorded sentences as inert lines that fit a narrow screen after `indent` columns. */
export function wrapped(text: string, { width }: Style, indent: number): string[] {
  if (width >= NARROW) return lines(text);
  return lines(text).flatMap((line) => wrap([{ text: line }], Math.max(NARROWEST, width - indent)));
}
