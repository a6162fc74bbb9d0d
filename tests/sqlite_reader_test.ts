// The reader of other programs' databases, against SQLite itself.
import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { Failed } from "../src/base/errors.ts";
import { readDatabase } from "../src/importers/sqlite-reader.ts";
import { tempProject } from "./support/project.ts";

const OWNERS = ["a", "b", "c".repeat(300), "d"];

function create(path: string, pageSize: number) {
  const database = new DatabaseSync(path);
  database.exec(`PRAGMA page_size = ${pageSize}; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE note (id text PRIMARY KEY, \`owner\` text NOT NULL, n integer, body text, UNIQUE (id, n));
    CREATE INDEX note_owner ON note (owner, n)`);
  return database;
}

const put = (database, id, owner, n, length) =>
  database.prepare("INSERT OR REPLACE INTO note VALUES (?, ?, ?, ?)").run(
    `k${id}`,
    owner,
    n,
    `é${id}`.repeat(length),
  );
const sorted = (rows) => rows.map((row) => ({ ...row })).sort((a, b) => a.id < b.id ? -1 : 1);

Deno.test("it reads what SQLite has committed, from the file and from the log, while that is open", async () => {
  await using project = await tempProject();
  const row = fc.tuple(fc.nat(400), fc.constantFrom(...OWNERS), fc.maxSafeNat(), fc.nat(1500));
  const batches = fc.array(fc.tuple(fc.array(row, { maxLength: 120, size: "max" }), fc.boolean()), {
    maxLength: 4,
  });
  let files = 0;
  fc.assert(
    fc.property(fc.constantFrom(512, 4096, 65536), batches, (pageSize, batches) => {
      const path = join(project.root, `${files++}.db`);
      using writer = create(path, pageSize);
      for (const [rows, isCheckpointed] of batches) {
        for (const each of rows) put(writer, ...each);
        if (isCheckpointed) writer.exec("PRAGMA wal_checkpoint(RESTART)");
      }
      const all = sorted(writer.prepare("SELECT * FROM note").all());
      // So small a cache spills this into the log, where it must be passed over.
      writer.exec("PRAGMA cache_size = 1; BEGIN");
      for (let id = 0; id < 20; id++) put(writer, id, "a", 0, 3000);

      readDatabase(path, (database) => {
        assert.deepEqual(sorted(database.rows("note")), all);
        const wanted = [...OWNERS.map((owner) => ["owner", owner]), ["id", all[0]?.id ?? ""], ["body", ""]];
        for (const [column, text] of wanted) {
          assert.deepEqual(
            sorted(database.rows("note", [column, text])),
            all.filter((row) => row[column] === text),
          );
        }
      });
    }),
    { seed: 14, numRuns: 25 },
  );
});

Deno.test("a checkpoint in mid-read makes it read again", async () => {
  await using project = await tempProject();
  const path = join(project.root, "a.db");
  using writer = create(path, 512);
  put(writer, 1, "a", 1, 500);
  const rows = readDatabase(path, (database) => {
    if (writer.prepare("DELETE FROM note WHERE id = 'k1'").run().changes) {
      writer.exec("PRAGMA wal_checkpoint(RESTART)");
      put(writer, 2, "a", 1, 500);
    }
    return database.rows("note");
  });
  assert.deepEqual(rows.map(({ id }) => id), ["k2"]);
});

Deno.test("a damaged file is read or refused, and nothing else", async () => {
  await using project = await tempProject();
  const path = join(project.root, "a.db");
  {
    using writer = create(path, 512);
    for (let id = 0; id < 60; id++) put(writer, id, OWNERS[id % 4], id, id * 3);
  }
  const whole = Deno.readFileSync(path);
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 30, maxLength: 60 }),
      (changes) => {
        const bytes = whole.slice();
        for (const [at, byte] of changes) bytes[at] = byte;
        Deno.writeFileSync(path, bytes);
        try {
          readDatabase(path, (database) => [database.rows("note"), database.rows("note", ["owner", "a"])]);
        } catch (error) {
          assert.ok(error instanceof Failed, error);
        }
      },
    ),
    { seed: 14, numRuns: 200 },
  );
});
