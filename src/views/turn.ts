import type { Finding } from "../analysis/finding.ts";
import { findings } from "../analysis/findings.ts";
import type { Run, Thread } from "../record/run.ts";

/** A run with what has been worked out about it, for a page or a document. */
export interface Turn {
  run: Run;
  findings: Finding[];
}

export function turnOf(thread: Thread): Turn {
  return { run: thread.run, findings: findings(thread) };
}
