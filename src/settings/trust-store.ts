import { sha256 } from "../base/bytes.ts";
import { failureOf, UsageError } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { dirname, join } from "../base/path.ts";
import { configFolder, type Environment } from "./folders.ts";
import type { TrustRequest } from "./trust-requests.ts";

/** By a setting's name: the hash of the value that the user was shown, and their answer. */
type Answers = Record<string, { hash: string; trusted: boolean } | undefined>;

const hashOf = (text: string): Promise<string> => sha256(new TextEncoder().encode(text));

/** What the user has said about one workspace's requests. It is kept with their own settings, out of its reach. */
export class TrustStore {
  constructor(private root: string, private environment: Environment) {}

  /** The requests whose answer passes `test`. There is none where the user was not asked about that very value. */
  async where(
    requests: TrustRequest[],
    test: (trusted: boolean | undefined) => boolean,
  ): Promise<TrustRequest[]> {
    if (requests.length === 0) return [];
    const answers = await this.#read();
    const hashes = await Promise.all(requests.map(({ value }) => hashOf(value)));
    return requests.filter(({ name }, i) =>
      test(answers[name]?.hash === hashes[i] ? answers[name]?.trusted : undefined)
    );
  }

  async remember(requests: TrustRequest[], trusted: boolean): Promise<void> {
    const [file, answers] = [await this.#file(), await this.#read()];
    for (const { name, value } of requests) answers[name] = { hash: await hashOf(value), trusted };
    const cannot = (why: string): Error =>
      new UsageError(`Cannot keep your answer: ${why}\n--trust holds for one run without it.`);
    if (!file) throw cannot("neither HOME nor XDG_CONFIG_HOME is set.");
    try {
      Deno.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      replaceFile(file, [JSON.stringify({ workspace: this.root, answers }, null, 2)], 0o600);
    } catch (error) {
      throw cannot(failureOf(error).message);
    }
  }

  async #file(): Promise<string | undefined> {
    const folder = configFolder(this.environment);
    return folder && join(folder, "trust", `${await hashOf(this.root)}.json`);
  }

  /** A file that is missing, damaged or out of this build's reach trusts nothing. */
  async #read(): Promise<Answers> {
    const file = await this.#file();
    if (!file) return {};
    return await Deno.readTextFile(file).then((text) => ({ ...JSON.parse(text).answers })).catch(() => ({}));
  }
}
