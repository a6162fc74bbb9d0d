// What a request can do without. Where a server refuses one of these, it is asked again without it.

export type Extra = "images" | "summary" | "reasoning" | "cacheKey";

/** `words` are in the refusal, and `mark` in the body of a request that has the extra. */
const EXTRAS: { extra: Extra; words: RegExp; mark: RegExp; name: string }[] = [
  {
    extra: "images",
    words: /image|multi-?modal|\bvision|content must be a string/i,
    mark: /"type":"(input_)?image(_url)?"|"images":\["/,
    name: "images",
  },
  // OpenAI gives these only to organisations that it has verified.
  {
    extra: "summary",
    words: /reasoning[. ]summar/i,
    mark: /"summary":"auto"/,
    name: "a summary of its reasoning",
  },
  // On Azure a model has the name of its deployment, which does not tell whether it reasons.
  {
    extra: "reasoning",
    words: /unsupported parameter: 'reasoning|encrypted content is not supported/i,
    mark: /"include":\["reasoning/,
    name: "reasoning",
  },
  { extra: "cacheKey", words: /prompt_cache_key/, mark: /"prompt_cache_key":"/, name: "a key for its cache" },
];

/** The extra of a request that a server's refusal is about, if any. */
export function refusedExtra(message: string, body: Uint8Array): { extra: Extra; name: string } | undefined {
  return EXTRAS.find(({ words, mark }) => words.test(message) && mark.test(new TextDecoder().decode(body)));
}
