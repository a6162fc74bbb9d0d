// The real tools under the real policy, called without a model.
import { Secrets } from "../../src/base/secrets.ts";
import type { Rules } from "../../src/policy/action.ts";
import { BUILT_IN_TOOLS } from "../../src/tools/built-in.ts";
import { toolbox, type ToolEnvironment } from "../../src/tools/toolbox.ts";

export interface MemberOptions {
  room?: number;
  signal?: AbortSignal;
  rules?: Partial<Rules>;
  secrets?: Record<string, string>;
  approve?: ToolEnvironment["approve"];
  progress?: (text: string) => void;
}

/** A member who makes calls in a workspace, and remembers which files it has fileCalls. */
export function memberIn({ root, home }: { root: string; home: string }, options: MemberOptions = {}) {
  const { room = 50_000, signal = new AbortController().signal, approve, progress = () => {} } = options;
  const rules = { root, home, yes: !approve, hosts: [], allow: [], refuse: [], ...options.rules };
  const secrets = new Secrets(Object.entries(options.secrets ?? {}));
  const tools = toolbox(
    BUILT_IN_TOOLS,
    { rules, secrets, approve, report: ({ text }) => progress(text) } as unknown as ToolEnvironment,
  );
  const fileCalls = [];
  const delegate = () => Promise.reject(new Error("there is no team"));

  return async function call(name: string, args: unknown = {}) {
    const prepared = await tools.prepare(name, args, { member: "lead", signal, room, fileCalls, delegate });
    const outcome = await prepared.run();
    if (outcome.source?.hash && !outcome.failure) fileCalls.push({ name, ...outcome });
    return outcome;
  };
}
