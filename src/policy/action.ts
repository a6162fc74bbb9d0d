import type { Decision } from "../record/tool-step.ts";

/** Whether commands run in the system's sandbox; if not, whether the user chose that. */
export type Confinement = "sandbox" | "waived" | "missing";

/** What a tool call would do. Paths are absolute, with links resolved. */
export type Action =
  | { kind: "read" | "write"; path: string }
  | {
    kind: "command";
    command: string;
    network: boolean;
    confinement: Confinement;
    /** Resolves a path that the command names, against the workspace and through links. */
    resolve(path: string): string;
  }
  | { kind: "fetch"; url: URL }
  | { kind: "mcp"; server: string; tool: string }
  /** Handing a task to a member, whose own calls are judged in their turn. */
  | { kind: "delegate" };

/** What a run may do. */
export interface Rules {
  root: string;
  home: string | undefined;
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

export const allow = decision("allow");
export const ask = decision("ask");
export const refuse = decision("refuse");
