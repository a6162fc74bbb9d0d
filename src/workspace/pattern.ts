// Regular expressions as models write them, which is for grep, ripgrep or Python as often as for JavaScript.
import { attempt } from "../base/errors.ts";
import { optimise } from "./pattern-speed.ts";

export interface Pattern {
  /** Tests one line. */
  line: RegExp;
  /** Finds, in a whole text, places at which a line may match. */
  candidates: RegExp;
  isAscii: boolean;
}

/** The letters that JavaScript's \w leaves out, short of the scripts that have no spaces between words. */
const LETTERS = "\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u1fff";
const WORD = `[\\w${LETTERS}]`;
const BOUNDARY = `(?:(?<!${WORD})(?=${WORD})|(?<=${WORD})(?!${WORD}))`;

const POSIX_CLASSES: Record<string, string> = {
  alnum: `a-zA-Z0-9${LETTERS}`,
  alpha: `a-zA-Z${LETTERS}`,
  ascii: "\\x00-\\x7f",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  word: `\\w${LETTERS}`,
  xdigit: "0-9a-fA-F",
};

const SYNONYMS: Record<string, string> = {
  "\\A": "^",
  "\\z": "$",
  "\\Z": "$",
  "\\w": WORD,
  "\\W": `[^\\w${LETTERS}]`,
};

const NOT_ASCII = /[\x80-\uffff]/;
/** An escape, the opening of a named group, a class in brackets, or one character. */
const TOKEN = /\\[pPk][{<][^}>]*[}>]|\\.|\(\?P?<\w+>|\[\^?(?:\[:\w+:\]|\\.|[^\\\]])*\]|./gs;

/** `f(x)`, `a[0]` and `$HOME` are regular expressions, but hardly meant as such. */
const MAY_BE_CODE = /^(?!.*[\\|]).*(\w[([]|\$[\w{(])/s;
/** As a regular expression it would match every line. */
const LOGICAL_OR = /(?<!\\)\|\|/;

export function compilePattern(written: string): Pattern {
  const [, flags = "", body = ""] = written.match(/^(?:\(\?([imsu]+)\))?(.*)$/s)!;
  const ignoresCase = flags.includes("i");
  const mode = (ignoresCase ? "i" : "") + (/\\p\{|[\ud800-\udfff]/i.test(body) ? "u" : "");
  const sourceOf = (part: string): string | undefined => {
    const source = translated(part, ignoresCase);
    return attempt(() => new RegExp(source, mode)) && !LOGICAL_OR.test(part) ? source : undefined;
  };
  // What is no regular expression is code as it stands, such as `foo(` or `foo(|bar(`.
  const choices = sourceOf(body) === undefined ? body.split(/(?<!\|)\|(?!\|)/).filter(Boolean) : [body];
  if (MAY_BE_CODE.test(body)) choices.push(RegExp.escape(body));
  const source = choices.map((choice) => sourceOf(choice) ?? sourceOf(RegExp.escape(choice))).join("|");
  const { line, clue } = optimise(source, mode.includes("u"));
  return {
    line: new RegExp(line, mode),
    candidates: new RegExp(clue, `${mode}gm`),
    isAscii: !NOT_ASCII.test(body),
  };
}

function translated(body: string, ignoresCase: boolean): string {
  const boundary = NOT_ASCII.test(body) ? BOUNDARY : "\\b";
  return body.replace(TOKEN, (token) => {
    if (token === "\\b") return boundary;
    if (token.startsWith("(?P")) return token.replace("P", "");
    if (ignoresCase && "iIİı".includes(token)) return "[iİı]";
    if (!token.startsWith("[")) return SYNONYMS[token] ?? token;
    const outer = /^\[:\w+:\]$/.test(token) ? `[${token}]` : token;
    return outer.replace(
      /\[:(\w+):\]|\\./g,
      (all, name) => all === "\\w" ? POSIX_CLASSES.word! : POSIX_CLASSES[name] ?? all,
    );
  });
}
