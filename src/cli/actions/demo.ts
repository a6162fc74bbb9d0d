import { limits } from "../../agent/limits.ts";
import { roster } from "../../agent/team.ts";
import { unsupportedClaims } from "../../analysis/claims.ts";
import { findings } from "../../analysis/findings.ts";
import { explain } from "../../analysis/why/why.ts";
import { failureOf, isPermitted, UsageError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { join } from "../../base/path.ts";
import { Secrets } from "../../base/secrets.ts";
import type { Thread } from "../../record/thread.ts";
import { DEMO_CLAIMS, DEMO_FILES, DEMO_MORAL, DEMO_REPLIES, DEMO_TASK } from "../../replay/demo-script.ts";
import { recordedModel } from "../../replay/recording.ts";
import { openHistory } from "../../session/history.ts";
import { Project } from "../../session/project.ts";
import { recordRun } from "../../session/record-run.ts";
import { openTools } from "../../session/tools.ts";
import { mergeConfigs, type Settings } from "../../settings/settings.ts";
import { Variables } from "../../settings/variables.ts";
import { toolbox } from "../../tools/toolbox.ts";
import { claimLines } from "../../views/terminal/activity.ts";
import { inert, pad, wrap } from "../../views/terminal/text.ts";
import { renderTrace } from "../../views/terminal/trace.ts";
import { renderClaims } from "../../views/terminal/why.ts";
import { makeDataFolder } from "../../workspace/paths.ts";
import { openProject, showProjectEvent } from "../events.ts";
import { stdout } from "../output.ts";
import { writeTracePage } from "../trace-page.ts";

const PROSE_WIDTH = 78;

const HISTORY_ELSEWHERE =
  "Unset IVRALO_DATABASE_URL first: while it is set, these commands use PostgreSQL, " +
  "and the demo's run is not there.";

const TO_TRY = {
  "ivralo trace --request last": "what the model saw",
  "ivralo replay --offline": "the same run again",
  "ivralo doctor": "is a real model ready?",
  [`ivralo run "${DEMO_TASK}"`]: "does yours do better?",
};

export async function demo({ directory }: { directory?: string }): Promise<void> {
  const project = makeDemoWorkspace(directory);
  const thread = await playRun(project);
  const { run } = thread;
  const page = await writeTracePage(project, thread);
  const { style } = stdout;
  const say = (text: string): string => wrap([{ text }], Math.min(PROSE_WIDTH, style.width - 1)).join("\n");
  const typed = (command: string): string => `${style.dim("$")} ${style.bold(style.cyan(command))}`;
  const widest = Math.max(...Object.keys(TO_TRY).map(({ length }) => length));

  const scenes = [
    [say("The model's replies in this demo are a recording. The loop, the tools and the history are real.")],
    [
      typed(`ivralo run "${DEMO_TASK}"`),
      run.answer,
      ...claimLines(run, await unsupportedClaims(thread), style),
    ],
    [say("It sounds sure, but two of its claims have nothing behind them. What did it do?")],
    [typed("ivralo trace"), renderTrace(run, await findings(run, () => thread), style, false)],
    [say("A read failed. So where do the numbers come from?")],
    ...Object.values(DEMO_CLAIMS).map((claim) => [
      typed(`ivralo why ${claim}`),
      renderClaims(run, explain(thread, claim), style),
    ]),
    [say(DEMO_MORAL)],
    ["The same run as a page, to open in a browser:", `  ${style.cyan(inert(page ?? ""))}`],
    [
      "Try next:",
      `  cd "${inert(project.root)}"`,
      ...Object.entries(TO_TRY).map(([command, gives]) =>
        `  ${pad(command, widest)}  ${style.dim(`# ${gives}`)}`
      ),
    ],
    ...await usesPostgres(project.root) ? [[say(HISTORY_ELSEWHERE)]] : [],
  ];
  stdout.line(scenes.map((scene) => scene.join("\n")).join("\n\n"));
}

/** The demo has no settings, but the commands that it suggests have the user's. */
async function usesPostgres(directory: string): Promise<boolean> {
  const { settings } = await openProject({ directory }).survey();
  return settings.variables.find("IVRALO_DATABASE_URL") !== undefined;
}

async function playRun(project: Project): Promise<Thread> {
  const settings = await project.settings();
  await using opened = await openTools(project, { readOnly: true });
  await using history = await openHistory(project);
  const model = recordedModel("demo/recording", [...DEMO_REPLIES]);
  const team = {
    members: roster(settings.config, opened.tools).members(model.id),
    model: () => Promise.resolve(model),
    toolbox: () => toolbox(opened.tools, opened.environment),
    limits: limits(),
  };
  const request = { session: "demo", prompt: DEMO_TASK, earlier: [], signal: new AbortController().signal };
  return await recordRun(team, request, history, project.emit);
}

/** Has no settings at all, so the demo is the same for everyone and reaches no database, collector or server. */
class DemoProject extends Project {
  override async settings(): Promise<Settings> {
    const [variables, config] = [new Variables([]), mergeConfigs({})];
    return { variables, config, secrets: await this.secrets(), requireTrust: () => Promise.resolve() };
  }

  override database(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  override secrets(): Promise<Secrets> {
    return Promise.resolve(new Secrets([]));
  }
}

/** Puts the sample files in a folder, or in a new temporary one. It replaces no file. */
function makeDemoWorkspace(chosen: string | undefined): Project {
  try {
    const directory = chosen ?? temporaryFolder();
    const missing = Object.entries(DEMO_FILES).filter(([name, text]) =>
      isMissing(join(directory, name), text)
    );
    Deno.mkdirSync(directory, { recursive: true });
    makeDataFolder(directory);
    for (const [name, text] of missing) {
      Deno.writeTextFileSync(join(directory, name), text, { createNew: true });
    }
    return new DemoProject({ directory }, showProjectEvent);
  } catch (error) {
    throw new UsageError(
      `Cannot make the sample workspace: ${failureOf(error).message}\nName another folder with -C.`,
    );
  }
}

/** The sandboxed build may write only under the current folder. */
function temporaryFolder(): string {
  return Deno.makeTempDirSync({
    prefix: "ivralo-demo-",
    dir: isPermitted({ name: "write" }) ? undefined : ".",
  });
}

/** False where an earlier demo left this very file. */
function isMissing(path: string, text: string): boolean {
  const entry = entryAt(path);
  if (!entry) return true;
  if (entry.isFile && entry.size === text.length && Deno.readTextFileSync(path) === text) return false;
  throw new Error(`${path} exists, and is left as it is.`);
}
