import assert from "node:assert/strict";
import { join } from "node:path";
import { assertOpensWhole, fixture, goOn, killMigrations, tracesOf } from "./support/format-1.ts";
import { tempProject } from "./support/project.ts";

const TRACES = tracesOf("sqlite");
const read = (name) => Deno.readFileSync(fixture(name));
const withOldHistory = () =>
  tempProject({ ".ivralo/history.db": read("history.db"), ".ivralo/history.db-wal": read("history.db-wal") });
const formatOf = async (project) =>
  (await project.json(["doctor"])).checks.find(({ section }) => section === "history").detail.match(
    /format (\d+): intact/,
  )[1];

Deno.test("a history of format 1 opens whole, before and after the run that goes on from it", async () => {
  await using project = await withOldHistory();
  assert.deepEqual(TRACES.map(({ status }) => status), ["ok", "failed", "ok", "interrupted"]);
  await Promise.all(TRACES.map((trace) => assertOpensWhole(project, trace.id, trace)));
  assert.equal(await formatOf(project), "1");

  const { messages } = await goOn(project);
  assert.deepEqual(messages.slice(1), JSON.parse(new TextDecoder().decode(read("continued.json"))));
  assert.equal(await formatOf(project), "2");
  for (const trace of TRACES) assert.deepEqual(await project.json(["trace", trace.id]), trace);
});

Deno.test("a kill at any statement of the migration loses nothing", async () => {
  await using project = await withOldHistory();
  const engine = `new SqliteEngine(${JSON.stringify(join(project.root, ".ivralo"))})`;
  const kills = await killMigrations(engine, async () => {
    assert.equal(await formatOf(project), "1");
    for (const trace of TRACES) assert.deepEqual(await project.json(["trace", trace.id]), trace);
  });
  assert.ok(kills >= 3, `${kills} kills`);
  assert.equal(await formatOf(project), "2");
});

Deno.test("an export of format 1 opens whole, and so does the export of format 2 that is made of it", async () => {
  await using project = await tempProject();
  const file = JSON.parse(new TextDecoder().decode(read("export.json")));
  await Promise.all(TRACES.map(async (trace) => {
    const [old, made] = [`old-${trace.id}.json`, `new-${trace.id}.json`];
    await project.write(old, JSON.stringify({ ...file, run: trace.id }));
    await assertOpensWhole(project, old, trace);
    await project.ivralo(["export", old, "--out", made]);
    assert.equal(JSON.parse(await project.read(made)).version, 2);
    assert.deepEqual(await project.json(["trace", made]), trace);
  }));
});

Deno.test("a run of format 1 is replayed, and its claims are traced to their files", async () => {
  await using project = await withOldHistory();
  const { id } = TRACES[0];
  const { claims } = await project.json(["why", "--run", id]);
  assert.deepEqual(
    claims.map(({ text, verdict, sources }) => [text, verdict, sources[0]?.file, sources[0]?.line]),
    [
      ["41,200", "found", "sales.csv", 2],
      ["977", "unsupported", undefined, undefined],
    ],
  );
  assert.equal((await project.json(["replay", id, "--offline"])).diverged, false);
});
