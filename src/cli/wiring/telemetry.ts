import { failureOf } from "../../base/errors.ts";
import type { Observer } from "../../record/recorder.ts";
import type { Run } from "../../record/schema.ts";
import type { Settings } from "../../settings/settings.ts";
import { warn } from "../output.ts";

/** Sends one run's spans as it goes. Disposing of it sends the rest. */
export interface Tracing extends AsyncDisposable {
  observer: Observer;
}

/** Undefined where tracing is off, or cannot work. It never stops a run. */
export async function openTracing(settings: Settings, earlier: Run[]): Promise<Tracing | undefined> {
  if (!settings.variables.find("IVRALO_OTEL_ENDPOINT")) return undefined;
  try {
    const { traceLive } = await import("../../telemetry/sender.ts");
    return await traceLive(settings, earlier, warn);
  } catch (error) {
    warn(`This run is not traced. ${failureOf(error).message}`);
  }
}
