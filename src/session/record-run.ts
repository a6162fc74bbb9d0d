import { doRun, type Team } from "../agent/loop.ts";
import { failureOf } from "../base/errors.ts";
import { Recorder } from "../record/recorder.ts";
import type { Run } from "../record/schema.ts";
import type { Thread } from "../record/thread.ts";
import type { Settings } from "../settings/settings.ts";
import type { History } from "../store/history.ts";
import type { Tracing } from "../telemetry/sender.ts";
import type { SessionListener } from "./events.ts";

export interface RunRequest extends Pick<Run, "session" | "prompt"> {
  /** The runs that this one follows, oldest first. */
  earlier: Run[];
  /** It goes on with its session's conversation, which two runs cannot do at once. */
  continues?: boolean;
  replayOf?: string;
  signal: AbortSignal;
}

/** Has a team do a request, with history and tracing listening. Without `settings`, nothing is traced. */
export async function recordRun(
  team: Team,
  { session, prompt, earlier, continues, replayOf, signal }: RunRequest,
  history: History,
  emit: SessionListener,
  settings?: Settings,
): Promise<Thread> {
  await using tracing = settings &&
    await openTracing(settings, earlier, (text) => emit({ type: "warning", text }));
  const fields = {
    session,
    prompt: settings?.secrets.mask(prompt) ?? prompt,
    follows: earlier.at(-1)?.id ?? null,
    replayOf: replayOf ?? null,
  };
  const recorder = new Recorder(
    fields,
    history.writer(continues),
    tracing ? [emit, tracing.observer] : [emit],
  );
  const thread = { run: recorder.run, earlier };
  await doRun({ ...team, recorder, thread, signal });
  return thread;
}

/** Undefined where tracing is off, or cannot work. It never stops a run. */
async function openTracing(
  settings: Settings,
  earlier: Run[],
  warn: (text: string) => void,
): Promise<Tracing | undefined> {
  if (!settings.variables.find("IVRALO_OTEL_ENDPOINT")) return undefined;
  try {
    const { traceLive } = await import("../telemetry/sender.ts");
    return await traceLive(settings, earlier, warn);
  } catch (error) {
    warn(`This run is not traced. ${failureOf(error).message}`);
  }
}
