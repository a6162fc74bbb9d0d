// JavaScript's regular expressions backtrack, so `\w+Error` crawls through a tree where `Error` flies.
import { type AST, RegExpParser } from "@eslint-community/regexpp";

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
