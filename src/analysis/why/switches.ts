// "Debug is enabled" and `debug: false` share no word for the one thing that they disagree on.
import type { Corpus } from "./corpus.ts";
import type { Line } from "./outputs.ts";
import { Pointer, type Terms } from "./pointer.ts";
import { plain, wordsIn } from "./words.ts";

const SAID =
  /(?:\b(?:is|are|was|were)|n['’]t)( not)?(?: set to| turned| switched)? \W?(enabled|disabled|true|false|on(?! \w)|off)\b/;
const SET =
  /^\W*(?:\w+ )*([\w.-]+)["']? *[:=] *["']?(true|false|on|off|yes|no|enabled|disabled)["']?[,;]?\s*(?:#|\/\/|$)/;
const OFF = /^(?:false|off|no|disabled)$/;
/** `disable_cache: true` turns the cache off. */
const REVERSING = /disabl|^no[_-]|skip/;
/** The share of the sentence's other words that the setting must have, on it or around it. */
const MIN_SCORE = 0.45;

interface Switch {
  line: Line;
  agrees: boolean;
}

/** The setting that a sentence says is on or off, if it says so of one that was seen. */
export function findSwitch(sentence: string, terms: Terms, corpus: Corpus): Switch | undefined {
  const text = plain(sentence);
  const [phrase = "", not, state = ""] = SAID.exec(text) ?? [];
  if (!phrase) return undefined;
  const ofState = wordsIn(phrase).map(({ stem }) => stem);
  const pointer = new Pointer(corpus, new Map([...terms].filter(([stem]) => !ofState.includes(stem))));
  for (const index of pointer.best) {
    const line = corpus.lines[index];
    const [, key = "", value] = SET.exec(plain(line?.text ?? "")) ?? [];
    if (!line || !value || pointer.score(index) < MIN_SCORE) continue;
    const saysOff = OFF.test(state) !== (not !== undefined || phrase.startsWith("n"));
    const isOff = OFF.test(value) !== (REVERSING.test(key) && !text.includes(key));
    return { line, agrees: saysOff === isOff };
  }
}
