import { doRun, type Team } from "../../agent/loop.ts";
import { type NewRun, type Observer, Recorder } from "../../record/recorder.ts";
import type { Run, Thread } from "../../record/schema.ts";
import type { Settings } from "../../settings/settings.ts";
import type { History } from "../../store/history.ts";
import { openTracing } from "./telemetry.ts";

export interface Request extends Pick<NewRun, "session" | "prompt"> {
  /** The runs that this one follows, oldest first. */
  earlier: Run[];
  replayOf?: string;
  observer: Observer;
  signal: AbortSignal;
}

/** Has a team do a request, with history and tracing listening. Without `settings`, nothing is traced. */
export async function recordRun(
  team: Team,
  { session, prompt, earlier, replayOf, observer, signal }: Request,
  history: History,
  settings?: Settings,
): Promise<Thread> {
  await using tracing = settings && await openTracing(settings, earlier);
  const fields = {
    session,
    prompt: settings?.secrets.mask(prompt) ?? prompt,
    follows: earlier.at(-1)?.id ?? null,
    replayOf: replayOf ?? null,
  };
  const recorder = new Recorder(
    fields,
    history.writer(),
    tracing ? [observer, tracing.observer] : [observer],
  );
  return { run: await doRun({ ...team, recorder, signal }, earlier), earlier };
}
