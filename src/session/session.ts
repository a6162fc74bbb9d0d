import { readProjectNotes } from "../agent/instructions.ts";
import { limits } from "../agent/limits.ts";
import type { Team } from "../agent/loop.ts";
import { LEAD, ownModel, type Roster, roster } from "../agent/team.ts";
import { withVerify } from "../agent/verify.ts";
import { Failed } from "../base/errors.ts";
import type { Run } from "../record/schema.ts";
import type { Thread } from "../record/thread.ts";
import type { Settings } from "../settings/settings.ts";
import type { History } from "../store/history.ts";
import { sessionBusy } from "../store/writer.ts";
import { toolbox, type ToolEnvironment } from "../tools/toolbox.ts";
import { shortId, today } from "../views/format.ts";
import { workspacePath } from "../workspace/paths.ts";
import { Approvals } from "./approvals.ts";
import type { SessionListener } from "./events.ts";
import { openHistory } from "./history.ts";
import { mainModel, openModels } from "./models.ts";
import { Project, type ProjectOptions } from "./project.ts";
import { recordRun } from "./record-run.ts";
import { openTools, type ToolOptions } from "./tools.ts";

const SYSTEM_NAMES: Record<string, string> = { linux: "Linux", darwin: "macOS", windows: "Windows" };

export interface SessionOptions extends ProjectOptions, ToolOptions {
  /** Go on with this session, or start it. */
  session?: string;
  /** Go on from the last run. */
  continue?: boolean;
  /** The session's name where it goes on with none. */
  defaultName: string;
  maxSteps?: number;
  maxCost?: number;
}

/** What a session keeps open from run to run. */
interface Resources {
  settings: Settings;
  history: History;
  roster: Roster;
  environment: ToolEnvironment;
  owned: AsyncDisposable;
}

interface ActiveRun {
  abort: AbortController;
  steering: { text: string; settle(isHeard: boolean): void }[];
}

/** A conversation with the team. It prints nothing and reads no keys: its front end gets events. */
export class Session implements AsyncDisposable {
  #active: ActiveRun | undefined;
  /** False for a lone run, which shares its session's name with others that it does not follow. */
  #continues: boolean;

  private constructor(
    readonly project: Project,
    readonly options: SessionOptions,
    private resources: Resources,
    private approvals: Approvals,
    public name: string,
    /** The lead's. */
    public model: string,
    /** The runs that the next one follows, oldest first. */
    public earlier: Run[],
  ) {
    this.#continues = options.continue || options.session !== undefined;
  }

  static async open(options: SessionOptions, listener: SessionListener): Promise<Session> {
    const project = new Project(options, listener);
    const settings = await project.settings();
    await using opened = new AsyncDisposableStack();
    // Otherwise history waits until the settings have proved sound, so that a mistake in them creates nothing.
    const past = options.continue || options.session !== undefined
      ? opened.use(await openHistory(project))
      : undefined;
    const earlier = past ? await conversationSoFar(past, options.session) : [];
    const model = await mainModel(
      project,
      settings,
      options.model ?? ownModel(LEAD, settings.config.team),
      earlier.at(-1),
    );
    const approvals = new Approvals(listener);
    const { tools, environment } = opened.use(
      await openTools(project, settings, options, options.attended ? approvals.ask : undefined),
    );
    const team = roster(settings.config, tools, {
      date: today(),
      system: SYSTEM_NAMES[Deno.build.os] ?? Deno.build.os,
      folder: workspacePath(project.root, project.start),
      projectNotes: await readProjectNotes(environment, (text) => listener({ type: "notice", text })),
    });
    const history = past ?? opened.use(await openHistory(project));
    const resources = { settings, history, roster: team, environment, owned: opened.move() };
    const name = options.session ?? earlier.at(-1)?.session ?? options.defaultName;
    return new Session(project, options, resources, approvals, name, model, earlier);
  }

  get history(): History {
    return this.resources.history;
  }

  /** Does one run. A run that fails is returned like any other; it throws where none could be recorded. */
  async prompt(text: string): Promise<Thread> {
    if (this.#active) {
      throw new Failed("CONFLICT", "A run is going on in this session. Steer it, or cancel it.");
    }
    const active: ActiveRun = this.#active = { abort: new AbortController(), steering: [] };
    try {
      if (this.#continues) await this.#catchUp();
      const { name: session, earlier, project, resources: { history, settings } } = this;
      const request = {
        session,
        prompt: text,
        earlier,
        continues: this.#continues,
        signal: active.abort.signal,
      };
      const thread = await recordRun(await this.#team(active), request, history, project.emit, settings);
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
    this.model = await mainModel(this.project, this.resources.settings, name);
  }

  /** Goes on as another session, with a clean context and nothing approved. */
  restart(name: string): void {
    [this.name, this.earlier] = [name, []];
    this.approvals.forget();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.resources.owned[Symbol.asyncDispose]();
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

  async #team({ steering }: ActiveRun): Promise<Team> {
    const { settings, roster, environment } = this.resources;
    const { maxSteps, maxCost } = this.options;
    const members = roster.members(this.model);
    const others = members.map(({ model }) => model).filter((id) => id !== this.model);
    const connect = await openModels(settings, [this.model, ...others], maxCost !== undefined);
    const tools = withVerify(toolbox(roster.tools, environment), environment);
    return {
      members,
      model: (task) => connect(task.model),
      toolbox: () => tools,
      verify: settings.config.verify,
      limits: limits(maxSteps, maxCost),
      steering: () =>
        steering.splice(0).map(({ text, settle }) => {
          settle(true);
          return settings.secrets.mask(text);
        }),
    };
  }
}

/** The last run of a session, or of any, with those before it. Oldest first. */
async function conversationSoFar(history: History, session: string | undefined): Promise<Run[]> {
  const [last] = await history.runs({ session, withoutReplays: true, limit: 1 });
  // It has half a conversation, and a run that passed it over would leave it out for good.
  if (last?.status === "running") throw sessionBusy(last);
  const run = last && await history.run(last.id);
  return run ? [...(await history.thread(run)).earlier, run] : [];
}
