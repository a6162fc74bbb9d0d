import { dirname, join } from "node:path";
import { limits } from "../../agent/limits.ts";
import { roster } from "../../agent/roster.ts";
import { DEMO_FILES, DEMO_REPLIES, DEMO_TASK } from "../../replay/demo-script.ts";
import { recordedModel } from "../../replay/recorded-model.ts";
import { toolbox } from "../../tools/toolbox.ts";
import { makeDataFolder } from "../../workspace/root.ts";
import { cancellation } from "../cancellation.ts";
import { stdout } from "../output.ts";
import { Project } from "../project.ts";
import { openHistory } from "../wiring/history.ts";
import { recordRun } from "../wiring/record-run.ts";
import { openTools } from "../wiring/tools.ts";
import { trace } from "./trace.ts";

export async function demo(
  { directory = Deno.makeTempDirSync({ prefix: "ivralo-demo-" }) }: { directory?: string },
): Promise<void> {
  for (const [path, text] of Object.entries(DEMO_FILES)) {
    Deno.mkdirSync(dirname(join(directory, path)), { recursive: true });
    Deno.writeTextFileSync(join(directory, path), text, { createNew: true });
  }
  makeDataFolder(directory);
  stdout.line(
    `The loop, tools and history are real, in ${directory}. The model's replies are a recording.\n`,
  );

  const project = new Project({ directory });
  const settings = await project.settings();
  await using opened = await openTools(project, settings, {}, { progress() {} });
  await using history = await openHistory(project);
  using cancel = cancellation();
  const box = toolbox(opened.tools, opened.bench);
  const model = recordedModel("demo/recording", DEMO_REPLIES);
  const team = {
    members: roster(settings.config, opened.tools).members(model.id),
    model: () => Promise.resolve(model),
    toolbox: () => box,
    limits: limits(),
  };
  const request = { session: "demo", prompt: DEMO_TASK, earlier: [], observer() {}, signal: cancel.signal };
  await recordRun(team, request, history, settings);
  await trace({ directory });
}
