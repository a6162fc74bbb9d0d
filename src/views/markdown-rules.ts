// What a model's Markdown may do, in a page and in a Markdown export alike.

/** The parser drops what is nested too deeply, so such a text is shown as it was written. */
export const MAX_LEVEL = 40;

export function isSafeLink(address: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(address);
}
