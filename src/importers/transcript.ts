// What an importer makes of a log: the conversation in order, in no agent's format and not yet cut into runs.
import type { Failure } from "../base/errors.ts";
import type { ToolKind } from "../record/call.ts";
import type { ImagePart, ModelStep, ToolStep } from "../record/schema.ts";
import type { Environment } from "../settings/folders.ts";

export interface Transcript {
  /** The agent's own id for the session. */
  id: string;
  /** The folder that the agent was started in. */
  folder?: string;
  version?: string;
  /** What a subagent is called. */
  name?: string;
  entries: Entry[];
}

export type Entry = Prompt | Said | Request | Summary | Stop;

/** Begins a turn. */
export interface Prompt {
  kind: "prompt";
  /** Unique among all of the agent's logs, and the same in a fork's copy. */
  id: string;
  at: number;
  text: string;
  images?: ImagePart[];
  /** Where the user went back: the prompt of the turn that this one goes on from, or null for none. */
  follows?: Prompt | null;
}

/**
 * `steering` is what the user said in mid-turn. A `note` is the agent's own word to the model, or another
 * model's. `context` is what the agent loaded for the model, such as a project's instructions.
 */
export interface Said {
  kind: "steering" | "note" | "context";
  at: number;
  text: string;
  images?: ImagePart[];
}

export interface Request extends Pick<ModelStep, "usage" | "cost" | "window" | "retryWaitMs"> {
  kind: "request";
  model?: string;
  /** Where the log has none, the end of what came before stands for it. */
  startedAt?: number;
  at: number;
  text: string;
  reasoning?: string;
  calls: LoggedCall[];
  failure?: Failure;
  /** The HTTP status of a failure. */
  status?: number;
  cutOff?: boolean;
  /** The log shows that the turn was not over with this reply. */
  isUnfinished?: boolean;
  /** Its reply is no part of the conversation, as that to a request for a summary is not. */
  isAside?: boolean;
}

export interface Summary {
  kind: "summary";
  at: number;
  text: string;
  /** The first entry that the model still got as it was. */
  keptFrom?: Entry;
}

/** The end of a turn, where its last reply does not show it. */
export interface Stop {
  kind: "stop";
  at: number;
  failure?: Failure;
  answer?: string;
}

export interface LoggedCall extends Pick<ToolStep, "exitCode" | "outputBytes" | "images" | "remarks"> {
  /** Null for work that no call of the model's names, such as a command that a script ran. */
  id: string | null;
  name: string;
  args: unknown;
  /** In place of the importer's entry for `name`. */
  tool?: Tool;
  /** In place of what the arguments say. */
  subject?: string;
  startedAt?: number;
  endedAt?: number;
  /** What the model was given. Absent where the log has no result. */
  shown?: string;
  /** What the tool printed, where the log has that apart. */
  output?: string;
  isError?: boolean;
  /** The first line of the file that a read shows. */
  line?: number;
  /** A unified diff. Whatever stands before its first hunk is ignored. */
  patch?: string;
  /** On the call that started it, and on no later one that gave it more work. */
  subagent?: Transcript;
}

export type Tool = ToolKind & Pick<ToolStep, "layout">;

/** A session on the disk. */
export interface LogFile {
  path: string;
  modifiedAt: number;
  /** Which session, where a file holds many. */
  session?: string;
}

export interface Search {
  /** The workspace. */
  root: string;
  home: string;
  environment: Environment;
}

export interface Importer {
  title: string;
  /** Whose list prices apply, where its logs have no cost. */
  vendor?: string;
  tools: Map<string, Tool>;
  /** The whole lines that the agent adds to a tool's output. */
  remarks: RegExp;
  /** Whether a file that begins so is a log of this agent's. */
  recognises(head: string): boolean;
  /** The logs that may be the workspace's, as far as can be told without opening them. */
  candidates(search: Search): LogFile[] | Promise<LogFile[]>;
  /** Whether a candidate is a session, and no subagent's, that was started in `root` or beneath it. */
  belongsTo?(log: LogFile, root: string): boolean;
  read(log: LogFile, root: string): Transcript;
}

export function tool(kind: Tool["kind"], key: string, layout?: Tool["layout"]): Tool {
  return { kind, keys: [key], layout };
}
