import type { Observer } from "../../record/recorder.ts";
import type { Settings } from "../../settings/settings.ts";

/** Sends one run's spans as it goes. Disposing of it sends the rest. */
export interface Tracing extends AsyncDisposable {
  observer: Observer;
}

export function openTracing(_settings: Settings): Promise<Tracing | undefined> {
  return Promise.resolve(undefined);
}
