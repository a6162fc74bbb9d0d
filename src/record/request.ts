import { sha256 } from "../base/bytes.ts";
import { Failed } from "../base/errors.ts";
import type { Run, SentRequest } from "./schema.ts";
import type { Thread } from "./thread.ts";

/** What follows the last message in every body. */
export const BODY_TAIL = "]}";

/** The `url` of a request that was sent nowhere, and answered from a recording. */
export const RECORDING_URL = "recording";

/** All the messages of a request, gathered from the requests that it builds on. */
export function requestMessages({ run, earlier }: Thread, request: SentRequest): unknown[] {
  const runs = new Map([...earlier, run].map((each) => [each.id, each]));
  const parts: unknown[][] = [];
  const visited = new Set<SentRequest>();
  let home: Run | undefined = run;
  let wanted = Infinity;
  for (;;) {
    const { base, added } = request;
    const kept = base?.kept ?? 0;
    if (wanted > kept) parts.push(added.slice(0, wanted - kept));
    if (!base) return parts.reverse().flat();
    wanted = Math.min(wanted, kept);
    visited.add(request);
    if (base.run) home = runs.get(base.run);
    const step = home?.steps[base.step - 1];
    if (step?.kind !== "model" || !step.request || visited.has(step.request)) {
      throw new Failed("NOT_FOUND", "This request builds on an earlier one that is not in the record.");
    }
    request = step.request;
  }
}

/** A request's body. `exact` says that it has the hash of what was sent, which a redacted export need not. */
export async function rebuildBody(
  thread: Thread,
  request: SentRequest,
): Promise<{ bytes: Uint8Array<ArrayBuffer>; exact: boolean }> {
  const messages = requestMessages(thread, request).map((message) => JSON.stringify(message));
  const bytes = new TextEncoder().encode(request.head + messages.join(",") + BODY_TAIL);
  return { bytes, exact: await sha256(bytes) === request.sha256 };
}
