import { Failed, failureOf } from "../base/errors.ts";
import { waitAtMost } from "../base/time.ts";
import type { Confinement } from "../policy/action.ts";
import { Sandbox, type SandboxConfig } from "./sandbox/sandbox.ts";
import type { CommandOptions, CommandResult, Shell, ShellSettings, View } from "./shell.ts";
import { JOB_START_MS, Programs, UNATTENDED } from "./shell.ts";
import { type Launch, Supervisor } from "./supervisor.ts";

/** What Linux takes as one argument of a program. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1;

/** A supervisor, and the sandbox that it was started in. */
interface Worker {
  supervisor: Supervisor;
  /** Undefined outside the sandbox. */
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
    const confined = await this.confinement() === "sandbox" && !options.unconfined;
    const worker = await this.#take(confined, confined && options.network, options.background !== undefined);
    try {
      const { supervisor, config } = worker;
      const running = supervisor.run(command, options);
      // What appears later in the life of a job may well be the user's.
      await (options.background ? waitAtMost(JOB_START_MS, running) : running);
      const disabled = config?.disableNewControls();
      const result = await running;
      // A command may have failed for want of what the user is about to install, or have installed it itself.
      if (result.exitCode !== 0 || !confined || options.network) this.#sandbox?.refresh();
      return { ...result, confined, disabled };
    } finally {
      worker.isBusy = false;
    }
  }

  async view(): Promise<View | undefined> {
    await this.confinement();
    return this.#sandbox;
  }

  async forward(port: number): Promise<Disposable | undefined> {
    await this.confinement();
    return this.#sandbox?.forward(port);
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.splice(0).map(({ supervisor }) => supervisor.stop()));
    this.#sandbox?.close();
  }

  /** The sandbox that proves it can be done goes on to run the first command. */
  async #trySandbox(sharesNamespaces = true): Promise<Confinement> {
    try {
      this.#sandbox = new Sandbox(this.#settings, this.#programs, sharesNamespaces);
      // The policy needs its parser next, and the wait for the sandbox is long enough to load it.
      const [worker] = await Promise.all([this.#take(true, false, false), import("../policy/commands.ts")]);
      worker.isBusy = false;
      return "sandbox";
    } catch (error) {
      this.#sandbox?.close();
      this.#sandbox = undefined;
      // A system may allow one sandbox, but none inside another namespace.
      if (sharesNamespaces) return this.#trySandbox(false);
      this.problem = failureOf(error).message;
      return "missing";
    }
  }

  async #take(confined: boolean, network: boolean, isJob: boolean): Promise<Worker> {
    const config = confined ? await this.#sandbox?.config() : undefined;
    for (const worker of this.#workers) {
      if (config && worker.config && worker.config !== config && !worker.isBusy) worker.supervisor.stop();
    }
    this.#workers = this.#workers.filter(({ supervisor }) => supervisor.isAlive);
    const fitting = this.#workers.filter((worker) => worker.config === config && worker.network === network);
    // The oldest, so that a command sees the processes that the one before it left. A job leaves that one free.
    const idle = fitting.slice(isJob ? 1 : 0).find(({ isBusy }) => !isBusy);
    if (idle) return Object.assign(idle, { isBusy: true });

    const { root, environment } = this.#settings;
    const launch: Launch = config?.launch(network) ?? { wrapper: [], environment };
    const supervisor = await Supervisor.start(root, this.#programs, launch);
    const worker = { supervisor, config, network, isBusy: true };
    this.#workers.push(worker);
    return worker;
  }
}
