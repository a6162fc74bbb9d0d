import { Failed, failureOf } from "../base/errors.ts";
import type { Confinement } from "../policy/action.ts";
import { Sandbox, type SandboxConfig } from "./sandbox/sandbox.ts";
import type { CommandOptions, CommandResult, Shell, ShellSettings } from "./shell.ts";
import { Programs, UNATTENDED } from "./shell.ts";
import { type Launch, Supervisor } from "./supervisor.ts";

/** What Linux takes as one argument of a program. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1;

/** A supervisor, and the sandbox that it was started in. */
interface Worker {
  supervisor: Supervisor;
  config: SandboxConfig | undefined;
  network: boolean;
  isBusy: boolean;
}

/** Runs each command on an idle supervisor whose sandbox is still right, or else on a new one. */
export class PosixShell implements Shell {
  /** Why no sandbox works, once that is known. */
  problem: string | undefined;
  readonly #settings: ShellSettings;
  readonly #programs: Programs;
  #workers: Worker[] = [];
  #sandbox: Sandbox | undefined;
  #confinement: Promise<Confinement> | undefined;

  constructor(settings: ShellSettings) {
    this.#settings = { ...settings, environment: { ...settings.environment, ...UNATTENDED } };
    this.#programs = new Programs(settings.root, settings.environment);
  }

  confinement(): Promise<Confinement> {
    return this.#confinement ??= this.#settings.sandbox ? this.#trySandbox() : Promise.resolve("waived");
  }

  async run(command: string, options: CommandOptions): Promise<CommandResult> {
    if (command.includes("\0")) {
      throw new Failed("INVALID_ARGUMENT", "A command cannot hold a NUL character.");
    }
    if (new TextEncoder().encode(command).length > MAX_COMMAND_BYTES) {
      throw new Failed(
        "RESOURCE_EXHAUSTED",
        "The command is too long. Put it in a file with write_file, and run that.",
      );
    }
    const confined = await this.confinement() === "sandbox";
    const worker = await this.#take(confined && options.network);
    try {
      const { supervisor, config } = worker;
      const result = await supervisor.run(command, options);
      return { ...result, confined, disabled: config?.disableNewControls() };
    } finally {
      worker.isBusy = false;
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.splice(0).map(({ supervisor }) => supervisor.stop()));
    this.#sandbox?.close();
  }

  /** The sandbox that proves it can be done goes on to run the first command. */
  async #trySandbox(): Promise<Confinement> {
    try {
      this.#sandbox = new Sandbox(this.#settings, this.#programs);
      // The policy needs its parser next, and the wait for the sandbox is long enough to load it.
      const [worker] = await Promise.all([this.#take(false), import("../policy/commands.ts")]);
      worker.isBusy = false;
      return "sandbox";
    } catch (error) {
      this.problem = failureOf(error).message;
      this.#sandbox?.close();
      this.#sandbox = undefined;
      return "missing";
    }
  }

  async #take(network: boolean): Promise<Worker> {
    const config = this.#sandbox?.config();
    for (const worker of this.#workers) {
      if (!worker.isBusy && worker.config !== config) worker.supervisor.stop();
    }
    this.#workers = this.#workers.filter(({ supervisor }) => supervisor.isAlive);
    // The oldest, so that a command finds the server that the one before it started.
    const idle = this.#workers.find((worker) => !worker.isBusy && worker.network === network);
    if (idle) return Object.assign(idle, { isBusy: true });

    const { root, environment } = this.#settings;
    const launch: Launch = config?.launch(network) ?? { wrapper: [], environment };
    const supervisor = await Supervisor.start(root, this.#programs, launch);
    const worker = { supervisor, config, network, isBusy: true };
    this.#workers.push(worker);
    return worker;
  }
}
