import type { Finding } from "../analysis/finding.ts";
import { findings } from "../analysis/findings.ts";
import type { Thread } from "../record/run.ts";

/** A run with what has been worked out about it, for a page or a document. */
export interface Turn extends Thread {
  findings: Finding[];
}

export async function turnOf(thread: Thread): Promise<Turn> {
  return { ...thread, findings: await findings(thread.run, () => thread) };
}
