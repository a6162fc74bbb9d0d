// What the user has allowed in one workspace for good. Like trust, it is kept out of that workspace's reach.
import { sha256 } from "../base/bytes.ts";
import { UsageError } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { dirname, join } from "../base/path.ts";
import { configFolder, type Environment } from "./folders.ts";

export const MODES = ["ask", "auto", "read-only"] as const;
export type Mode = typeof MODES[number];

export interface Kept {
  mode: Mode;
  /** Commands that begin so need no approval. */
  prefixes: string[];
}

export class KeptApprovals {
  constructor(private root: string, private environment: Environment) {}

  /** A file that is missing or damaged allows nothing. */
  async read(): Promise<Kept> {
    const { mode, prefixes } = await this.#file().then(Deno.readTextFile).then((text) => ({
      ...JSON.parse(text),
    })).catch(() => ({}));
    return {
      mode: MODES.includes(mode) ? mode : "ask",
      prefixes: Array.isArray(prefixes) ? prefixes.map(String) : [],
    };
  }

  async write(kept: Kept): Promise<void> {
    const file = await this.#file();
    Deno.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    replaceFile(file, [JSON.stringify({ workspace: this.root, ...kept }, null, 2)], 0o600);
  }

  async #file(): Promise<string> {
    const folder = configFolder(this.environment);
    if (!folder) throw new UsageError("Neither HOME nor XDG_CONFIG_HOME is set.");
    return join(folder, "approvals", `${await sha256(new TextEncoder().encode(this.root))}.json`);
  }
}
