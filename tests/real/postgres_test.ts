import assert from "node:assert/strict";
import pg from "pg";
import { sampleRun, writeRun } from "../../scripts/bench/sample-run.ts";
import { startPostgres } from "../../scripts/real/postgres.ts";
import { randomHex } from "../../src/base/bytes.ts";
import { History } from "../../src/store/history.ts";
import { PostgresEngine } from "../../src/store/postgres.ts";
import { RUN, startTogether } from "../support/crashes.ts";
import { assertOpensWhole, fixture, goOn, killMigrations, tracesOf } from "../support/format-1.ts";
import { calls, deadAddress, says, scriptedModel } from "../support/model.ts";
import { finished, tempProject, until } from "../support/project.ts";
import { testKeeping } from "../support/store/keeping.ts";
import { testListing } from "../support/store/listing.ts";
import { testPruning } from "../support/store/pruning.ts";
import { noise, storeTest } from "../support/store/suite.ts";

const SERVER = Deno.env.get("POSTGRES_URL")!;
const { password, host } = new URL(SERVER);

async function execute(url: string, statement: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

/** In Danish, "aa" sorts after "z", which must not upset the search for an id. */
async function newDatabase() {
  const name = `test_${randomHex(8)}`;
  await execute(SERVER, `create database ${name} template template0 locale_provider icu icu_locale 'da'`);
  return SERVER.replace(/postgres$/, name);
}

const as = (USER: string, url: string, more = {}) => ({ env: { USER, IVRALO_DATABASE_URL: url, ...more } });

const test = storeTest("PostgreSQL", async () => {
  const url = await newDatabase();
  return () => new PostgresEngine(url, "project", "one");
});
testKeeping(test);
testListing(test);
testPruning(test);

Deno.test("a history of format 1 opens whole, outlives kills in its migration, and goes on", async () => {
  await using project = await tempProject();
  const url = await newDatabase();
  await execute(url, Deno.readTextFileSync(fixture("postgres.sql")));
  await execute(url, "update ivralo_heartbeats set at = now() - interval '1 hour'");
  const one = as("one", url, { IVRALO_PROJECT: "shop" });
  const traces = tracesOf("postgres");
  const format = async () => (await execute(url, "select version from ivralo_format"))[0].version;
  const kills = await killMigrations(
    `new PostgresEngine(${JSON.stringify(url)}, "shop", "one")`,
    async () => {
      assert.equal(await format(), 1);
      for (const trace of traces) assert.deepEqual(await project.json(["trace", trace.id], one), trace);
    },
  );
  assert.deepEqual([kills >= 3, await format()], [true, 2]);
  const { messages } = await goOn(project, one.env);
  assert.match(messages.at(-2).content, /^INTERRUPTED/);
  await Promise.all(traces.map((trace) => assertOpensWhole(project, trace.id, trace, one)));
});

Deno.test("32 first runs that start together in a new database are all stored", async () => {
  await startTogether(32, as("one", await newDatabase()).env);
});

Deno.test("last, default and prune reach only one's own runs, and an id opens any", async () => {
  const output = noise(300);
  await using project = await tempProject({ "shared.txt": output });
  const url = await newDatabase();
  const [one, two, elsewhere] = [as("one", url), as("two", url), as("one", url, { IVRALO_PROJECT: "other" })];
  assert.deepEqual(await project.json(["runs"], one), []);
  assert.deepEqual(await execute(url, "select 1 from pg_class where relname like 'ivralo%'"), []);

  for (const [i, who] of [one, two, elsewhere].entries()) {
    const script = [calls("read_file", { path: "shared.txt" }), says(`answer ${i}`)];
    const { requests } = await project.run(script, ["-s", "default"], who);
    assert.equal(requests[0].body.messages.length, 2);
  }
  assert.equal((await project.json(["trace", "last"], one)).answer, "answer 0");
  const theirs = await project.json(["trace", "last"], two);
  assert.equal(theirs.answer, "answer 1");

  assert.equal((await project.json(["prune", "--older-than", "0d", "--yes"], one)).runs.length, 1);
  assert.deepEqual(await project.json(["sessions"], one), []);
  assert.deepEqual(await project.json(["trace", theirs.id.slice(0, 8)], one), theirs);
  assert.equal((await project.json(["sessions"], elsewhere))[0].runs, 1);
  assert.equal(await project.exists(".ivralo/history.db"), false);
});

Deno.test("a role with the grants of the manual has sessions of its own", async () => {
  await using project = await tempProject();
  const url = await newDatabase();
  await project.run([says("admin's")], [], as("one", url));
  const manual = await Deno.readTextFile(new URL("../../docs/history.md", import.meta.url));
  await execute(url, `create role teammate login password '${password}'; ${/^grant [^`]*/m.exec(manual)}`);
  const teammate = as("one", url.replace("admin", "teammate"));
  assert.equal((await project.run([says("teammate's")], [], teammate)).code, 0);
  assert.equal((await project.json(["prune", "-s", "default", "-y"], teammate)).runs.length, 1);
  assert.equal((await project.json(["trace"], as("one", url))).answer, "admin's");
});

Deno.test("a teammate's export by id has that run, and none of one's own", async () => {
  await using project = await tempProject();
  const url = await newDatabase();
  await project.run([says("mine")], [], as("one", url));
  await project.run([says("theirs")], [], as("two", url));
  const { id } = await project.json(["trace"], as("two", url));
  const { stdout } = await project.ivralo(["export", id, "--format", "json", "--out", "-"], as("one", url));
  assert.deepEqual(JSON.parse(stdout).runs.map(({ answer }) => answer), ["theirs"]);
});

Deno.test("a killed run is running, and safe from prune, until its heartbeat has been silent", async () => {
  await using project = await tempProject();
  const url = await newDatabase();
  const one = as("one", url);
  await using model = scriptedModel([calls("shell", { command: "touch began; sleep 30" })]);
  const child = project.spawn([...RUN, "wait"], { env: { ...model.env, ...one.env } });
  await until(() => project.exists("began"));
  child.kill("SIGKILL");
  await finished(child);

  const pulse = (age: string) => execute(url, `update ivralo_heartbeats set at = now() + interval '${age}'`);
  await pulse("1 hour");
  assert.equal((await project.json(["trace"], one)).status, "running");
  assert.equal((await project.json(["prune", "-s", "default", "-y"], one)).kept.running, 1);
  await pulse("-31 seconds");
  assert.deepEqual((await project.json(["trace"], one)).failures, { INTERRUPTED: 1 });
  assert.match((await project.run([says("ok")], ["-c"], one)).toolResults()[0], /^INTERRUPTED/);
});

Deno.test("a heartbeat goes on while nothing is written, and is removed with the run's end", async () => {
  const url = await newDatabase();
  const patience = { connectMs: 10_000, queryMs: 10_000, silenceMs: 300 };
  await using history = await History.open(new PostgresEngine(url, "project", "one", patience));
  const [run, writer] = [await sampleRun(), history.writer()];
  await writeRun(writer, { ...run, endedAt: null });
  await execute(url, "update ivralo_heartbeats set at = '2000-01-01'");
  await until(async () => (await history.run(run.id))!.status === "running");
  await writer.end(run);
  assert.deepEqual(await execute(url, "select * from ivralo_heartbeats"), []);
});

Deno.test("a connection that the server has closed between two steps is made again", async () => {
  await using project = await tempProject();
  const url = await newDatabase();
  async function closeAll() {
    await execute(
      url,
      "select pg_terminate_backend(pid, 5000) from pg_stat_activity where application_name = 'ivralo'",
    );
    return says("Still here.");
  }
  const { code, stderr } = await project.run([closeAll], [], as("one", url));
  assert.equal(code, 0, stderr);
});

Deno.test("where the server goes away in mid-run, the run stops before its next tool", async () => {
  await using cleanup = new AsyncDisposableStack();
  const { url, stop } = await startPostgres(cleanup);
  await using project = await tempProject();
  const touch = (name: string) => calls("shell", { command: `touch ${name}` });
  const script = [touch("recorded"), () => stop().then(() => touch("unrecorded"))];
  const { code, stderr } = await project.run(script, ["--yes"], as("one", url));
  assert.match(
    stderr,
    /\nivralo: Cannot use the history in postgres:\/\/admin@127.*Check that the server is up.*\n$/,
  );
  assert.deepEqual([code, await project.exists("recorded"), await project.exists("unrecorded")], [
    1,
    true,
    false,
  ]);
});

Deno.test("a server that never answers is given up on", async () => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const url = `postgres://admin@127.0.0.1:${listener.addr.port}/any`;
  const engine = new PostgresEngine(url, "project", "one", { connectMs: 100, queryMs: 100, silenceMs: 100 });
  await assert.rejects(History.open(engine), { code: "UNAVAILABLE", message: /timeout/ });
});

Deno.test("a write that the server holds up for too long fails", async () => {
  const url = await newDatabase();
  await (await History.open(new PostgresEngine(url, "project", "one")))[Symbol.asyncDispose]();
  const patience = { connectMs: 10_000, queryMs: 2000, silenceMs: 10_000 };
  await using history = await History.open(new PostgresEngine(url, "project", "one", patience));
  const blocker = new pg.Client(url);
  await blocker.connect();
  await blocker.query("begin; lock table ivralo_steps");
  const writing = writeRun(history.writer(), await sampleRun()).finally(() => blocker.end());
  await assert.rejects(writing, { code: "UNAVAILABLE", message: /timeout/ });
  assert.equal((await history.runs({}))[0].status, "interrupted");
});

Deno.test("what is wrong with a URL is said in one line, and never its password", async (t) => {
  await using project = await tempProject();
  const url = await newDatabase();
  await execute(url, `create role guest login password '${password}'`);
  const cases: [string, RegExp][] = [
    [url.replace("@", "x@"), /authentication failed.*Check the user and password/],
    [url.replace(`:${password}`, ""), /Check the user and password/],
    [`${url}x`, /database "\w+" does not exist/],
    [url.replace("admin", "guest"), /permission denied.*granted/],
    [url.replace(host, new URL(deadAddress()).host), /Check that the server is up/],
    [url.replace("@", "/x@"), /must look like postgres:/],
    [url.replace("@", "#x@"), /must look like postgres:/],
    [url.replace("postgres:", "mysql:"), /postgres:/],
    [`${url}?sslmode=verify-full`, /certificate/],
    [`${url}?sslrootcert=system`, /self-signed certificate.*sslrootcert=FILE/],
    [`${url}?sslmode=required`, /sslmode .* must be disable/],
    [url.replace("@", "?x@"), /must look like postgres:/],
    [`${url}?sslrootcert=missing.crt`, /certificate files that exist/],
  ];
  for (const [wrong, message] of cases) {
    await t.step(wrong, async () => {
      const { code, stdout, stderr } = await project.run([], [], as("one", wrong));
      assert.match(stderr, message);
      assert.match(stderr, /^ivralo: .*\n$/);
      assert.ok(code !== 0 && !(stdout + stderr).includes(password));
    });
  }
});

Deno.test("the password reaches no command, request, trace or doctor row", async () => {
  await using project = await tempProject();
  const one = as("one", await newDatabase());
  await project.write("copy.txt", one.env.IVRALO_DATABASE_URL);
  const script = [calls("shell", { command: "env; cat copy.txt" }), says("ok")];
  const { stderr, toolResults } = await project.run(script, ["--yes"], one);
  assert.match(toolResults()[0], /postgres:\/\/admin/);
  const printed = [await project.ivralo(["trace", "--full"], one), await project.ivralo(["doctor"], one)];
  assert.doesNotMatch(JSON.stringify([stderr, toolResults(), printed]), new RegExp(password));
});

Deno.test("sslmode means what it does to libpq", async () => {
  await using project = await tempProject();
  const url = await newDatabase();
  const certificate = Deno.env.get("POSTGRES_CERTIFICATE");
  const byName = url.replace("127.0.0.1", "localhost");
  const isEncrypted = async () => {
    const rows = await execute(
      url,
      "select ssl from pg_stat_ssl natural join pg_stat_activity " +
        "where application_name = 'ivralo' and datname = current_database()",
    );
    return says(String(rows[0].ssl));
  };
  async function expect(encrypted, address, env = {}) {
    const { stdout, stderr } = await project.run([isEncrypted], [], {
      env: { ...as("one", address).env, ...env },
    });
    assert.equal(stdout, `${encrypted}\n`, address + stderr);
  }
  await expect(true, url);
  await expect(true, `${url}?sslmode=require`);
  await expect(true, `${url}?sslmode=verify-ca&sslrootcert=${certificate}`);
  await expect(true, `${byName}?sslmode=verify-full&sslrootcert=${certificate}`);
  await expect(true, `${byName}?sslmode=verify-full`, { SSL_CERT_FILE: certificate });
  await expect(false, `${url}?sslmode=allow`);
  await expect(false, url, { PGSSLMODE: "disable" });

  const [{ hba_file }] = await execute(url, "show hba_file");
  const rules = await Deno.readTextFile(hba_file);
  const database = new URL(url).pathname.slice(1);
  // The first rule that fits decides, and the test's own client has no TLS.
  await Deno.writeTextFile(hba_file, `hostssl ${database} all all reject\n${rules}`);
  await execute(url, "select pg_reload_conf()");
  await expect(false, url);
  assert.equal((await project.run([], [], as("one", `${url}?sslmode=require`))).code, 1);
});
