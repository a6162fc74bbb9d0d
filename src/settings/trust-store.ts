import { failureOf, UsageError } from "../base/errors.ts";
import { AnswersFile, hashOf } from "./answers-file.ts";
import type { Environment } from "./folders.ts";
import type { TrustRequest } from "./trust-requests.ts";

/** By a setting's name: the hash of the value that the user was shown, and their answer. */
type Answers = Record<string, { hash: string; trusted: boolean } | undefined>;

/** What the user has said about one workspace's requests. */
export class TrustStore {
  readonly #file: AnswersFile<{ answers: Answers }>;

  constructor(root: string, environment: Environment) {
    this.#file = new AnswersFile("trust", root, environment);
  }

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
    const answers = await this.#read();
    for (const { name, value } of requests) answers[name] = { hash: await hashOf(value), trusted };
    await this.#file.write({ answers }).catch((error) => {
      throw new UsageError(
        `Cannot keep your answer: ${failureOf(error).message}\n--trust holds for one run without it.`,
      );
    });
  }

  /** A file that cannot be read trusts nothing. */
  async #read(): Promise<Answers> {
    return { ...(await this.#file.read()).answers };
  }
}
