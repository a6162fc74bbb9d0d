// How each real agent is pointed at a scripted model, and what it calls its tools.
import { join } from "node:path";

const installed = (path: string) => join(Deno.env.get("AGENT_MODULES") ?? "", path);
const NODE = installed(`node-linux-${process.arch}/bin/node`);
const TRIPLE = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-musl`;

/** The window of each model that has to be told of one. */
const WINDOW = 200_000;
const FULL_WINDOW = 195_000;

const call = (name: string, args: unknown, more = {}) => ({ name, args, ...more });
const patch = (file: string, from: string, to: string) =>
  `*** Begin Patch\n*** Update File: ${file}\n@@\n-${from}\n+${to}\n*** End Patch`;

const claude = {
  fullWindow: FULL_WINDOW,
  summary: (text) => `<summary>${text}</summary>`,
  files: () => ({}),
  env: (origin) => ({
    ANTHROPIC_BASE_URL: origin,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    CLAUDE_CODE_AUTO_COMPACT_WINDOW: String(WINDOW),
  }),
  command: (prompt, goesOn) => [
    installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`),
    ...["--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read,Edit,Write,Agent"],
    ...["--model", "claude-sonnet-4-5", ...goesOn ? ["--continue"] : [], "-p", prompt],
  ],
  read: (file_path) => call("Read", { file_path }),
  shell: (command) => call("Bash", { command }),
  edit: (file_path, old_string, new_string) => call("Edit", { file_path, old_string, new_string }),
  delegate: (prompt) => [
    call("Agent", {
      description: "Count",
      prompt,
      subagent_type: "general-purpose",
      run_in_background: false,
    }),
  ],
};

const codex = {
  fullWindow: FULL_WINDOW,
  model: 'model = "scripted"',
  files(origin) {
    const config = `${this.model}
      model_provider = "mock"
      model_context_window = ${WINDOW}
      check_for_update_on_startup = false
      analytics.enabled = false
      feedback.enabled = false
      features.plugins = false
      otel.metrics_exporter = "none"
      [model_providers.mock]
      name = "mock"
      base_url = "${origin}/v1"
      wire_api = "responses"
      env_key = "MOCK_KEY"`;
    return { ".codex/config.toml": config };
  },
  env: () => ({ MOCK_KEY: "dummy" }),
  command: (prompt, goesOn) => [
    installed(`@openai/codex-linux-${process.arch}/vendor/${TRIPLE}/bin/codex`),
    ...["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access"],
    ...[...goesOn ? ["resume", "--last"] : [], prompt],
  ],
  read: (file) => call("exec_command", { cmd: `cat ${file}` }),
  shell: (cmd) => call("exec_command", { cmd }),
  edit: (...change) => call("exec_command", { cmd: `apply_patch <<'EOF'\n${patch(...change)}\nEOF` }),
  delegate: (message) => [
    call("spawn_agent", { message }, { namespace: "multi_agent_v1" }),
    (request: string) => {
      const targets = request.match(/agent_id\W+([\w-]{36})/)!.slice(1);
      return call("wait_agent", { targets }, { namespace: "multi_agent_v1" });
    },
  ],
};

const script = (source: string) => call("exec", source, { isCustom: true });
const printsOutputOf = (cmd: string) => script(`text(await tools.exec_command(${JSON.stringify({ cmd })}));`);

/** Codex's own models call its tools from JavaScript. */
const codexScripts = {
  ...codex,
  model: "",
  read: (file) => printsOutputOf(`cat ${file}`),
  shell: printsOutputOf,
  edit: (...change) => script(`text(await tools.apply_patch(${JSON.stringify(patch(...change))}));`),
  delegate: (message) => [
    call("spawn_agent", { message, task_name: "counter", fork_turns: "none" }, {
      namespace: "collaboration",
    }),
    call("wait_agent", {}, { namespace: "collaboration" }),
  ],
};

const pi = {
  fullWindow: FULL_WINDOW,
  files(origin) {
    const cost = { input: 1, output: 10, cacheRead: 1, cacheWrite: 1 };
    const models = [{ id: "scripted", contextWindow: WINDOW, cost }];
    const mock = { baseUrl: `${origin}/v1`, api: "openai-completions", apiKey: "dummy", models };
    return {
      ".pi/agent/models.json": { providers: { mock } },
      ".pi/agent/settings.json": { compaction: { keepRecentTokens: 1 }, retry: { baseDelayMs: 10 } },
    };
  },
  env: () => ({ PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" }),
  command: (prompt, goesOn) => [
    ...[NODE, installed("@earendil-works/pi-coding-agent/dist/bundle/cli.js")],
    ...["--model", "mock/scripted", "--print", ...goesOn ? ["--continue"] : [], prompt],
  ],
  read: (path) => call("read", { path }),
  shell: (command) => call("bash", { command }),
  edit: (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] }),
};

const opencode = {
  fullWindow: FULL_WINDOW,
  files(origin) {
    const cost = { input: 1, output: 10, cache_read: 1 };
    const mock = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${origin}/v1`, apiKey: "dummy" },
      models: { scripted: { limit: { context: WINDOW, output: 8192 }, cost } },
    };
    return {
      ".config/opencode/opencode.json": { model: "mock/scripted", provider: { mock }, share: "disabled" },
      // These two tell it that its plugin is installed.
      ".config/opencode/package-lock.json": {
        packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
      },
      ".config/opencode/node_modules/.keep": "",
    };
  },
  env: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  }),
  command: (prompt, goesOn) => [
    installed(`opencode-linux-${process.arch}/bin/opencode`),
    ...["run", "--auto", ...goesOn ? ["--continue"] : [], prompt],
  ],
  read: (filePath) => call("read", { filePath }),
  shell: (command) => call("bash", { command, description: "Run it" }),
  edit: (filePath, oldString, newString) => call("edit", { filePath, oldString, newString }),
  delegate: (prompt) => [call("task", { description: "Count", prompt, subagent_type: "general" })],
};

const gemini = {
  fullWindow: 900_000,
  summary: (text) => `<state_snapshot>${text}</state_snapshot>`,
  files: () => ({
    ".gemini/settings.json": {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
    },
  }),
  env: (origin) => ({
    GEMINI_API_KEY: "dummy",
    GOOGLE_GEMINI_BASE_URL: origin,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
  }),
  command: (prompt, goesOn) => [
    ...[NODE, installed("@google/gemini-cli/bundle/gemini.js"), "--yolo", "--model", "gemini-2.5-pro"],
    ...[...goesOn ? ["--resume", "latest"] : [], "-p", prompt],
  ],
  read: (file_path) => call("read_file", { file_path }),
  shell: (command) => call("run_shell_command", { command }),
  edit: (file_path, old_string, new_string) =>
    call("replace", { file_path, old_string, new_string, instruction: "Change it." }),
  delegate: (prompt) => [call("invoke_agent", { agent_name: "generalist", prompt })],
  report: (response) => ({ calls: [call("complete_task", { result: { response } })] }),
};

export const PROGRAMS = { claude, codex, "codex-scripts": codexScripts, pi, opencode, gemini };
