// In "src/app.ts:42" or "on line 42" the number is a line's own, not one that stands on it.
import type { Figure } from "./numbers.ts";
import type { Line } from "./outputs.ts";
import type { Pointer } from "./pointer.ts";
import { plain } from "./words.ts";

const BEFORE = /(?:\.[a-z]\w{0,4}`?(?::|#l)|\b(?:lines?|satir) )(?:\d+(?: ?[-–:] ?|,? and |, | to ))*$/;
const AFTER = /^(?:[-–]\d+)?(?:\.|'?[iu]?nc[iu]) satir/;
const FILE_NAME = /[\w./-]*\w\.[a-z]\w{0,4}\b/gi;
/** A reference is wrong where its line has less than this share of the words that the file's best line has. */
const MIN_SHARE_OF_BEST = 0.3;

export function isLineReference(sentence: string, { start, end }: Figure): boolean {
  return BEFORE.test(plain(sentence.slice(Math.max(0, start - 40), start))) ||
    AFTER.test(plain(sentence.slice(end, end + 20)));
}

/** The lines with that number, best first, that the model saw in the file which the sentence names. */
export function referredLines(sentence: string, figure: Figure, pointer: Pointer): Line[] {
  const { lines } = pointer.corpus;
  const files = new Set(lines.flatMap(({ file }) => file ?? []));
  const names = [...sentence.matchAll(FILE_NAME)].filter(({ 0: name, index }) =>
    sentence.startsWith(":", index + name.length) || files.values().some((file) => isNamed(file, name))
  );
  const name = (names.findLast(({ index }) => index < figure.start) ?? names[0])?.[0];
  const inFile = [...lines.keys()].filter((index) => !name || isNamed(lines[index]?.file ?? "", name));
  const isEndOfRange = /\d(?: ?[-–] ?| to )$/.test(sentence.slice(0, figure.start));
  const best = isEndOfRange ? 0 : inFile.reduce((most, index) => Math.max(most, pointer.onLine(index)), 0);
  const nearby = (index: number): number =>
    Math.max(pointer.onLine(index), pointer.onLine(index + 1) / 2, pointer.onLine(index - 1) / 2);
  return inFile
    .filter((index) =>
      lines[index]?.line === Number(figure.text) && nearby(index) >= best * MIN_SHARE_OF_BEST
    )
    .sort((a, b) => pointer.score(b) - pointer.score(a) || b - a)
    .flatMap((index) => lines[index] ?? []);
}

function isNamed(file: string, name: string): boolean {
  return `/${file}`.endsWith(`/${name.replace(/^\.\//, "")}`);
}
