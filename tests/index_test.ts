// The workspace index, through the search tool.
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { yieldPeriodically } from "../src/base/time.ts";
import { searchFiles } from "../src/workspace/index/files.ts";
import { parseQuery } from "../src/workspace/index/words.ts";
import { expectCalls, numbered, type Project, type Row, savedEveryWay } from "./support/calls.ts";
import { tempProject } from "./support/project.ts";

const NOTHING = "[No passage has these words. Try others, or grep.]";
const search = (query: string, told: string | RegExp): Row => ["search", { query }, told];
const indexOf = (project: Project) => `${project.root}/.ivralo/index.db`;

/** Files that say they were last written long ago. */
async function oldProject(count: number) {
  const names = Array.from({ length: count }, (_, i) => `f${i}.txt`);
  const project = await tempProject(Object.fromEntries(names.map((name, i) => [name, `filler word${i}x\n`])));
  for (const name of names) await Deno.utime(`${project.root}/${name}`, 1e9, 1e9);
  return project;
}

/** The files that match, with `onStep` called at each pause in the work. */
async function filesWith({ root }: Project, words: string, onStep = (_doing: string): unknown => {}) {
  const yieldTurn = async (doing: string) => void await onStep(doing);
  const passages = await searchFiles(
    { root, start: root, mayRead: () => true, yieldTurn },
    parseQuery(words),
    8,
  );
  return passages.map(({ file }) => file);
}

Deno.test("search finds passages by word, part of a name and stem, the best first", async () => {
  await using project = await tempProject({
    "src/http.ts": `${numbered(30, (n) => `const filler${n} = 0;`)}\nfunction parseRetryAfter(header) {}\n`,
    "notes.md": "We retry.\n",
    "tr.md": "İstanbul IŞIK café\n",
    "zh.md": "这是数据库连接\n",
  });
  await expectCalls(project, [
    search(
      "how is the retry header parsed?",
      /\nsrc\/http\.ts:32:function parseRetryAfter.*\n\nnotes\.md:1:We retry\.$/,
    ),
    ...["istanbul", "ISTANBUL", "ışık", "isik", "cafe"].map((word) =>
      search(word, "tr.md:1:İstanbul IŞIK café")
    ),
    search("数据库", /^zh\.md:1:/),
    search('NEAR("istanbul" * -x) AND name:', /^tr\.md:1:/),
    search("zebra", NOTHING),
  ]);
});

Deno.test("a file is found however it was saved, unless it is ignored, secret, binary or huge", async () => {
  const files = savedEveryWay("first\nthe café\n");
  await using project = await tempProject({
    ...files,
    ".gitignore": "out/\n",
    "out/a.txt": "café",
    ".env": "A=café",
    "a.bin": "café\0",
    "huge.txt": "café\n".repeat(300_000),
  });
  const [found] = await expectCalls(project, [search("café", /:2:the café$/)]);
  const wanted = Object.keys(files).map((name) => `${name}:1:first\n${name}:2:the café`);
  assert.deepEqual(found.split("\n\n").sort(), wanted.sort());
});

Deno.test("the index follows every change to the workspace", async () => {
  await using project = await oldProject(2);
  const at = (name: string) => `${project.root}/${name}`;
  await expectCalls(project, [
    search("word1x", "f1.txt:1:filler word1x"),
    // The same size and the same modification time, as `cp -p` may leave them.
    () => project.write("f1.txt", "filler quince\n").then(() => Deno.utime(at("f1.txt"), 1e9, 1e9)),
    search("quince", "f1.txt:1:filler quince"),
    search("word1x", NOTHING),
    () => Deno.rename(at("f1.txt"), at("moved.txt")),
    search("quince", "moved.txt:1:filler quince"),
    ["write_file", { path: ".gitignore", content: "moved.txt\n" }, /^Created/],
    search("quince", NOTHING),
    () => Deno.remove(at("f0.txt")),
    search("filler", NOTHING),
  ]);
});

Deno.test("only what has changed is indexed again, and the work is reported", async () => {
  await using project = await oldProject(20);
  // Until a file has been left alone for a while, the index does not go by its times.
  const { now } = Date;
  Date.now = () => now() + 60_000;
  using _ = { [Symbol.dispose]: () => Date.now = now };
  async function indexed() {
    const steps: string[] = [];
    await filesWith(project, "filler", (doing) => steps.push(doing));
    return steps.findLast((doing) => doing.startsWith("indexing"));
  }
  assert.equal(await indexed(), "indexing the workspace: 20 of 20 files");
  assert.equal(await indexed(), undefined);
  await project.write("f3.txt", "new");
  assert.equal(await indexed(), "indexing the workspace: 1 of 1 files");
});

Deno.test("progress is shown for long work only, and long work can be cancelled", async () => {
  const [cancel, shown] = [new AbortController(), [] as string[]];
  let now = 0;
  performance.now = () => now;
  using _ = { [Symbol.dispose]: () => Reflect.deleteProperty(performance, "now") };
  const yieldTurn = yieldPeriodically({ signal: cancel.signal, progress: (text) => shown.push(text) });
  for (; now <= 5000; now += 500) await yieldTurn(`at ${now}`);
  assert.deepEqual(shown, ["at 2000", "at 4000"]);
  cancel.abort();
  await assert.rejects(yieldTurn("on"), { name: "AbortError" });
});

Deno.test("an index that is gone, damaged or something else is made again", async () => {
  await using project = await oldProject(3);
  await project.write("../home/precious", "keep");
  const index = indexOf(project);
  const mishaps = [
    () => Deno.remove(index),
    () => Deno.writeTextFile(index, "not a database ".repeat(100)),
    () => Deno.truncate(index, 5000),
    () => Deno.remove(index).then(() => Deno.mkdir(index)),
    () => Deno.remove(index).then(() => Deno.symlink(`${project.home}/precious`, index)),
    ...["pragma user_version = 99", "drop table passages", "update files set id = id + (1 << 60)"].map(
      (sql) => () => {
        using db = new DatabaseSync(index);
        db.exec(sql);
      },
    ),
  ];
  const works = (i: number) => search(`word2x try${i}`, "f2.txt:1:filler word2x");
  await expectCalls(project, [works(-1), ...mishaps.flatMap((mishap, i) => [mishap, works(i)])]);
  assert.equal(await project.read("../home/precious"), "keep");
});

Deno.test("a page of the index may be overwritten with anything", async () => {
  await using project = await oldProject(40);
  await filesWith(project, "filler");
  const sound = await Deno.readFile(indexOf(project));
  const pages = fc.nat(sound.length / 4096 - 1);
  await fc.assert(
    fc.asyncProperty(pages, fc.uint8Array({ minLength: 4096, maxLength: 4096 }), async (page, noise) => {
      const damaged = sound.slice();
      damaged.set(noise, page * 4096);
      await Deno.writeFile(indexOf(project), damaged);
      assert.deepEqual(await filesWith(project, "word7x"), ["f7.txt"]);
    }),
    { seed: 2, numRuns: 30, endOnFailure: true },
  );
});

Deno.test("the index may be deleted, or its search cancelled, at any moment", async () => {
  await using project = await oldProject(4);
  const removeAll = () => Deno.remove(`${project.root}/.ivralo`, { recursive: true }).catch(() => {});
  let steps = 0;
  await filesWith(project, "filler", () => steps++);
  for (let moment = 0; moment < steps; moment++) {
    const at = (act: () => unknown, step = 0) => () => step++ === moment && act();
    await removeAll();
    assert.deepEqual(await filesWith(project, "word3x", at(removeAll)), ["f3.txt"]);
    await removeAll();
    await assert.rejects(filesWith(project, "word3x", at(() => Promise.reject(new Error("cancelled")))));
    assert.deepEqual(await filesWith(project, "word3x"), ["f3.txt"]);
  }
});

Deno.test("many runs may search a new workspace at once", async () => {
  await using project = await oldProject(500);
  await Promise.all(
    [0, 1, 2, 3].map((i) => expectCalls(project, [search(`word${i}x`, `f${i}.txt:1:filler word${i}x`)])),
  );
});

Deno.test("a search waits for the one that is building the index", async () => {
  await using project = await oldProject(5);
  const isWaiting = Promise.withResolvers<void>();
  let second: Promise<string[]> | undefined;
  const first = await filesWith(project, "word1x", (doing) => {
    if (!doing.startsWith("indexing")) return;
    second ??= filesWith(project, "word2x", (doing) => doing.startsWith("waiting") && isWaiting.resolve());
    return isWaiting.promise;
  });
  assert.deepEqual([first, await second], [["f1.txt"], ["f2.txt"]]);
});
