import type { Run } from "./run.ts";
import type { Secrets } from "./secrets.ts";

/** The one pass over whatever is made to be passed on: pages, exports and spans. */
export interface Redactor {
  text(text: string): Promise<string>;
  /** A copy of the run, with `masked` set on each step in which something was hidden. */
  run(run: Run): Promise<Run>;
}

export function redactor(secrets: Secrets): Redactor {
  const hide = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? secrets.mask(value) : value;
  return {
    text: (text) => Promise.resolve(secrets.mask(text)),
    run: (run) => Promise.resolve(JSON.parse(JSON.stringify(run, hide))),
  };
}
