// Picks the numbers that the words of a claim point to, a few at a time and always from one output.
import { type Corpus, labelsOf } from "./corpus.ts";
import { isAmount, isQuantity, isYear, type Quantity } from "./numbers.ts";
import { figuresOn, isExitStatus, type Line } from "./outputs.ts";
import type { Pointer } from "./pointer.ts";
import { isNumeric, wordsIn } from "./words.ts";

export interface Operand {
  line: Line;
  figure: Quantity;
}

export interface Operands {
  operands: Operand[];
  /** How well the words point to them. */
  score: number;
  /** They are a whole column, which is worth a try even where no word points to it. */
  isWhole?: boolean;
  /** They are a whole column, led by the row that the words point to. */
  isPartFirst?: true;
}

/** So many of the lines that the words point to are tried. */
const MAX_ROWS = 12;
const MAX_NUMBERS_IN_A_ROW = 12;
/** Columns are added up in so many of the outputs that the words point to, if they are no longer than this. */
const MAX_TABLES = 3;
const MAX_TABLE_LENGTH = 2000;
const MAX_UNNAMED_TABLE_LENGTH = 100;
/** So many rows above and below a number tell what its column holds. */
const NEIGHBOURS = 3;
const FIELD_START = /(?:^|[,|;:=\t]) ?$| {2}$/;
/** Numbers of different columns are seldom combined. */
const ACROSS_COLUMNS = 0.6;
/** What is left of a number's score where the claim names other columns and not its own. */
const OTHER_COLUMN = 0.6;
/** A line loses up to this share of its score for words that are not the claim's. */
const WORDINESS = 0.4;

interface Cell extends Operand {
  /** Less than 1 where the claim names other columns. */
  weight: number;
  /** The share of the claim's words that are in its key or heading, unless that is a period. */
  named: number;
}

interface Row {
  index: number;
  cells: Cell[];
  /** Less than 1 where the line is also about other things. */
  focus: number;
}

const quantitiesByLine = new WeakMap<Line, Operand[]>();

function quantitiesOn(index: number, { lines }: Corpus): Operand[] {
  const line = lines[index];
  if (!line || isExitStatus(line)) return [];
  return quantitiesByLine.getOrInsertComputed(line, () => readQuantities(line, index, lines));
}

function readQuantities(line: Line, index: number, lines: Line[]): Operand[] {
  const figures = figuresOn(line);
  // 1999 is no year in a column of amounts, unless it heads that column.
  const isAmongAmounts = (column: number): boolean =>
    line !== line.output.lines[0] && FIELD_START.test(line.text.slice(0, figures[column]?.start)) &&
    figures.filter(isYear).length === 1 &&
    lines.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1).some((other) =>
      other?.output === line.output && !isExitStatus(other) && figuresOn(other).length === figures.length &&
      isAmount(figuresOn(other)[column]!)
    );
  return figures.filter((figure, column) => !isYear(figure) || isAmongAmounts(column)).filter(isQuantity)
    .slice(0, MAX_NUMBERS_IN_A_ROW).map((figure) => ({ line, figure }));
}

function rowAt(index: number, pointer: Pointer): Row {
  const line = pointer.corpus.lines[index];
  const operands = quantitiesOn(index, pointer.corpus);
  const labels = labelsOf(operands.map(({ figure }) => figure), index, pointer.corpus);
  const named = labels.map((label) => pointer.scoreOfText(label));
  // Where each column has a one-word name, as in a CSV file, one that the claim does not name is ruled out by one that it does.
  const otherColumn = labels.every((label) => /^\w+$/.test(label) && !/\d/.test(label)) ? 0 : OTHER_COLUMN;
  const weights = named.map((score) =>
    score >= Math.max(...named) / 2 ? 1 : score > 0 ? OTHER_COLUMN : otherColumn
  );
  const words = wordsIn(line?.text ?? "").filter(({ stem }) => !isNumeric(stem));
  const others = words.filter(({ stem }) => !pointer.weights.has(stem));
  return {
    index,
    cells: operands.map((operand, i) => ({
      ...operand,
      weight: weights[i] ?? 1,
      named: /\d/.test(labels[i] ?? "") ? 0 : named[i] ?? 0,
    })),
    focus: 1 - WORDINESS * others.length / (words.length + 1),
  };
}

export function* operandSets(pointer: Pointer): Generator<Operands> {
  const { lines } = pointer.corpus;
  // "The total is 27,600" has no word of its table, so the latest outputs make up the number.
  const tables = pointer.bestOutputs(MAX_TABLES, { orLatest: true }).filter((indexes) =>
    indexes.length <=
      (indexes.some((index) => pointer.score(index) > 0) ? MAX_TABLE_LENGTH : MAX_UNNAMED_TABLE_LENGTH)
  );
  // A table's totals often have no label, and so none of the claim's words.
  const unlabelled = tables.flat().filter((index) => !/[a-z]/i.test(lines[index]?.text ?? ""));
  const scoreOf = ({ index, focus }: Row): number => pointer.score(index) * focus;
  const rows = [...new Set([...pointer.best, ...pointer.bestOf(unlabelled, MAX_ROWS)])]
    .map((index) => rowAt(index, pointer)).filter(({ cells }) => cells.length > 0)
    .sort((a, b) => scoreOf(b) - scoreOf(a)).slice(0, MAX_ROWS);

  for (const [i, row] of rows.entries()) {
    yield* withinRow(row, scoreOf(row));
    for (const other of rows.slice(0, i)) {
      if (lines[other.index]?.output !== lines[row.index]?.output) continue;
      const [upper, lower] = other.index < row.index ? [other, row] : [row, other];
      const score = pointer.scoreOfAll([upper.index, lower.index]) * Math.min(row.focus, other.focus);
      // A second row that brings none of the claim's words is a guess.
      const isNamed = pointer.stemsOn(row.index).some((stem) => !pointer.stemsOn(other.index).includes(stem));
      yield* acrossRows(upper, lower, isNamed ? score : Math.min(score, (scoreOf(row) + scoreOf(other)) / 2));
    }
  }
  for (const indexes of tables) yield* columns(indexes, pointer);
}

function together(cells: Cell[], score: number): Operands {
  return { operands: cells, score: score * Math.min(...cells.map(({ weight }) => weight)) };
}

function* withinRow({ cells }: Row, score: number): Generator<Operands> {
  for (const [i, cell] of cells.entries()) {
    for (const other of cells.slice(i + 1)) yield together([cell, other], score);
    for (let end = i + 3; end <= cells.length; end++) yield together(cells.slice(i, end), score);
  }
}

function* acrossRows({ cells: upper }: Row, { cells: lower }: Row, score: number): Generator<Operands> {
  for (const [i, a] of upper.entries()) {
    for (const [j, b] of lower.entries()) {
      const isColumn = i === j || upper.length - i === lower.length - j;
      yield together([a, b], isColumn ? score : score * ACROSS_COLUMNS);
    }
  }
}

/** The runs of rows that follow one another and have as many numbers each. */
function blocksOf<T extends { index: number; cells: Operand[] }>(rows: T[]): T[][] {
  return [...Map.groupBy(rows, ({ index, cells }, i) => `${index - i} ${cells.length}`).values()];
}

/** Each column of a table: of all its rows, of all but a total, of those with a word of the claim, of a block. */
function* columns(indexes: number[], pointer: Pointer): Generator<Operands> {
  const rows = indexes
    .map((index) => ({ index, cells: quantitiesOn(index, pointer.corpus), stems: pointer.stemsOn(index) }))
    .filter(({ cells }) => cells.length > 0);
  const named = [...pointer.weights.keys()].map((stem) => rows.filter(({ stems }) => stems.includes(stem)));
  const width = rows[rows.length >> 1]?.cells.length;
  const regular = rows.filter(({ cells }) => cells.length === width);
  const pointedAt = rows.filter(({ stems }) => stems.length > 0);
  const [bestRow] = pointer.bestOf(pointedAt.map(({ index }) => index), 1);
  const groups = [rows, regular, regular.slice(0, -1), pointedAt, ...named, ...blocksOf(rows)];
  for (const group of new Map(groups.map((each) => [each.map(({ index }) => index).join(), each])).values()) {
    const last = group.at(-1);
    if (!last || group.length < 2) continue;
    const score = pointer.scoreOfAll(group.map(({ index }) => index));
    const { cells, focus } = rowAt(last.index, pointer);
    // Counted from the right, since the labels on the left may have numbers of their own.
    for (let column = -1;; column--) {
      const operands = group.flatMap((row) => row.cells.at(column) ?? []);
      if (operands.length < group.length) break;
      const isWhole = group.length === regular.length && group.every((row, i) => row === regular[i]);
      const { weight = 1, named = 0 } = cells.at(column) ?? {};
      if (weight === 0) continue;
      yield { operands, score: Math.max(score * focus * weight, isWhole ? named : 0), isWhole };
      const part = operands.find(({ line }) => line === pointer.corpus.lines[bestRow ?? -1]);
      if (!isWhole || !part) continue;
      const others = operands.filter((operand) => operand !== part);
      yield { operands: [part, ...others], score: score * focus * weight, isPartFirst: true };
    }
  }
}
