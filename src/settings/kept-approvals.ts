// What the user has allowed in one workspace for good.
import { AnswersFile } from "./answers-file.ts";
import type { Environment } from "./folders.ts";

export const MODES = ["ask", "auto", "read-only"] as const;
export type Mode = typeof MODES[number];

export interface Kept {
  mode: Mode;
  /** Commands that begin so need no approval. */
  prefixes: string[];
}

export class KeptApprovals {
  readonly #file: AnswersFile<Kept>;

  constructor(root: string, environment: Environment) {
    this.#file = new AnswersFile("approvals", root, environment);
  }

  /** A file that is missing or damaged allows nothing. */
  async read(): Promise<Kept> {
    const { mode, prefixes } = await this.#file.read();
    return {
      mode: mode && MODES.includes(mode) ? mode : "ask",
      prefixes: Array.isArray(prefixes) ? prefixes.map(String) : [],
    };
  }

  write(kept: Kept): Promise<void> {
    return this.#file.write(kept);
  }
}
