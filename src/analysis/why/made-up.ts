// Whether a number that no line bears out is worth an alarm. Answers also name, estimate and work out numbers.
import { type Evidence, indexOfWhole } from "./evidence.ts";
import { BECAME, HTTP_STATUS, LABEL, ORDINAL } from "./lexicon.ts";
import { isDistinctive } from "./matching.ts";
import { figuresIn, isQuantity, type Quantity } from "./numbers.ts";
import type { Claimed } from "./spellings.ts";
import { claimedFigures, type Sentence } from "./statements.ts";

/** Among more numbers than this, some two give any result. */
const MAX_OPERANDS = 5;
const [MAX_SHORT_OUTPUTS, SHORT] = [5, 200];

/** Models count and estimate, so a small number is taken for made up only if it is nowhere at all. */
export function mayBeMadeUp(figure: Claimed, sentence: Sentence, evidence: Evidence): boolean {
  const isName = LABEL.test(sentence.text.slice(0, figure.start)) || HTTP_STATUS.test(figure.text);
  const isRound = /^[1-9]0{2,}$/.test(figure.text.replaceAll(",", ""));
  if (isName || isRound || isWorkedOut(figure, sentence, evidence)) return false;
  if (evidence.codeBlocks.some((block) => indexOfWhole(block, figure.text) >= 0)) return false;
  return isDistinctive(figure, figure.hedged ? "converted" : "exact") ||
    !figure.hedged && figure.text.length > 1 && !evidence.has(figure.text.replace("%", ""));
}

/** Whether it follows from the numbers before it, as in "from 1,508 to 1,362, 146 fewer", or of a short output. */
function isWorkedOut(figure: Claimed, sentence: Sentence, evidence: Evidence): boolean {
  const before = claimedFigures(sentence).filter(({ end }) => end <= figure.start);
  const short = evidence.recent("shown").slice(-MAX_SHORT_OUTPUTS).filter(({ text }) => text.length < SHORT);
  const groups = [before, ...isDistinctive(figure) ? short.map(({ text }) => figuresIn(text)) : []];
  return isQuantity(figure) &&
    groups.some((group) => follows(figure, group.filter(isQuantity).map(({ value }) => value)));
}

/** In "1,508 → 1,362 lines (13% fewer)". Rounding may put it a point out. */
export function isWrongPercent(figure: Claimed, sentence: Sentence): boolean {
  if (!isQuantity(figure) || figure.unit !== "%") return false;
  const [from, to] = claimedFigures(sentence).filter(isQuantity).filter(({ end }) => end <= figure.start)
    .slice(-2);
  if (!from || !to || !BECAME.test(sentence.text.slice(from.end, to.start))) return false;
  const isAlike = [to.unit, "to", ""].includes(from.unit) && to.unit !== "%" && from.scale === to.scale;
  const isOfThem = /^[a-z* ]{0,12}\([~*+−-]*$/.test(sentence.text.slice(to.end, figure.start));
  return isAlike && isOfThem && isDistinctive(from) && isDistinctive(to) &&
    !follows(figure, [from.value, to.value], 1.5);
}

function follows(figure: Quantity, values: number[], slack = 0.5 / 10 ** figure.decimals): boolean {
  if (values.length > MAX_OPERANDS) return false;
  const results = values.flatMap((a, i) =>
    values.slice(i + 1).flatMap((b) =>
      figure.unit === "%"
        ? [100 * (a - b) / a, 100 * (a - b) / b, 100 * a / b, 100 * b / a]
        : [a + b, a - b, a * b, a / b, b / a]
    )
  );
  return [...results, values.reduce((sum, value) => sum + value, 0)]
    .some((result) => Math.abs(Math.abs(result) - figure.value) <= slack);
}

/** A "Step 2" of the answer's own, or a "2.1" that it calls a step elsewhere. */
export function isOrdinal(figure: Claimed, { text }: Sentence, { thread }: Evidence): boolean {
  const where = figure.text.includes(".") ? thread.run.answer ?? "" : text;
  return where.matchAll(ORDINAL).some(([, number]) => number === figure.text);
}
