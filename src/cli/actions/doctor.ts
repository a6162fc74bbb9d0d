import { LEAD, ownModel } from "../../agent/team.ts";
import { type Check, runChecks, TIMEOUT_MS } from "../../doctor/check.ts";
import { checkModels, checkOllama } from "../../doctor/models.ts";
import {
  checkMcp,
  checkPermissions,
  checkSandbox,
  checkTracing,
  describeSettings,
} from "../../doctor/setup.ts";
import { checkDisk, describeHistory } from "../../doctor/storage.ts";
import type { Step } from "../../record/schema.ts";
import { historyHealth, readHistory } from "../../session/history.ts";
import { mainModel, namedModel } from "../../session/models.ts";
import type { Project } from "../../session/project.ts";
import { shellSettings } from "../../session/tools.ts";
import { parseModelId, providerAccess } from "../../settings/model-settings.ts";
import { jsonText } from "../../views/json.ts";
import { renderChecks } from "../../views/terminal/lists.ts";
import { openProject } from "../events.ts";
import { EXIT, type ExitStatus, stdout } from "../output.ts";

const RECENT_RUNS = 10;

export async function doctor(
  flags: { model?: string; json?: boolean; trust?: boolean; directory?: string },
): Promise<ExitStatus> {
  const model = flags.model === undefined ? undefined : parseModelId(flags.model, "--model").id;
  const checks = await runChecks(await checksOf(openProject(flags), model));
  stdout.line(flags.json ? jsonText({ checks }) : renderChecks(checks, stdout.style));
  return checks.every(({ ok }) => ok) ? EXIT.done : EXIT.failed;
}

async function checksOf(project: Project, model: string | undefined): Promise<Record<string, Check>> {
  const { settings, values, untrusted, problems } = await project.survey();
  const { variables, config: { team } } = settings;
  const leadModel = (): string | undefined => model ?? ownModel(LEAD, team);
  const memberModels = (): string[] =>
    Object.keys(team).flatMap((name) => name === LEAD ? [] : ownModel(name, team) ?? []);
  const health = historyHealth(project, TIMEOUT_MS / 2);
  return {
    disk: (signal) => checkDisk(project.root, health, signal),
    ollama(signal) {
      // With no model named, a run looks for one on Ollama.
      const lead = namedModel(settings, leadModel()) ?? "ollama/any";
      const access = providerAccess(variables, "ollama", parseModelId(lead, "The model").provider);
      const isNeeded = [lead, ...memberModels()].some((id) => id.startsWith("ollama/"));
      return checkOllama({ access, isNeeded, recentSteps: () => recentSteps(project) }, signal);
    },
    tracing: () => checkTracing(variables),
    model: async (signal) =>
      checkModels(variables, await mainModel(project, settings, leadModel()), memberModels(), signal),
    history: async () => describeHistory(await health),
    sandbox: () => checkSandbox(shellSettings(project, settings)),
    permissions: checkPermissions,
    settings: () => describeSettings(values, untrusted, problems),
    mcp: (signal) => checkMcp(project, settings, signal),
  };
}

async function recentSteps(project: Project): Promise<Step[]> {
  await using history = await readHistory(project);
  const summaries = await history?.runs({ withoutReplays: true, limit: RECENT_RUNS }) ?? [];
  const runs = await Promise.all(summaries.map(({ id }) => history?.run(id)));
  return runs.flatMap((run) => run?.steps ?? []);
}
