/**
 * Text without its letter case, for matching. Every character keeps its offset, and I, İ, ı and i are
 * one letter, since Turkish pairs them differently from English.
 */
export function fold(text: string): string {
  // İ is the one character that grows in lower case, and Σ the one that depends on its neighbours.
  return text.replace(/[İı]/g, "i").toLowerCase().replaceAll("ς", "σ");
}
