import { join } from "../base/path.ts";
import { waitAtMost } from "../base/time.ts";
import type { Confinement } from "../policy/action.ts";
import { KeptOutput } from "./kept-output.ts";
import type { CommandOptions, CommandResult, Shell, ShellSettings } from "./shell.ts";
import { deadline, Programs, UNATTENDED } from "./shell.ts";

/** How long output may trail the command's end. A background process can hold the pipes for ever. */
const TRAILING_MS = 200;

// The command travels in a variable, out of reach of Windows' rules for quoting arguments.
const SCRIPT = [
  "[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false)",
  "$ProgressPreference = 'SilentlyContinue'",
  // An exit from within would lose a table that is still being formatted.
  "$global:IvraloFailed = $false",
  "Invoke-Expression ($env:IVRALO_COMMAND + [char]10 + '$global:IvraloFailed = -not $?') | Out-Default",
  "if ($global:IvraloFailed) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }",
].join("; ");

/** Commands on Windows: a PowerShell for each, and no sandbox. */
export class PowerShell implements Shell {
  /** For the model, which must know what it can write. */
  readonly name: string;
  readonly #system: string;
  readonly #program: string;

  constructor(private readonly settings: ShellSettings) {
    const { root, environment } = settings;
    this.#system = join(environment.SystemRoot ?? environment.SYSTEMROOT ?? "C:\\Windows", "System32");
    const current = new Programs(root, environment).find("pwsh.exe");
    this.#program = current ?? join(this.#system, "WindowsPowerShell", "v1.0", "powershell.exe");
    this.name = current ? "PowerShell 7" : "Windows PowerShell 5.1 (no && or ||)";
  }

  confinement(): Promise<Confinement> {
    return Promise.resolve(this.settings.sandbox ? "missing" : "waived");
  }

  async run(command: string, options: CommandOptions): Promise<CommandResult> {
    using limit = deadline(options, () => this.#endTree(child.pid));
    const child = new Deno.Command(this.#program, {
      // npm and its like are scripts, which the default policy of a desktop forbids.
      args: ["-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", SCRIPT],
      cwd: this.settings.root,
      clearEnv: true,
      env: { ...this.settings.environment, ...UNATTENDED, IVRALO_COMMAND: command },
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const output = new KeptOutput(undefined, options.onOutput);
    const reading = [child.stdout, child.stderr].map(async (stream) => {
      for await (const chunk of stream) options.background ? options.background(chunk) : output.add(chunk);
    });
    const { code } = await child.status;
    await waitAtMost(TRAILING_MS, Promise.allSettled(reading));
    return { ...output.result(), exitCode: code, stoppedBy: limit.stoppedBy, confined: false };
  }

  view(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  forward(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  #endTree(pid: number): void {
    new Deno.Command(join(this.#system, "taskkill.exe"), { args: ["/T", "/F", "/PID", String(pid)] })
      .outputSync();
  }
}
