import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { fillHistory } from "../scripts/bench/fill-history.ts";
import { sampleRun, writeRun } from "../scripts/bench/sample-run.ts";
import { Failed } from "../src/base/errors.ts";
import { checkHealth } from "../src/store/health.ts";
import { History } from "../src/store/history.ts";
import { prune } from "../src/store/prune.ts";
import { SqliteEngine } from "../src/store/sqlite.ts";
import type { Project } from "./support/crashes.ts";
import { calls, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const FILE = ".ivralo/history.db";
const PAGE = 4096;
const isPosix = Deno.build.os !== "windows";

const bytesOf = (project: Project) => Deno.readFile(join(project.root, FILE));
const filesOf = (project: Project) =>
  [...Deno.readDirSync(join(project.root, ".ivralo"))].map(({ name }) => name).sort();

function change(project: Project, statement: string) {
  using database = new DatabaseSync(join(project.root, FILE));
  database.exec(statement);
}

Deno.test("a file that cannot be used is left as it is, and no model is asked", async (t) => {
  const damaged = /history\.db is damaged: .*Nothing was deleted.*move history\.db\* elsewhere/;
  const cases: [string, RegExp, (project: Project) => unknown][] = [
    [
      "a newer format",
      /has format 3.*upgrade ivralo/,
      (p) => change(p, "update ivralo_format set version = 3"),
    ],
    ["not a database", damaged, (p) => p.write(FILE, "Some notes.\n".repeat(500))],
    ["cut short", damaged, async (p) => p.write(FILE, (await bytesOf(p)).slice(0, 5 * PAGE))],
    ["its tables overwritten", damaged, async (p) => p.write(FILE, (await bytesOf(p)).fill(7, 3 * PAGE))],
    [
      "a trigger that drops steps",
      damaged,
      (p) => change(p, "create trigger t before insert on ivralo_steps begin select raise(ignore); end"),
    ],
  ];
  for (const [name, message, spoil] of cases) {
    await t.step(name, async () => {
      await using project = await tempProject();
      await fillHistory(project.root, 2);
      await spoil(project);
      const before = await bytesOf(project);
      for (
        const result of [await project.run([]), await project.ivralo(["prune", "--older-than", "0d", "-y"])]
      ) {
        assert.match(result.stderr, message);
        assert.equal(result.code, 1);
      }
      assert.deepEqual(await bytesOf(project), before);
      assert.deepEqual(filesOf(project), [".gitignore", "history.db"]);
    });
  }
});

Deno.test("whichever page is overwritten, nothing is misread, made worse or pruned", async () => {
  await using project = await tempProject();
  await fillHistory(project.root, 12);
  const sound = await bytesOf(project);
  async function attempt<T>(work: (history: History) => Promise<T>, open = History.open) {
    try {
      await using history = await open(new SqliteEngine(join(project.root, ".ivralo")));
      return await work(history);
    } catch (error) {
      assert.ok(error instanceof Failed && /is damaged/.test(error.message), error as Error);
    }
  }
  const runs = (await attempt((history) => history.runsAfter(0, 20)))!.map(({ run }) => run);
  const readEach = () =>
    Array.fromAsync(runs, ({ id }) => attempt((history) => history.run(id), History.read));

  for (let start = 0; start < sound.length; start += PAGE) {
    const spoilt = sound.slice().fill(0x55, start, start + PAGE);
    await project.write(FILE, spoilt);
    const readable = await readEach();
    readable.forEach((run, i) => run && assert.deepEqual(run, runs[i]));
    assert.equal(await attempt((history) => checkHealth(history, 60_000), History.read), undefined);
    assert.equal(await attempt((history) => prune(history, { session: "topic-0" })), undefined, `${start}`);
    assert.deepEqual(await bytesOf(project), spoilt);
    await attempt(async (history) => writeRun(history.writer(), await sampleRun()));
    assert.deepEqual(await readEach(), readable);
  }
});

Deno.test(".ivralo is for its owner alone and ignores itself, even where it was found otherwise", async () => {
  for (const files of [{}, { ".ivralo/.gitignore": "" }]) {
    await using project = await tempProject(files);
    await project.run([says("ok")]);
    if (isPosix) assert.equal(Deno.statSync(join(project.root, ".ivralo")).mode! & 0o777, 0o700);
    assert.equal(await project.read(".ivralo/.gitignore"), "*\n");
  }
});

Deno.test("neither .ivralo nor a file of history may be a link", async () => {
  for (const [link, target] of [[".ivralo", ""], [FILE, "planted"], [`${FILE}-wal`, "planted"]]) {
    await using project = await tempProject(target ? { ".ivralo/.gitignore": "*\n" } : {});
    await Deno.symlink(join(project.home, target), join(project.root, link), {
      type: target ? "file" : "dir",
    });
    const { code, stderr } = await project.run([]);
    assert.match(stderr, /is a link or a \w+, not a \w+ of its own\. Remove it\./);
    assert.equal(code, 1);
    assert.deepEqual([...Deno.readDirSync(project.home)], []);
  }
});

Deno.test("reading changes nothing", async () => {
  await using project = await tempProject();
  await fillHistory(project.root, 2);
  const before = await bytesOf(project);
  for (const args of [["runs"], ["sessions"], ["trace"], ["prune", "-s", "default"]]) {
    assert.equal((await project.ivralo(args)).code, 0);
  }
  assert.deepEqual(await bytesOf(project), before);
  assert.deepEqual(filesOf(project), [".gitignore", "history.db"]);
});

Deno.test("history grows with what is new in a run, and not with what its requests repeat", async () => {
  const files = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [
    `${i}.txt`,
    crypto.getRandomValues(new Uint8Array(3000)).toBase64().replace(/.{80}/g, "$&\n"),
  ]));
  await using project = await tempProject(files);
  await project.run([says("ok")]);
  const before = (await bytesOf(project)).length;
  const { code } = await project.run([
    ...Object.keys(files).map((path) => calls("read_file", { path })),
    says("ok"),
  ]);
  await project.run([says("ok")], ["-c"]);
  assert.equal(code, 0);
  assert.ok((await bytesOf(project)).length - before < 1.25 * Object.values(files).join("").length);
});

Deno.test("arguments that are nested without end do not stop history", async () => {
  await using project = await tempProject();
  const nested = `{"path":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
  const { code, stderr } = await project.run([calls("read_file", nested), says("ok")]);
  assert.equal(code, 0, stderr);
  assert.equal((await project.json(["trace"])).status, "ok");
});
