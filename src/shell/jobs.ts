import { Failed } from "../base/errors.ts";
import { now, untilAborted, waitAtMost } from "../base/time.ts";
import type { UnreadOutput } from "./kept-output.ts";
import type { CommandOptions, CommandResult, Shell } from "./shell.ts";

const MAX_RUNNING = 20;

type JobOptions = Pick<CommandOptions, "network" | "unconfined"> & { port?: number };

/** A command that runs in the background. */
export class Job {
  readonly startedAt = now();
  /** Set once it has ended. */
  result: CommandResult | undefined;
  readonly #abort = new AbortController();
  readonly #ended: Promise<void>;

  constructor(
    readonly id: number,
    readonly command: string,
    readonly options: JobOptions,
    readonly output: UnreadOutput,
    run: (signal: AbortSignal) => Promise<CommandResult>,
  ) {
    this.#ended = run(this.#abort.signal).then((result) => void (this.result = result));
  }

  /** Until it ends, but no longer than `ms`. Throws where it could not start. */
  async wait(ms: number, signal: AbortSignal): Promise<void> {
    const hasEnded = await untilAborted(waitAtMost(ms, this.#ended), signal);
    signal.throwIfAborted();
    if (hasEnded) await this.#ended;
  }

  async stop(): Promise<void> {
    this.#abort.abort();
    await this.#ended.catch(() => {});
  }
}

/** A session's background commands, numbered from 1. They outlive a run, and end with the session. */
export class Jobs {
  readonly #jobs = new Map<number, Job>();
  #lastId = 0;

  constructor(private readonly shell: Shell) {}

  get running(): Job[] {
    return [...this.#jobs.values()].filter(({ result }) => !result);
  }

  async start(command: string, options: JobOptions): Promise<Job> {
    if (this.running.length >= MAX_RUNNING) {
      throw new Failed("RESOURCE_EXHAUSTED", `${MAX_RUNNING} jobs are running. Stop one with \`kill %N\`.`);
    }
    const { UnreadOutput } = await import("./kept-output.ts");
    const { port, network, unconfined } = options;
    // With the host's network, a server is on the user's loopback already.
    const forwarding = port && !network && !unconfined ? await this.shell.forward(port) : undefined;
    const [id, output] = [++this.#lastId, new UnreadOutput()];
    const job = new Job(id, command, options, output, async (signal) => {
      using _forwarding = forwarding;
      try {
        const background = (bytes: Uint8Array): void => output.add(bytes);
        return await this.shell.run(command, {
          timeoutMs: Infinity,
          network,
          unconfined,
          signal,
          background,
        });
      } catch (error) {
        this.#jobs.delete(id);
        throw error;
      }
    });
    this.#jobs.set(id, job);
    return job;
  }

  get(id: number): Job {
    const job = this.#jobs.get(id);
    if (job) return job;
    throw new Failed(
      "NOT_FOUND",
      `There is no job %${id}. Jobs end with ivralo; \`jobs\` lists those running.`,
    );
  }

  async close(): Promise<void> {
    await Promise.all(this.running.map((job) => job.stop()));
  }
}
