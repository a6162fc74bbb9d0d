// What release 0.1.0 stored, and what it said of it. fixtures/format-1/README.md describes the runs.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { modelSteps, says } from "./model.ts";

export const fixture = (name: string) => join(import.meta.dirname!, "../../fixtures/format-1", name);

export const tracesOf = (database: string) =>
  Deno.readTextFileSync(fixture(`${database}-traces.jsonl`)).trim().split("\n").map((line) =>
    JSON.parse(line)
  );

/** `reference` names the run that `trace` is of. */
export async function assertOpensWhole(project, reference: string, trace, options = {}) {
  assert.deepEqual(await project.json(["trace", reference], options), trace);
  for (const [i, { request_sha256 }] of modelSteps(trace).entries()) {
    const { bytes } = await project.ivralo(["trace", reference, "--request", `${i + 1}`, "--raw"], options);
    assert.equal(createHash("sha256").update(bytes).digest("hex"), request_sha256);
  }
}

/** Goes on with the killed run's session, and gives the request that did so. */
export async function goOn(project, env = {}) {
  const { code, stderr, requests } = await project.run([says("ok")], ["-c"], {
    env: { ...env, IVRALO_CONTEXT: "4000" },
  });
  assert.equal(code, 0, stderr);
  const { bytes } = await project.ivralo(["trace", "--request", "last", "--raw"], { env });
  assert.deepEqual(bytes, requests[0].raw);
  return requests[0].body;
}

/**
 * Opens a history for writing in another process, which is killed after each statement of the migration in
 * turn. `engine` is the source of an expression. It gives the number of kills.
 */
export async function killMigrations(engine: string, afterKill: () => Promise<void>) {
  const source = (name) => JSON.stringify(import.meta.resolve(`../../src/store/${name}.ts`));
  for (let kills = 0;; kills++) {
    const script = `
      import { History } from ${source("history")};
      import { PostgresEngine } from ${source("postgres")};
      import { SqliteEngine } from ${source("sqlite")};
      const engine = ${engine};
      const transaction = engine.transaction.bind(engine);
      let statements = 0;
      const dying = (query) => (statement) =>
        query(statement).finally(() => statements++ === ${kills} && Deno.kill(Deno.pid, "SIGKILL"));
      engine.transaction = (work, options) => transaction((query) => work(dying(query)), options);
      await using _ = await History.open(engine);`;
    const { signal, success, stderr } = await new Deno.Command(Deno.execPath(), { args: ["eval", script] })
      .output();
    if (success) return kills;
    assert.equal(signal, "SIGKILL", new TextDecoder().decode(stderr));
    await afterKill();
  }
}
