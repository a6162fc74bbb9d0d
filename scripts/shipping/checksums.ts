import { join } from "node:path";
import { sha256 } from "../../src/base/bytes.ts";

const CHECKSUMS_FILE = "SHA256SUMS";

/** Lists the files in `folder` in the form that `sha256sum --check` reads. */
export async function writeChecksums(folder: string): Promise<void> {
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name).filter((name) =>
    name !== CHECKSUMS_FILE
  ).sort();
  let list = "";
  for (const name of names) list += `${await sha256(await Deno.readFile(join(folder, name)))}  ${name}\n`;
  await Deno.writeTextFile(join(folder, CHECKSUMS_FILE), list);
}
