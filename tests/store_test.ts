import { SqliteEngine } from "../src/store/sqlite.ts";
import { testKeeping } from "./support/store/keeping.ts";
import { testListing } from "./support/store/listing.ts";
import { testPruning } from "./support/store/pruning.ts";
import { storeTest } from "./support/store/suite.ts";

const test = storeTest("SQLite", async (cleanup) => {
  const folder = await Deno.makeTempDir({ prefix: "ivralo-test-" });
  cleanup.defer(() => Deno.remove(folder, { recursive: true }));
  return () => new SqliteEngine(folder);
});

testKeeping(test);
testListing(test);
testPruning(test);
