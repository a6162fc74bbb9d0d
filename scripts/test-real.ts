// Runs suites against real programs: `deno task test:real [SUITE...] [-- FLAGS FOR deno test]`.
// scripts/real/suites/NAME.ts installs and starts what tests/real/NAME_test.ts needs.
import { execute, type SetUp } from "./real/programs.ts";

interface Suite {
  setUp: SetUp;
  /** A command that runs the tests, which follow as its arguments. */
  within?: [string, ...string[]];
}

const known = [...Deno.readDirSync("scripts/real/suites")].map(({ name }) => name.replace(/\.ts$/, ""))
  .sort();
const firstFlag = Deno.args.findIndex((arg) => arg.startsWith("-"));
const named = firstFlag < 0 ? Deno.args : Deno.args.slice(0, firstFlag);
const testFlags = Deno.args.slice(named.length).filter((arg) => arg !== "--");

const unknown = named.find((suite) => !known.includes(suite));
if (unknown) {
  console.error(`There is no suite "${unknown}". The suites are ${known.join(", ")}.`);
  Deno.exit(2);
}

const failed: string[] = [];
for (const suite of named.length > 0 ? named : known) {
  try {
    await using cleanup = new AsyncDisposableStack();
    const { setUp, within }: Suite = await import(`./real/suites/${suite}.ts`);
    const tests = ["test", "--no-check", "--allow-all", ...testFlags, `tests/real/${suite}_test.ts`];
    await execute([...within ?? ["env"], Deno.execPath(), ...tests], { env: await setUp(cleanup) });
  } catch (error) {
    console.error(String(error));
    failed.push(suite);
  }
}
if (failed.length > 0) console.error(`These suites failed: ${failed.join(", ")}`);
Deno.exit(failed.length > 0 ? 1 : 0);
