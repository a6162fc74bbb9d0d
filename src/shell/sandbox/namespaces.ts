import { Failed } from "../../base/errors.ts";
import { waitAtMost } from "../../base/time.ts";
import type { Programs } from "../shell.ts";

const ANSWER_MS = 10_000;

/**
 * The mount and network namespaces in which all of a session's sandboxes start, so that they share overlays and
 * a loopback. A shell holds them open until ivralo ends. No command can see that shell.
 */
export class Namespaces {
  /** Of the shell. Undefined until it has answered, and once it has ended. */
  #pid: string | undefined;
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #output: ReadableStreamDefaultReader<Uint8Array>;
  #last = Promise.resolve<string[]>([]);

  constructor(bwrap: string, private readonly nsenter: string, programs: Programs) {
    // An ordinary user may mount only as the root of a user namespace.
    const asRoot = Deno.uid() === 0 ? [] : ["--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL"];
    this.#child = new Deno.Command(bwrap, {
      args: [...asRoot, "--unshare-net", "--dev-bind", "/", "/", "/bin/sh"],
      cwd: "/",
      clearEnv: true,
      env: { PATH: programs.path },
      detached: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
    }).spawn();
    this.#input = this.#child.stdin.getWriter();
    this.#output = this.#child.stdout.getReader();
    this.#child.status.then(() => this.#pid = undefined);
  }

  /** Runs a script of ours in the shell, after any before it. Gives the words that it leaves in `$answer`. */
  run(script: string): Promise<string[]> {
    const line = new TextEncoder().encode(`answer=\n${script}\necho $$ $answer\n`);
    // A write fails only where the shell has ended, which its output shows.
    this.#input.write(line).catch(() => {});
    return this.#last = this.#last.catch(() => {}).then(async () => {
      const reading = this.#output.read();
      const bytes = await waitAtMost(ANSWER_MS, reading) && (await reading).value;
      if (!bytes) throw ended();
      const [pid, ...words] = new TextDecoder().decode(bytes).trim().split(" ");
      this.#pid = pid;
      return words;
    });
  }

  /** What to put before a program so that it runs in them. With `network`, it stays on the host's. */
  enter(network: boolean): string[] {
    if (!this.#pid) throw ended();
    const asRoot = Deno.uid() === 0 ? [] : ["--user", "--preserve-credentials"];
    return [this.nsenter, "--target", this.#pid, ...asRoot, "--mount", ...network ? [] : ["--net"], "--"];
  }

  close(): void {
    this.#input.close().catch(() => {});
    this.#child.unref();
  }
}

function ended(): Failed {
  return new Failed("UNAVAILABLE", "The sandbox's namespaces have ended. Start ivralo again.");
}
