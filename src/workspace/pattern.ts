// Regular expressions as models write them, which is for grep, ripgrep or Python as often as for JavaScript.
import { type AST, RegExpParser } from "@eslint-community/regexpp";
import { attempt } from "../base/errors.ts";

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

// JavaScript's regular expressions backtrack, so `\w+Error` crawls through a tree where `Error` flies.
/** Bounds the work of trying a clue at one place. */
const MAX_CLUE_LENGTH = 32;

interface OptimisedPattern {
  /** Matches the same lines as the pattern. */
  line: string;
  /** Matches somewhere in each of those lines, and never backtracks. */
  clue: string;
}

/** Sources of which a match must hold one, and how rare the commonest of them is likely to be. */
interface Clue {
  choices: string[];
  rarity: number;
}

type Single = AST.Character | AST.CharacterSet | AST.CharacterClass;

const NO_CLUE: Clue = { choices: ["^"], rarity: 0 };

export function optimise(source: string, unicode: boolean): OptimisedPattern {
  const { alternatives } = new RegExpParser().parsePattern(source, 0, source.length, { unicode });
  return {
    line: alternatives.map(withShortStart).join("|"),
    clue: clueOfAny(alternatives).choices.join("|"),
  };
}

/** A repeat at the start matches no more lines than its fewest rounds, but takes time by the square. */
function withShortStart({ elements: [first, ...rest], raw }: AST.Alternative): string {
  if (first?.type !== "Quantifier" || !isSingle(first.element)) return raw;
  return `${first.element.raw}{${first.min}}${rest.map(({ raw }) => raw).join("")}`;
}

function clueOfAny(alternatives: AST.Alternative[]): Clue {
  const clues = alternatives.map(({ elements }) => clueOfAll(elements));
  const rarity = Math.min(...clues.map(({ rarity }) => rarity));
  return rarity > 0 ? { choices: clues.flatMap(({ choices }) => choices), rarity } : NO_CLUE;
}

/** The rarest of what a sequence needs: a stretch of single characters, or what one of its groups needs. */
function clueOfAll(elements: AST.Element[]): Clue {
  const stretches: Single[][] = [[]];
  const inner: Clue[] = [];
  for (const element of elements) {
    if (isSingle(element)) {
      stretches.at(-1)!.push(element);
      continue;
    }
    stretches.push([]);
    inner.push(clueInside(element));
  }
  return [...stretches.map(clueOfStretch), ...inner].reduce((a, b) => b.rarity > a.rarity ? b : a, NO_CLUE);
}

function clueInside(element: AST.Element): Clue {
  if (element.type === "Quantifier") return element.min > 0 ? clueOfAll([element.element]) : NO_CLUE;
  const isPlainGroup = element.type === "CapturingGroup" || element.type === "Group" && !element.modifiers;
  return isPlainGroup ? clueOfAny(element.alternatives) : NO_CLUE;
}

function clueOfStretch(stretch: Single[]): Clue {
  const kept = stretch.slice(0, MAX_CLUE_LENGTH);
  const rarity = kept.reduce((sum, single) => sum + rarityOf(single), 0);
  return { choices: [kept.map(({ raw }) => raw).join("")], rarity };
}

/** A rough guess for source code, which is mostly small letters and spaces. */
function rarityOf({ type, raw }: Single): number {
  if (type !== "Character" || raw === " ") return 0.1;
  return /^[A-Z\d]$/.test(raw) ? 3 : 1;
}

function isSingle(element: AST.Element): element is Single {
  return element.type === "Character" || element.type === "CharacterSet" || element.type === "CharacterClass";
}
