// Picks the numbers that the words of a claim point to, a few at a time and always from one output.
import { isQuantity, isYear, type Quantity } from "./numbers.ts";
import { figuresOn, type Line } from "./outputs.ts";
import type { Pointer } from "./pointer.ts";

export interface Operand {
  line: Line;
  figure: Quantity;
}

export interface Operands {
  operands: Operand[];
  /** How well the words point to them. */
  score: number;
}

/** So many of the lines that the words point to are tried. */
const MOST_ROWS = 10;
const MOST_NUMBERS_IN_A_ROW = 12;
/** Columns are added up in so many of the outputs that the words point to. */
const MOST_TABLES = 3;
/** Numbers of different columns are seldom combined. */
const ACROSS_COLUMNS = 0.6;

interface Row {
  index: number;
  cells: Operand[];
}

function cellsOf(line: Line): Operand[] {
  return figuresOn(line).filter(isQuantity).filter((figure) => !isYear(figure)).slice(
    0,
    MOST_NUMBERS_IN_A_ROW,
  )
    .map((figure) => ({ line, figure }));
}

export function* operandSets(pointer: Pointer): Generator<Operands> {
  const { lines } = pointer.corpus;
  const rowAt = (index: number): Row => ({ index, cells: lines[index] ? cellsOf(lines[index]) : [] });
  const rows = pointer.best(MOST_ROWS * 4).map(rowAt).filter(({ cells }) => cells.length > 0).slice(
    0,
    MOST_ROWS,
  );

  for (const [i, row] of rows.entries()) {
    yield* withinRow(row, pointer.score(row.index));
    for (const other of rows.slice(0, i)) {
      if (lines[other.index]?.output !== lines[row.index]?.output) continue;
      const [upper, lower] = other.index < row.index ? [other, row] : [row, other];
      yield* acrossRows(upper, lower, pointer.scoreOfAll([upper.index, lower.index]));
    }
  }
  for (const indexes of pointer.bestOutputs(MOST_TABLES)) yield* columns(indexes.map(rowAt), pointer);
}

function* withinRow({ cells }: Row, score: number): Generator<Operands> {
  for (const [i, cell] of cells.entries()) {
    for (const other of cells.slice(i + 1)) yield { operands: [cell, other], score };
    for (let end = i + 3; end <= cells.length; end++) yield { operands: cells.slice(i, end), score };
  }
}

function* acrossRows({ cells: upper }: Row, { cells: lower }: Row, score: number): Generator<Operands> {
  for (const [i, a] of upper.entries()) {
    for (const [j, b] of lower.entries()) {
      const isColumn = i === j || upper.length - i === lower.length - j;
      yield { operands: [a, b], score: isColumn ? score : score * ACROSS_COLUMNS };
    }
  }
}

/** Each column of a table: of all its rows, of all but a total, and of those with one of the claim's words. */
function* columns(all: Row[], pointer: Pointer): Generator<Operands> {
  const rows = all.filter(({ cells }) => cells.length > 0 && !/^exit status/.test(cells[0]?.line.text ?? ""));
  const named = [...pointer.weights.keys()].map((stem) => {
    const holders = new Set(pointer.corpus.withWord(stem));
    return rows.filter(({ index }) => holders.has(index));
  });
  const width = rows[rows.length >> 1]?.cells.length;
  const regular = rows.filter(({ cells }) => cells.length === width);
  const pointedAt = rows.filter(({ index }) => pointer.onLine(index) > 0);
  const groups = [rows, regular, regular.slice(0, -1), pointedAt, ...named];
  for (const group of new Map(groups.map((each) => [each.map(({ index }) => index).join(), each])).values()) {
    if (group.length < 2) continue;
    const score = pointer.scoreOfAll(group.map(({ index }) => index));
    // Counted from the right, since the labels on the left may have numbers of their own.
    for (let column = -1;; column--) {
      const operands = group.flatMap(({ cells }) => cells.at(column) ?? []);
      if (operands.length < group.length) break;
      yield { operands, score };
    }
  }
}
