// Every command. The parser, help and completions all read this table.
import { EFFORTS } from "../settings/effort.ts";
import type { AgentFlags, Command, Context, ShellName } from "./command.ts";
import {
  age,
  AGENT_NAMES,
  command,
  dollars,
  firstMessage,
  optional,
  requestNumber,
  sessionName,
  shellName,
  SHELLS,
  toggle,
  valued,
  wholeNumber,
  word,
} from "./command.ts";

const directory = valued("DIR", "Start in this folder", String);
const session = valued("NAME", "Use this session, not the one last run in", sessionName);
const json = toggle("Print JSON");
const common = { session, json, directory };
const from = {
  kind: "enum",
  values: [...AGENT_NAMES, "all"],
  brief: "Read another agent's sessions of this workspace",
  optional: true,
} as const;
const model = valued("PROVIDER/NAME", "The model, such as ollama/qwen3:8b", String);
const out = valued("FILE", "Where to write it; - is standard output", String);
const noRedact = toggle("Leave tokens, keys and passwords in");
const trust = toggle("Trust this workspace's settings, this once");
const maxSteps = valued("N", "Stop after this many model requests (default 500)", wholeNumber);
const maxCost = valued("DOLLARS", "Stop once the run has cost this much", dollars);

const agentFlags = {
  continue: toggle("Go on from the last run"),
  session: { ...session, brief: "Go on with this session, or start it" },
  from: { ...from, brief: "Go on with another agent's last session, or the one that -s names" },
  model,
  effort: { kind: "enum", values: EFFORTS, brief: "How hard the model reasons", optional: true },
  yes: toggle("Allow edits and commands without asking"),
  readOnly: toggle("Refuse every change"),
  allowNet: { ...valued("HOSTS", "Hosts that read_url may fetch from", String), variadic: "," },
  allowShellNet: toggle("Let commands use the network without asking"),
  noSandbox: toggle("Run commands outside the system's sandbox"),
  trust,
  maxSteps,
  maxCost,
  directory,
} as const;

const aRun = optional("RUN", "last (the default), eight or more characters of an id, or a JSON export");

/** What runs where no command is named. */
export const INTERACTIVE = command({
  brief: "Start an interactive session.",
  examples: [],
  startsPrograms: true,
  parameters: { flags: agentFlags, positional: optional("MESSAGE", "The first message", firstMessage) },
  async action({ runCommand }: Context) {
    const { interactive } = await import("./interactive/interactive.ts");
    return (flags: AgentFlags, message?: string) => interactive(runCommand, flags, message);
  },
});

export const COMMANDS: Record<string, Command> = {
  run: command({
    brief: "Do one task. The answer goes to standard output, progress to standard error.",
    examples: [
      '"Which port does the server listen on?"',
      '--yes "Fix the failing test"',
      '-c "Now add a test for it"',
      '"Review this change" - < change.diff',
    ],
    startsPrograms: true,
    parameters: {
      flags: {
        ...agentFlags,
        strict: toggle("Send unsupported claims back to the model once; exit with 1 if any remain"),
        json: toggle("Print the whole run as JSON in place of the answer"),
      },
      positional: {
        kind: "array",
        parameter: word("TASK", "What to do. Piped input is added; - waits for it"),
      },
    },
    action: async () => (await import("./actions/run.ts")).run,
  }),
  trace: command({
    brief: "Show every step of a run, and what the model saw.",
    examples: ["last", "3f9a1c2e --step 4", "--request last --raw", "--html --out trace.html"],
    parameters: {
      flags: {
        full: toggle("Show all of every output"),
        step: valued("N", "Show all of one step", wholeNumber),
        request: valued("N", "Show the run's Nth model request, or the last", requestNumber),
        raw: toggle("With --request: print the body exactly as it was sent"),
        html: toggle("Write the trace as a page that stands alone"),
        out,
        otel: toggle("Send the run to IVRALO_OTEL_ENDPOINT as spans"),
        noRedact,
        from,
        ...common,
      },
      positional: aRun,
    },
    action: async () => (await import("./actions/trace.ts")).trace,
  }),
  why: command({
    brief: "Find the file and line, or the tool output, that a claim in the answer rests on.",
    examples: ["", '"127,460"', '"all tests pass" --run 3f9a1c2e'],
    parameters: {
      flags: { run: valued("RUN", "last (the default), an id or a JSON export", String), from, ...common },
      positional: optional("CLAIM", "A number or sentence of the answer; all of it by default"),
    },
    action: async () => (await import("./actions/why.ts")).why,
  }),
  changes: command({
    brief: "Show what a run changed in the workspace, as a diff.",
    examples: ["", "3f9a1c2e --json"],
    parameters: { flags: { ...common }, positional: aRun },
    action: async () => (await import("./actions/changes.ts")).changes,
  }),
  undo: command({
    brief: "Take back what a run changed. A second undo takes back the first.",
    examples: ["", "3f9a1c2e --yes"],
    parameters: { flags: { yes: toggle("Do it without being asked"), session, directory }, positional: aRun },
    action: async () => (await import("./actions/undo.ts")).undo,
  }),
  replay: command({
    brief: "Run a stored run again, with the answers that its tools gave last time.",
    examples: ["last", "3f9a1c2e --model ollama/qwen3:8b", "run.json --offline"],
    parameters: {
      flags: {
        offline: toggle("Play the recorded replies of the model too"),
        model,
        maxSteps,
        maxCost,
        trust,
        ...common,
      },
      positional: aRun,
    },
    action: async () => (await import("./actions/replay.ts")).replay,
  }),
  diff: command({
    brief: "Compare two runs.",
    examples: ["3f9a1c2e last", "run.json last"],
    parameters: {
      flags: { from, ...common },
      positional: { kind: "tuple", parameters: [word("RUN", "One run"), word("RUN", "The other")] },
    },
    action: async () => (await import("./actions/diff.ts")).diff,
  }),
  export: command({
    brief: "Write a whole conversation to one file.",
    examples: ["", "refactor --format md", "3f9a1c2e --only-run --out run.json"],
    parameters: {
      flags: {
        format: {
          kind: "enum",
          values: ["html", "md", "json"],
          brief: "html, unless --out ends in .md or .json",
          optional: true,
        },
        onlyRun: toggle("Just the run and those that it follows, not all of its session"),
        out,
        noRedact,
        from,
        session,
        directory,
      },
      positional: optional("last|SESSION|RUN", "The session, or a run in it"),
    },
    action: async () => (await import("./actions/export.ts")).exportSession,
  }),
  runs: command({
    brief: "List a session's runs, newest first.",
    examples: ["-n 5", "--all --failed", "-s refactor --json"],
    parameters: {
      flags: {
        limit: valued("N", "How many to list (default 20)", wholeNumber),
        all: toggle("From all sessions"),
        failed: toggle("Only runs that failed or were interrupted"),
        flagged: toggle("Only runs whose answer has an unsupported claim"),
        from,
        ...common,
      },
    },
    action: async () => (await import("./actions/lists.ts")).runs,
  }),
  sessions: command({
    brief: "List conversations, the most recently used first.",
    examples: ["", "-n 500 --json"],
    parameters: {
      flags: { limit: valued("N", "How many to list (default 50)", wholeNumber), from, json, directory },
    },
    action: async () => (await import("./actions/lists.ts")).sessions,
  }),
  search: command({
    brief: "Find runs by prompt, answer, command or tool output.",
    examples: ["connection refused", "-s refactor -n 5 parseConfig"],
    parameters: {
      flags: {
        limit: valued("N", "How many runs to list (default 20)", wholeNumber),
        session: { ...session, brief: "Look only in this session" },
        from,
        json,
        directory,
      },
      positional: { kind: "array", minimum: 1, parameter: word("WORDS", "What to look for") },
    },
    action: async () => (await import("./actions/search.ts")).search,
  }),
  hook: command({
    brief: "Check another agent's answer, as its end-of-turn hook.",
    examples: ["< event.json"],
    parameters: { flags: {} },
    action: async () => (await import("./actions/hook.ts")).hook,
  }),
  doctor: command({
    brief: "Check the machine, the model and the settings.",
    examples: ["", "--model ollama/qwen3:8b", "--json"],
    startsPrograms: true,
    parameters: { flags: { model, json, trust, directory } },
    action: async () => (await import("./actions/doctor.ts")).doctor,
  }),
  trust: command({
    brief: "Review and trust this workspace's own settings, and list the approvals kept for it.",
    examples: ["", "--yes", "--revoke"],
    parameters: {
      flags: {
        yes: toggle("Trust them without being asked"),
        revoke: toggle("Take back the kept approvals and mode"),
        directory,
      },
    },
    action: async () => (await import("./actions/trust.ts")).trust,
  }),
  prune: command({
    brief: "Remove old runs or a session from history.",
    examples: ["--older-than 30d", "-s scratch --yes"],
    parameters: {
      flags: {
        olderThan: valued("AGE", "Runs that began longer ago than this, such as 12h, 30d or 8w", age),
        session: { ...session, brief: "The runs of this session" },
        yes: toggle("Remove them; without it nothing is changed"),
        json,
        directory,
      },
    },
    action: async () => (await import("./actions/prune.ts")).prune,
  }),
  demo: command({
    brief: "See a run and its trace, with no model or key.",
    examples: ["", "-C ivralo-demo"],
    startsPrograms: true,
    parameters: {
      flags: {
        directory: { ...directory, brief: "Put the sample workspace here, not in a temporary folder" },
      },
    },
    action: async () => (await import("./actions/demo.ts")).demo,
  }),
  completions: command({
    brief: "Print a completion script for bash, zsh or fish.",
    examples: [
      "bash > ~/.local/share/bash-completion/completions/ivralo",
      'zsh > "${fpath[1]}/_ivralo"',
      "fish > ~/.config/fish/completions/ivralo.fish",
    ],
    parameters: {
      positional: {
        kind: "tuple",
        parameters: [{ placeholder: "SHELL", brief: SHELLS.join(", "), parse: shellName }],
      },
    },
    async action() {
      const { completions } = await import("./actions/completions.ts");
      return (_: Record<never, never>, shell: ShellName) => completions(shell, COMMANDS, INTERACTIVE);
    },
  }),
};
