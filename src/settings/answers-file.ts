import { sha256 } from "../base/bytes.ts";
import { UsageError } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { dirname, join } from "../base/path.ts";
import { configFolder, type Environment } from "./folders.ts";

export const hashOf = (text: string): Promise<string> => sha256(new TextEncoder().encode(text));

/** What the user has said about one workspace. It is kept with their own settings, out of that workspace's reach. */
export class AnswersFile<Fields extends object> {
  constructor(private kind: "trust" | "approvals", private root: string, private environment: Environment) {}

  /** Empty where the file is missing, damaged or out of this build's reach. */
  read(): Promise<Partial<Fields>> {
    return this.#path().then(Deno.readTextFile).then((text) => ({ ...JSON.parse(text) })).catch(() => ({}));
  }

  async write(fields: Fields): Promise<void> {
    const path = await this.#path();
    Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, [JSON.stringify({ workspace: this.root, ...fields }, null, 2)], 0o600);
  }

  async #path(): Promise<string> {
    const folder = configFolder(this.environment);
    if (!folder) throw new UsageError("neither HOME nor XDG_CONFIG_HOME is set.");
    return join(folder, this.kind, `${await hashOf(this.root)}.json`);
  }
}
