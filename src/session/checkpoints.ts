// Checkpoints around a run's calls. Their code is loaded, and their store opened, by the first that needs them.
import { attempt, CANCELLED, Failed, type Failure, failureOf, isPermitted } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { basename, join } from "../base/path.ts";
import { yieldPeriodically } from "../base/time.ts";
import type { Checkpoint } from "../checkpoints/checkpoint.ts";
import type { Scanner } from "../checkpoints/scanner.ts";
import type { Store } from "../checkpoints/store.ts";
import { READ_ONLY_COMMAND } from "../policy/action.ts";
import { passedOn } from "../record/recorder.ts";
import type { Change, Run, ToolStep } from "../record/schema.ts";
import { mayHoldSecrets } from "../tools/secrets/values.ts";
import { type Consent, failedCall, type Toolbox } from "../tools/toolbox.ts";
import { plural, shortId } from "../views/format.ts";
import { locate, privateFolder, workspacePath } from "../workspace/paths.ts";
import type { SessionListener } from "./events.ts";

/** A run that has taken this long has a model that leaves time to look through the workspace. */
const SCAN_AHEAD_AFTER_MS = 200;
const MAX_FILES_IN_NOTE = 30;

const load = () => import("../checkpoints/mod.ts");

function mayChangeFiles({ action: { kind }, decision }: ToolStep): boolean {
  if (!decision || decision.verdict === "refuse" || decision.rule === READ_ONLY_COMMAND) return false;
  return kind === "edit" || kind === "command" || kind === "other";
}

/** One run's checkpoints. */
export class Checkpoints implements AsyncDisposable {
  /** Set once something could not be saved. No further call may change anything, and the run must stop. */
  failure: Failure | undefined;
  #run = "";
  #scanner: Scanner | undefined;
  #saving: { store: Store; checkpoint: Checkpoint } | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** The calls that have been saved, and whose changes are not recorded yet. */
  readonly #begun = new Set<ToolStep>();
  readonly #isOver = new AbortController();
  readonly #owned = new AsyncDisposableStack();

  constructor(
    private root: string,
    private emit: SessionListener,
    private signal: AbortSignal,
    private isReadOnly = false,
  ) {}

  start(run: Run): void {
    this.#run = run.id;
    if (this.isReadOnly || !isPermitted({ name: "run" })) return;
    this.#timer = setTimeout(
      () => this.#inTurn(() => this.#scanAhead()).catch(() => {}),
      SCAN_AHEAD_AFTER_MS,
    );
  }

  /** `tools`, with each call that may change files saved before and compared after. */
  around(tools: Toolbox): Toolbox {
    return {
      describe: (name) => tools.describe(name),
      prepare: async (name, args, caller) => {
        const prepared = await tools.prepare(name, args, caller);
        const run: typeof prepared.run = async (step) => {
          try {
            if (step.decision?.verdict === "allow") await this.#begin(step);
          } catch (error) {
            return failedCall(error, caller.room).run(step);
          }
          const outcome = await prepared.run(step);
          if (this.#begun.has(step)) await this.#end(step, outcome.failure !== undefined);
          return outcome;
        };
        return { ...prepared, run };
      },
    };
  }

  /** A call that asks is saved after the answer, since the user may edit files while the question is open. */
  async afterApproval(step: ToolStep, { answer }: Consent): Promise<void> {
    if (answer === "once" || answer === "session") await this.#begin(step);
  }

  /** The files that the run changed. Undefined where that could not be recorded. */
  async finish(): Promise<Change[] | undefined> {
    if (!this.#saving) return [];
    const { store, checkpoint } = this.#saving;
    const { changesOf } = await load();
    // What is left open is finished later, as a killed run is.
    if (this.#begun.size > 0) return undefined;
    attempt(() => checkpoint.finish());
    return attempt(() => changesOf(store.transitions(this.#run)));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearTimeout(this.#timer);
    this.#isOver.abort();
    await this.#inTurn(() => this.#owned.disposeAsync());
  }

  /** Members work side by side, and a checkpoint does one thing at a time. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #openScanner(): Promise<Scanner> {
    return this.#scanner ??= this.#owned.use(new (await load()).Scanner(this.root));
  }

  /** Saves nothing. The first scan finds the folders, and the second has them watched. */
  async #scanAhead(): Promise<void> {
    const scanner = await this.#openScanner();
    const yieldTurn = yieldPeriodically({
      signal: AbortSignal.any([this.#isOver.signal, this.signal]),
      progress() {},
    });
    await scanner.scan(yieldTurn, true);
    await scanner.scan(yieldTurn, true);
  }

  #begin(step: ToolStep): Promise<void> | undefined {
    if (!mayChangeFiles(step) || this.#begun.has(step)) return;
    const { root, signal, emit } = this;
    const { kind, subject } = step.action;
    if (kind !== "edit") clearTimeout(this.#timer);
    return this.#inTurn(async () => {
      if (this.failure) throw new Failed(this.failure.code, this.failure.message);
      try {
        const { checkpoint } = this.#saving ??= await this.#open();
        const wasShort = checkpoint.shortfall;
        const file = kind === "edit" && subject ? workspacePath(root, locate(root, subject)) : undefined;
        const progress = (text: string): void => emit({ type: "progress", step, text });
        await checkpoint.begin(step.n, file, yieldPeriodically({ signal, progress }));
        this.#begun.add(step);
        if (wasShort || !checkpoint.shortfall) return;
        const text = `This workspace has ${checkpoint.shortfall}, so undo covers only a part of it. ` +
          "Name the folders that need no saving in .gitignore.";
        emit({ type: "warning", text });
      } catch (error) {
        const failure = signal.aborted ? CANCELLED : this.#explain(error, "so this call was not made");
        this.failure = passedOn(step, failure);
        throw new Failed(failure.code, failure.message);
      }
    });
  }

  #end(step: ToolStep, hasFailed: boolean): Promise<void> {
    return this.#inTurn(async () => {
      await this.#saving!.checkpoint.end(step.n, hasFailed);
      this.#begun.delete(step);
    }).catch((error) => {
      this.failure ??= this.#explain(error, "so the run stops here");
    });
  }

  async #open(): Promise<{ store: Store; checkpoint: Checkpoint }> {
    const { Store, Checkpoint } = await load();
    const store = this.#owned.use(await Store.open(this.root));
    const checkpoint = this.#owned.use(await Checkpoint.start(store, this.#run, await this.#openScanner()));
    return { store, checkpoint };
  }

  #explain(error: unknown, consequence: string): Failure {
    const { code, message } = failureOf(error);
    const isFull = code === "RESOURCE_EXHAUSTED" || message.includes("disk is full");
    const advice = isFull
      ? "Free some disk space."
      : `Check that the disk has room. If the folder checkpoints in ${
        attempt(() => privateFolder(this.root))
      } ` +
        "is damaged, move it away.";
    return {
      code: isFull ? "RESOURCE_EXHAUSTED" : "UNAVAILABLE",
      message: `The workspace could not be saved for undo, ${consequence}: ${message}. ${advice}`,
    };
  }
}

/** What the model has yet to be told of undos in its conversation. */
export async function undoNote(root: string, earlier: Run[]): Promise<string | undefined> {
  const candidates = earlier.filter(({ changes }) => changes?.length !== 0);
  if (candidates.length === 0) return undefined;
  const { Store, changesOf } = await load();
  // A store that cannot be opened is reported by the first call that needs it.
  using store = await Store.existing(root).catch(() => undefined);
  const toldAt = earlier.findLast(({ steps }) => steps.some(({ kind }) => kind === "model"))?.startedAt ?? 0;
  const notes = candidates.flatMap(({ id }) => {
    const run = store?.run(id);
    if (!store || !run || run.undoneAt <= toldAt) return [];
    const paths = changesOf(store.transitions(id).filter(({ undone }) => undone || !run.isUndone))
      .map(({ path }) => JSON.stringify(path));
    const more = paths.length - MAX_FILES_IN_NOTE;
    const files = [...paths.slice(0, MAX_FILES_IN_NOTE), ...more > 0 ? [plural(more, "more file")] : []];
    const what = run.isUndone
      ? `The user ran undo on run ${shortId(id)}. Your changes to these files are undone`
      : `The user took back their undo of run ${shortId(id)}. Your changes to these files are there again`;
    return `${what}: ${files.join(", ")}. Read a file again before you rely on it.`;
  });
  return notes.join("\n") || undefined;
}

/** The secret files that runs have changed or deleted, as they were. Their values may live on in a copy. */
export async function formerSecretFiles(root: string): Promise<{ name: string; text: string }[]> {
  if (!attempt(() => entryAt(join(privateFolder(root), "checkpoints")))) return [];
  using store = await (await load()).Store.existing(root).catch(() => undefined);
  const files = [];
  for (const { path, hash } of store?.replacedFiles() ?? []) {
    const bytes = mayHoldSecrets(basename(path)) && await store?.content(hash).catch(() => undefined);
    if (bytes) files.push({ name: basename(path), text: new TextDecoder().decode(bytes) });
  }
  return files;
}
