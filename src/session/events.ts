// All that a session tells its front end. A question carries the function that answers it.
import type { RunEvent } from "../record/recorder.ts";
import type { ToolStep } from "../record/schema.ts";
import type { TrustRequest } from "../settings/trust-requests.ts";
import type { ApprovalRequest, Consent } from "../tools/toolbox.ts";

export type SessionEvent =
  | RunEvent
  /** What a slow call is doing, or the last lines of a command that is still running. */
  | { type: "progress" | "output"; step: ToolStep; text: string }
  | { type: "notice" | "warning"; text: string }
  /** One comes at a time. It is withdrawn when its `signal` aborts. */
  | ApprovalRequest & { type: "approval"; answer(consent: Consent): void }
  | { type: "trust"; requests: TrustRequest[]; answer(trusted: boolean): void };

export type SessionListener = (event: SessionEvent) => void;
