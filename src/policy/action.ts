import { MASK } from "../base/secrets.ts";
import type { Decision } from "../record/schema.ts";

/** Whether commands run in the system's sandbox; if not, whether the user chose that. */
export type Confinement = "sandbox" | "waived" | "missing";

/** What a tool call would do. Paths are absolute, with links resolved. */
export type Action =
  | {
    kind: "read" | "write";
    path: string;
    /** Set where the call spells out a path outside the workspace: in the commands' temporary folder, or not. */
    outside?: "temporary" | "named";
  }
  | {
    kind: "command";
    command: string;
    network: boolean;
    confinement: Confinement;
    /** It asks to run outside a sandbox that works. */
    leavesSandbox?: boolean;
    /** A port of the sandbox that it would open to the user. */
    port?: number;
    /** Resolves a path that the command names, against the workspace and through links. */
    resolve(path: string): string;
  }
  | { kind: "fetch"; url: URL }
  | { kind: "mcp"; server: string; tool: string; writesMask?: boolean }
  /** Reading, awaiting or stopping a background command, which was judged when it started. */
  | { kind: "job" }
  /** Handing a task to a member, whose own calls are judged in their turn. */
  | { kind: "delegate" };

export type CommandAction = Extract<Action, { kind: "command" }>;

/** What a run may do, and where. */
export interface Rules {
  platform: typeof Deno.build.os;
  root: string;
  home: string | undefined;
  /** The user's own ivralo settings, which a broad workspace may hold. */
  settingsFolder: string | undefined;
  /** Where the credentials in the home folder really are, since some may be links. */
  credentials?(): string[];
  /** Where history and checkpoints are, which may be outside the workspace. */
  privateFolder: string | undefined;
  /** What a folder holds, for judging globs and searches. Throws where it is no folder. */
  list(folder: string): Iterable<Deno.DirEntry>;
  yes: boolean;
  readOnly: boolean;
  allowShellNet: boolean;
  hosts: string[];
  /** Commands that begin with these words need no approval. */
  allow: string[];
  refuse: string[];
}

const decision = (verdict: Decision["verdict"]) => (rule: string, reason: string): Decision => ({
  verdict,
  rule,
  reason,
});

/** The rule that allows a command which is known only to read. */
export const READ_ONLY_COMMAND = "read-only-command";

/** Each such call needs a yes of its own, since what a command runs can change between two of them. */
export const LEAVE_SANDBOX = "leave-sandbox";

export const allow = decision("allow");
export const ask = decision("ask");
export const refuse = decision("refuse");

export const MASKED_VALUE = refuse(
  "masked-value",
  `${MASK} is not the real value, and this could write it in that value's place. ` +
    "Use edit_file on the text around it",
);
