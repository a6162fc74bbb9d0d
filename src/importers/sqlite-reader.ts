// Reads the rows of another program's SQLite database, as sqlite.org/fileformat.html describes it. SQLite itself
// cannot be used: in WAL mode even a read-only connection takes locks, and makes and writes files beside the
// database. Its `immutable` option would miss what is in the log, and Deno does not pass it on.
import { joinBytes } from "../base/bytes.ts";
import { attempt, Failed } from "../base/errors.ts";
import type { Fields } from "./values.ts";

const MAX_ATTEMPTS = 5;
const MAX_DEPTH = 32;
const FILE_HEADER_BYTES = 100;
const WAL_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
/** The bits of a page's type. */
const TABLE = 1;
const LEAF = 8;
const INTEGER_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];
const COLUMN = /[(,]\s*(?!CONSTRAINT|PRIMARY|FOREIGN|UNIQUE|CHECK)[`"]?(\w+)[`"]?\s+\w[^,]*/gi;

const decoder = new TextDecoder();
const damaged = (): Failed => new Failed("PARSE_ERROR", "the database is damaged.");

/** With no lock, a checkpoint may move pages in mid-read. `read` is then called again. */
export function readDatabase<T>(path: string, read: (database: Database) => T): T {
  for (let tries = 1;; tries++) {
    using file = Deno.openSync(path);
    using wal = attempt(() => Deno.openSync(`${path}-wal`));
    const stamp = (): string =>
      `${file.statSync().mtime?.getTime()} ${wal && bytesAt(wal, 0, WAL_HEADER_BYTES)}`;
    const before = stamp();
    try {
      const result = read(new Database(file, wal));
      if (stamp() === before || tries === MAX_ATTEMPTS) return result;
    } catch (error) {
      if (stamp() === before || tries === MAX_ATTEMPTS) throw error;
    }
  }
}

interface Cell {
  /** The page of the keys up to this one. */
  child?: number;
  rowid?: number;
  values(): unknown[];
}

export class Database {
  readonly #pageSize: number;
  readonly #usable: number;
  readonly #size: number;
  /** Where the write-ahead log has the latest committed form of a page. */
  readonly #frames = new Map<number, number>();
  readonly #schema: unknown[][];

  constructor(private file: Deno.FsFile, private wal: Deno.FsFile | undefined) {
    const header = bytesAt(file, 0, FILE_HEADER_BYTES);
    const pageSize = unsigned(header, 16, 2);
    this.#pageSize = pageSize === 1 ? 65536 : pageSize;
    this.#usable = this.#pageSize - header[20]!;
    this.#size = file.statSync().size + (wal?.statSync().size ?? 0);
    if (this.#usable < 480) throw damaged();
    if (wal) this.#readFrames(wal);
    this.#schema = this.#cells(1).map((cell) => cell.values()).toArray();
  }

  /** All of a table's rows, or those with a text in a column. Only texts and whole numbers are read. */
  rows(table: string, where?: [column: string, text: string]): Fields[] {
    const own = this.#schema.filter((entry) => entry[2] === table);
    const [, , , root, sql] = own.find(([type]) => type === "table") ?? [];
    if (typeof root !== "number") throw new Failed("NOT_FOUND", `the database has no table "${table}".`);
    const columns = [...String(sql).matchAll(COLUMN)];
    const rowOf = (cell: Cell): Fields =>
      Object.fromEntries(cell.values().map((value, i) => [columns[i]?.[1], value]));
    if (!where) return this.#cells(root).map(rowOf).toArray();

    const [column, text] = where;
    const key = columns.find(([definition]) => /PRIMARY KEY/i.test(definition))?.[1];
    const index = own.find(([type, name, , , sql]) =>
      type === "index" &&
      column === (sql ? /\(\W*(\w+)/.exec(String(sql))?.[1] : String(name).endsWith("_1") && key)
    );
    if (!index) return this.#cells(root).map(rowOf).filter((row) => row[column] === text).toArray();
    return this.#cells(Number(index[3]), text)
      .flatMap((entry) => this.#cells(root, Number(entry.values().at(-1)))).map(rowOf).toArray();
  }

  /** Frames with another salt are left over from before the log began again. */
  #readFrames(wal: Deno.FsFile): void {
    const salt = String(bytesAt(wal, 16, 8));
    const [length, end] = [FRAME_HEADER_BYTES + this.#pageSize, wal.statSync().size];
    const uncommitted: [number, number][] = [];
    for (let at = WAL_HEADER_BYTES; at + length <= end; at += length) {
      const header = bytesAt(wal, at, FRAME_HEADER_BYTES);
      if (String(header.subarray(8, 16)) !== salt) return;
      uncommitted.push([unsigned(header, 0, 4), at + FRAME_HEADER_BYTES]);
      if (unsigned(header, 4, 4) === 0) continue;
      for (const [page, offset] of uncommitted.splice(0)) this.#frames.set(page, offset);
    }
  }

  #page(number: number): Uint8Array {
    const frame = this.#frames.get(number);
    if (frame) return bytesAt(this.wal!, frame, this.#pageSize);
    if (!(number >= 1 && number * this.#pageSize <= this.#size)) throw damaged();
    return bytesAt(this.file, (number - 1) * this.#pageSize, this.#pageSize);
  }

  /** A tree's records in order: all, or those with a rowid or, in an index, with a first value. */
  *#cells(number: number, wanted?: string | number, depth = 0): Generator<Cell, undefined> {
    const page = this.#page(number);
    const start = number === 1 ? FILE_HEADER_BYTES : 0;
    const type = page[start]!;
    if (depth > MAX_DEPTH || ![2, 5, 10, 13].includes(type)) throw damaged();
    const pointers = start + (type & LEAF ? 8 : 12);
    for (let i = 0; i < unsigned(page, start + 3, 2); i++) {
      const cell = this.#cell(page, unsigned(page, pointers + 2 * i, 2), type);
      const key = wanted === undefined ? undefined : cell.rowid ?? String(cell.values()[0] ?? "");
      if (key !== undefined && key < wanted!) continue;
      if (cell.child !== undefined) yield* this.#cells(cell.child, wanted, depth + 1);
      if (key !== wanted) return;
      if (type & LEAF || !(type & TABLE)) yield cell;
    }
    if (!(type & LEAF)) yield* this.#cells(unsigned(page, start + 8, 4), wanted, depth + 1);
  }

  #cell(page: Uint8Array, offset: number, type: number): Cell {
    const cursor = new Cursor(page, offset);
    const child = type & LEAF ? undefined : unsigned(cursor.take(4), 0, 4);
    const length = type === 5 ? 0 : cursor.varint();
    const rowid = type & TABLE ? cursor.varint() : undefined;
    return { child, rowid, values: () => valuesOf(this.#payload(new Cursor(page, cursor.at), length, type)) };
  }

  /** What does not fit its page goes on in a chain of others. */
  #payload(cursor: Cursor, length: number, type: number): Uint8Array {
    const usable = this.#usable;
    const share = (part: number): number => Math.floor((usable - 12) * part / 255) - 23;
    const most = type & TABLE ? usable - 35 : share(64);
    if (length <= most) return cursor.take(length);
    if (length > this.#size) throw damaged();
    const fitting = share(32) + (length - share(32)) % (usable - 4);
    const parts = [cursor.take(fitting <= most ? fitting : share(32))];
    let next = unsigned(cursor.take(4), 0, 4);
    for (let left = length - parts[0]!.length; left > 0; left -= usable - 4) {
      const page = this.#page(next);
      parts.push(page.subarray(4, 4 + Math.min(left, usable - 4)));
      next = unsigned(page, 0, 4);
    }
    return joinBytes(parts);
  }
}

class Cursor {
  constructor(private bytes: Uint8Array, public at: number) {}

  take(length: number): Uint8Array {
    if (this.at + length > this.bytes.length) throw damaged();
    return this.bytes.subarray(this.at, this.at += length);
  }

  varint(): number {
    for (let value = 0;;) {
      const byte = this.bytes[this.at++];
      if (byte === undefined) throw damaged();
      value = value * 128 + (byte & 127);
      if (byte < 128) return value;
    }
  }
}

function valuesOf(record: Uint8Array): unknown[] {
  const types = new Cursor(record, 0);
  const end = types.varint();
  const body = new Cursor(record, end);
  const values: unknown[] = [];
  while (types.at < end) {
    const type = types.varint();
    const bytes = body.take(INTEGER_BYTES[type] ?? Math.max(0, Math.floor((type - 12) / 2)));
    if (type >= 13 && type % 2 === 1) values.push(decoder.decode(bytes));
    else if (type >= 1 && type <= 6) values.push(unsigned(bytes, 0, bytes.length));
    else values.push(type === 8 || type === 9 ? type - 8 : null);
  }
  return values;
}

function unsigned(bytes: Uint8Array, at: number, length: number): number {
  let value = 0;
  for (let i = at; i < at + length; i++) value = value * 256 + (bytes[i] ?? 0);
  return value;
}

/** Zeros past the end. */
function bytesAt(file: Deno.FsFile, offset: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  file.seekSync(offset, Deno.SeekMode.Start);
  file.readSync(bytes);
  return bytes;
}
