import { readProjectNotes } from "../../agent/instructions.ts";
import { limits } from "../../agent/limits.ts";
import { LEAD, ownModel, roster } from "../../agent/team.ts";
import { withVerify } from "../../agent/verify.ts";
import type { Run, Thread } from "../../record/schema.ts";
import type { RunSummary } from "../../record/summary.ts";
import type { History } from "../../store/history.ts";
import { toolbox } from "../../tools/toolbox.ts";
import { today } from "../../views/format.ts";
import { workspacePath } from "../../workspace/paths.ts";
import type { AgentFlags } from "../flags.ts";
import type { Project } from "../project.ts";
import { openHistory } from "./history.ts";
import { mainModel, openModels } from "./models.ts";
import { recordRun, type Request } from "./record-run.ts";
import { type Attendant, openTools } from "./tools.ts";

const SYSTEM_NAMES: Record<string, string> = { linux: "Linux", darwin: "macOS", windows: "Windows" };

/** The real team with its models, tools and history, ready for any number of runs. */
export interface Crew extends AsyncDisposable {
  /** The lead's model. It may be changed between runs. */
  model: string;
  history: History;
  /** The runs that `-c` or `-s` has the first one follow, oldest first. */
  earlier: Run[];
  run(request: Request): Promise<Thread>;
}

export async function openCrew(project: Project, flags: AgentFlags, attendant: Attendant): Promise<Crew> {
  const settings = await project.settings();
  await using opened = new AsyncDisposableStack();
  // Otherwise history waits until the settings have proved sound, so that a mistake in them creates nothing.
  const goesOn = flags.continue || flags.session !== undefined;
  const past = goesOn ? opened.use(await openHistory(project)) : undefined;
  const earlier = past ? await conversationSoFar(past, flags.session) : [];
  const model = await mainModel(
    settings,
    flags.model ?? ownModel(LEAD, settings.config.team),
    earlier.at(-1),
  );
  const { tools, environment } = opened.use(await openTools(project, settings, flags, attendant));
  const team = roster(settings.config, tools, {
    date: today(),
    system: SYSTEM_NAMES[Deno.build.os] ?? Deno.build.os,
    folder: workspacePath(project.root, project.start),
    projectNotes: await readProjectNotes(environment),
  });
  const history = past ?? opened.use(await openHistory(project));
  const owned = opened.move();
  const crew: Crew = {
    model,
    history,
    earlier,
    async run(request) {
      const members = team.members(crew.model);
      const models = members.map(({ model }) => model).filter((id) => id !== crew.model);
      const connect = await openModels(settings, [crew.model, ...models], flags.maxCost !== undefined);
      const box = withVerify(toolbox(team.tools, environment), environment);
      return recordRun(
        {
          members,
          model: (task) => connect(task.model),
          toolbox: () => box,
          verify: settings.config.verify,
          limits: limits(flags.maxSteps, flags.maxCost),
        },
        request,
        history,
        settings,
      );
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
  return crew;
}

/** The last run of a session, or of any, that a new run may follow, with those before it. Oldest first. */
async function conversationSoFar(history: History, session: string | undefined): Promise<Run[]> {
  const last = await lastFinished(history, session);
  const run = last && await history.run(last.id);
  return run ? [...(await history.thread(run)).earlier, run] : [];
}

/** A run that is still going has half a conversation, which no replay could rebuild. */
async function lastFinished(history: History, session: string | undefined): Promise<RunSummary | undefined> {
  for (let limit = 1;; limit *= 8) {
    const runs = await history.runs({ session, withoutReplays: true, limit });
    const finished = runs.find(({ status }) => status !== "running");
    if (finished || runs.length < limit) return finished;
  }
}
