import { limits } from "../agent/limits.ts";
import type { Team } from "../agent/loop.ts";
import { readProjectNotes } from "../agent/project-notes.ts";
import { LEAD, ownModel, type Roster, roster } from "../agent/team.ts";
import { withVerify } from "../agent/verify.ts";
import { Failed } from "../base/errors.ts";
import type { Rules } from "../policy/action.ts";
import type { Run } from "../record/schema.ts";
import type { Thread } from "../record/thread.ts";
import type { Effort } from "../settings/effort.ts";
import type { Mode } from "../settings/kept-approvals.ts";
import type { Settings } from "../settings/settings.ts";
import type { Jobs } from "../shell/jobs.ts";
import type { History } from "../store/history.ts";
import { sessionBusy } from "../store/writer.ts";
import { type Approver, type Toolbox, toolbox } from "../tools/toolbox.ts";
import { shortId, today } from "../views/format.ts";
import { workspacePath } from "../workspace/paths.ts";
import { Approvals } from "./approvals.ts";
import { Checkpoints, undoNote } from "./checkpoints.ts";
import type { SessionListener } from "./events.ts";
import { openHistory } from "./history.ts";
import { leadEffort, mainModel, openModels } from "./models.ts";
import { Project, type ProjectOptions } from "./project.ts";
import { recordRun } from "./record-run.ts";
import type { From } from "./run-source.ts";
import { openTools, type ToolOptions } from "./tools.ts";

const SYSTEM_NAMES: Record<string, string> = { linux: "Linux", darwin: "macOS", windows: "Windows" };

const takeOver = () => import("./take-over.ts");

const OTHER_TOOLS =
  "The conversation so far was held in another program. Its tools are gone: call those that you have now.";

export interface SessionOptions extends ProjectOptions, ToolOptions {
  /** Go on with this session, or start it. */
  session?: string;
  /** Go on from the last run. */
  continue?: boolean;
  /** Go on with another agent's conversation, in a new session. Then `session` is that agent's. */
  from?: From;
  /** The session's name where it goes on with none. */
  defaultName: string;
  strict?: boolean;
  effort?: Effort;
  maxSteps?: number;
  maxCost?: number;
}

interface ActiveRun {
  abort: AbortController;
  checkpoints: Checkpoints;
  steering: { text: string; settle(isHeard: boolean): void }[];
}

/** A conversation with the team. It prints nothing and reads no keys: its front end gets events. */
export class Session implements AsyncDisposable {
  name: string;
  #active: ActiveRun | undefined;
  /** False for a lone run, which shares its session's name with others that it does not follow. */
  #continues: boolean;

  private constructor(
    readonly project: Project,
    readonly options: SessionOptions,
    readonly history: History,
    private settings: Settings,
    private roster: Roster,
    private tools: Toolbox,
    private approvals: Approvals,
    private rules: Rules,
    readonly jobs: Jobs,
    private owned: AsyncDisposableStack,
    /** The lead's. */
    public model: string,
    /** The runs that the next one follows, oldest first. */
    public earlier: Run[],
  ) {
    this.name = earlier.at(-1)?.session ?? options.session ?? options.defaultName;
    this.#continues = goesOn(options);
  }

  static async open(options: SessionOptions, listener: SessionListener): Promise<Session> {
    const project = new Project(options, listener);
    const settings = await project.settings();
    if (project.root !== project.start) {
      listener({ type: "notice", text: `The workspace is ${project.root}.` });
    }
    await using opened = new AsyncDisposableStack();
    // Otherwise history waits until the settings have proved sound, so that a mistake in them creates nothing.
    const past = goesOn(options) && !options.from ? opened.use(await openHistory(project)) : undefined;
    const earlier = options.from
      ? await (await takeOver()).foreignConversation(project, options.from, options.session)
      : past
      ? await conversationSoFar(past, options.session)
      : [];
    const named = options.model ?? ownModel(LEAD, settings.config.team);
    const model = await mainModel(project, settings, named, earlier.findLast(({ origin }) => !origin));
    const approvals = new Approvals(project);
    const ask: Approver = async (request) => {
      const consent = await approvals.ask(request);
      await session.#active?.checkpoints.afterApproval(request.step, consent);
      return consent;
    };
    const { tools, environment } = opened.use(
      await openTools(project, options, options.attended ? ask : undefined),
    );
    const folder = workspacePath(project.root, project.start);
    const team = roster(settings.config, tools, {
      date: today(),
      system: SYSTEM_NAMES[Deno.build.os] ?? Deno.build.os,
      folder,
      projectNotes: await readProjectNotes(environment, folder, (text) => listener({ type: "notice", text })),
    });
    const history = past ?? opened.use(await openHistory(project));
    if (options.from) await (await takeOver()).storeRuns(earlier, history);
    const box = withVerify(toolbox(team.tools, environment), environment);
    const session: Session = new Session(
      project,
      options,
      history,
      settings,
      team,
      box,
      approvals,
      environment.rules,
      environment.jobs,
      opened.move(),
      model,
      earlier,
    );
    // Flags come before the workspace's mode, which holds only where somebody is watching.
    if (options.attended && !options.yes && !options.readOnly) {
      approvals.mode = (await project.keptApprovals.read()).mode;
      environment.rules.readOnly = approvals.mode === "read-only";
    }
    return session;
  }

  /** Does one run. A run that fails is returned like any other; it throws where none could be recorded. */
  async prompt(prompt: string): Promise<Thread> {
    if (this.#active) throw new Failed("CONFLICT", "A run is going on. Steer it, or cancel it.");
    const abort = new AbortController();
    const checkpoints = new Checkpoints(
      this.project.root,
      this.project.emit,
      abort.signal,
      this.rules.readOnly,
    );
    const active: ActiveRun = this.#active = { abort, checkpoints, steering: [] };
    try {
      await using _ = checkpoints;
      if (this.#continues) await this.#catchUp();
      const { name: session, earlier, history, settings, project: { emit } } = this;
      const request = { session, prompt, earlier, continues: this.#continues, signal: abort.signal };
      const thread = await recordRun(await this.#team(active), request, history, emit, settings);
      this.earlier = [...earlier, thread.run];
      this.#continues = true;
      return thread;
    } finally {
      this.#active = undefined;
      for (const { settle } of active.steering) settle(false);
    }
  }

  /** Adds a message to the lead's next request. False where the run ended first, so that the text is not lost. */
  steer(text: string): Promise<boolean> {
    return new Promise((settle) =>
      this.#active ? this.#active.steering.push({ text, settle }) : settle(false)
    );
  }

  /** Stops the run, which records its end. */
  cancel(): void {
    this.#active?.abort.abort();
  }

  /** From the next run on. */
  async changeModel(name: string): Promise<void> {
    this.model = await mainModel(this.project, this.settings, name);
  }

  get mode(): Mode {
    return this.rules.readOnly ? "read-only" : this.rules.yes ? "auto" : this.approvals.mode;
  }

  /** It takes the place of `--yes` and `--read-only`. */
  async changeMode(mode: Mode): Promise<void> {
    Object.assign(this.rules, { yes: false, readOnly: mode === "read-only" });
    this.approvals.forget();
    await this.approvals.changeMode(mode);
  }

  /** Goes on as another session, with a clean context and nothing approved. */
  restart(name: string): void {
    [this.name, this.earlier] = [name, []];
    this.approvals.forget();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.owned.disposeAsync();
  }

  /** Takes in the runs that another process has added to the conversation. */
  async #catchUp(): Promise<void> {
    for (let run; (run = await this.history.successor(this.name, this.earlier.at(-1)?.id ?? null));) {
      if (run.status === "running") throw sessionBusy(run);
      this.earlier = [...this.earlier, run];
      const text = `Run ${shortId(run.id)} was added to this session elsewhere. This one follows it.`;
      this.project.emit({ type: "notice", text });
    }
  }

  async #team({ steering, checkpoints }: ActiveRun): Promise<Team> {
    const { settings, roster, tools, options: { strict, effort, maxSteps, maxCost } } = this;
    const members = roster.members(this.model, leadEffort(settings, effort));
    const others = members.map(({ model }) => model).filter((id) => id !== this.model);
    const connect = await openModels(settings, [this.model, ...others], maxCost !== undefined);
    return {
      members,
      model: (task) => connect(task.model, task.effort),
      toolbox: () => checkpoints.around(tools),
      checkpoints,
      openingNote: this.earlier.at(-1)?.origin
        ? OTHER_TOOLS
        : await undoNote(this.project.root, this.earlier),
      verify: settings.config.verify,
      strict,
      limits: limits(maxSteps, maxCost),
      steering: () =>
        steering.splice(0).map(({ text, settle }) => {
          settle(true);
          return settings.secrets.mask(text);
        }),
    };
  }
}

function goesOn(options: SessionOptions): boolean {
  return options.continue || options.session !== undefined || options.from !== undefined;
}

/** The last run of a session, or of any, with those before it. Oldest first. */
async function conversationSoFar(history: History, session: string | undefined): Promise<Run[]> {
  const [last] = await history.runs({ session, withoutReplays: true, limit: 1 });
  // It has half a conversation, and a run that passed it over would leave it out for good.
  if (last?.status === "running") throw sessionBusy(last);
  const run = last && await history.run(last.id);
  return run ? [...(await history.thread(run)).earlier, run] : [];
}
