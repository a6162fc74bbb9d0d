// `indexOf` can take time by the product of the two lengths: half a minute for 10 KB that all but occurs
// throughout 2 MB. This is the search of Knuth, Morris and Pratt, which takes time by their sum.

/** For so short a part, `indexOf` is always quick. */
const OPENING_LENGTH = 16;

/** The offsets at which `part`, which is not empty, begins in `text`. They may overlap. */
export function* occurrences(part: string, text: string): Generator<number, void> {
  const opening = part.slice(0, OPENING_LENGTH);
  /** For each count of matched characters, how many of the last of them match the start of `part` again. */
  const fallback = new Uint32Array(part.length + 1);
  function extended(matched: number, code: number): number {
    while (matched > 0 && part.charCodeAt(matched) !== code) matched = fallback[matched]!;
    return part.charCodeAt(matched) === code ? matched + 1 : 0;
  }
  for (let i = 1; i < part.length; i++) fallback[i + 1] = extended(fallback[i]!, part.charCodeAt(i));

  for (let at = 0, matched = 0; at < text.length; at++) {
    if (matched === 0) at = text.indexOf(opening, at);
    if (at < 0) return;
    matched = extended(matched, text.charCodeAt(at));
    if (matched === part.length) yield at + 1 - matched;
  }
}

export function occurs(part: string, text: string): boolean {
  return !occurrences(part, text).next().done;
}
