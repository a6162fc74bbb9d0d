// The flags that several commands share, and the parsers of their values.

interface Switch {
  kind: "boolean";
  brief: string;
  optional: true;
  withNegated: false;
}

interface Valued<T> {
  kind: "parsed";
  brief: string;
  placeholder: string;
  optional: true;
  parse: (text: string) => T;
}

export function toggle(brief: string): Switch {
  return { kind: "boolean", brief, optional: true, withNegated: false };
}

export function valued<T>(placeholder: string, brief: string, parse: (text: string) => T): Valued<T> {
  return { kind: "parsed", brief, placeholder, optional: true, parse };
}

export function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new Error("it must be a whole number from 1 up");
}

function dollars(text: string): number {
  const amount = Number(text.replace(/^\$/, ""));
  if (amount > 0 && Number.isFinite(amount)) return amount;
  throw new Error("it must be an amount of dollars, such as 0.50");
}

function sessionName(text: string): string {
  const name = text.trim().normalize();
  // deno-lint-ignore no-control-regex
  if (/^[^\x00-\x1f\x7f-\x9f]{1,100}$/.test(name)) return name;
  throw new Error("a session's name is 1 to 100 characters on one line");
}

export const directory = valued("DIR", "Start in this folder", String);
export const session = valued("NAME", "Use this session, not the one last run in", sessionName);
export const json = toggle("Print JSON");
export const model = valued("PROVIDER/NAME", "The model, such as ollama/qwen3:8b", String);
export const out = valued("FILE", "Where to write it; - is standard output", String);
export const noRedact = toggle("Leave tokens, keys and passwords in");
export const trust = toggle("Trust this workspace's settings, this once");

export const runArgument = {
  placeholder: "RUN",
  brief: "last (the default), eight or more characters of an id, or a JSON export",
  parse: String,
  optional: true,
} as const;

/** What `run` and the interactive session both take. */
export type AgentFlags = {
  directory?: string;
  session?: string;
  continue?: boolean;
  model?: string;
  yes?: boolean;
  readOnly?: boolean;
  allowNet?: readonly string[];
  allowShellNet?: boolean;
  noSandbox?: boolean;
  trust?: boolean;
  maxSteps?: number;
  maxCost?: number;
};

export const agentFlags = {
  continue: toggle("Go on from the last run"),
  session: valued("NAME", "Go on with this session, or start it", sessionName),
  model,
  yes: toggle("Allow edits and commands without asking"),
  readOnly: toggle("Refuse every change"),
  allowNet: { ...valued("HOSTS", "Hosts that read_url may fetch from", String), variadic: "," },
  allowShellNet: toggle("Let commands use the network without asking"),
  noSandbox: toggle("Run commands outside the system's sandbox"),
  trust,
  maxSteps: valued("N", "Stop after this many model requests (default 500)", wholeNumber),
  maxCost: valued("DOLLARS", "Stop once the run has cost this much", dollars),
  directory,
} as const;

export const agentAliases = { c: "continue", s: "session", m: "model", y: "yes", C: "directory" } as const;
