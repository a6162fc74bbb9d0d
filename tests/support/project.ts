// A temporary workspace and home, and the built program to run in them.
import assert from "node:assert/strict";
import { dirname, join, resolve } from "node:path";
import { deadAddress, scriptedModel, type Turn } from "./model.ts";

const built = (variable: string, name: string) =>
  resolve(
    Deno.env.get(variable) ??
      join(import.meta.dirname!, "../../dist", name + (Deno.build.os === "windows" ? ".cmd" : "")),
  );

export const IVRALO = built("IVRALO_BIN", "ivralo");
export const IVRALO_SANDBOXED = built("IVRALO_SANDBOXED_BIN", "ivralo-sandboxed");

// Shared between tests, so that the bundle is compiled once.
const CODE_CACHE = join(import.meta.dirname!, "../../dist/test-cache");

export interface Options {
  env?: Record<string, string>;
  /** Piped in. */
  input?: string | Uint8Array;
  cwd?: string;
  /** Another build than the standard one. */
  program?: string;
}

export type Files = Record<string, string | Uint8Array>;

export async function tempProject(files: Files = {}) {
  const base = await Deno.realPath(await Deno.makeTempDir({ prefix: "ivralo-test-" }));
  const [root, home] = [join(base, "workspace"), join(base, "home")];
  await Promise.all([Deno.mkdir(join(root, ".git"), { recursive: true }), Deno.mkdir(home)]);

  async function write(path: string, content: string | Uint8Array) {
    await Deno.mkdir(dirname(resolve(root, path)), { recursive: true });
    await Deno.writeFile(
      resolve(root, path),
      typeof content === "string" ? new TextEncoder().encode(content) : content,
    );
  }
  for (const [path, content] of Object.entries(files)) await write(path, content);

  // No test may find a real Ollama, or the settings of whoever runs it.
  const env = {
    PATH: Deno.env.get("PATH") ?? "",
    HOME: home,
    ...Deno.build.os === "windows" &&
      {
        USERPROFILE: home,
        APPDATA: join(home, ".config"),
        SystemRoot: Deno.env.get("SystemRoot")!,
        TEMP: base,
      },
    DENO_DIR: CODE_CACHE,
    OLLAMA_HOST: deadAddress(),
  };

  function spawn(args: string[], options: Options = {}, stdin: "null" | "piped" = "null") {
    return new Deno.Command(options.program ?? IVRALO, {
      args,
      cwd: options.cwd ?? root,
      clearEnv: true,
      env: { ...env, ...options.env },
      stdin,
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  }

  async function ivralo(args: string[], options: Options = {}) {
    const { input } = options;
    const child = spawn(args, options, input === undefined ? "null" : "piped");
    if (input !== undefined) new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    return await finished(child);
  }

  /** A command's `--json` output. */
  async function json(args: string[], options?: Options) {
    const { stdout, stderr } = await ivralo([...args, "--json"], options);
    assert.ok(stdout, stderr);
    return JSON.parse(stdout);
  }

  /** One run against a script, outside the sandbox, which the ordinary suite cannot count on. */
  async function run(script: Turn[], args: string[] = [], options: Options = {}) {
    await using model = scriptedModel(script);
    const result = await ivralo(["run", "--no-sandbox", ...args, "the task"], {
      ...options,
      env: { ...model.env, ...options.env },
    });
    return { ...result, requests: model.requests, toolResults: model.toolResults };
  }

  return {
    base,
    root,
    home,
    env,
    write,
    read: (path: string) => Deno.readTextFile(resolve(root, path)),
    exists: (path: string) => Deno.lstat(resolve(root, path)).then(() => true, () => false),
    spawn,
    ivralo,
    json,
    run,
    [Symbol.asyncDispose]: () => Deno.remove(base, { recursive: true }),
  };
}

export async function finished(child: Deno.ChildProcess) {
  const { code, stdout, stderr } = await child.output();
  const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
  return { code, stdout: text(stdout), stderr: text(stderr), bytes: stdout };
}

/** Waits for something that another process is about to do. */
export async function until<T>(check: () => T | Promise<T>, what = "the condition") {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline;) {
    const value = await check();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`gave up waiting for ${what}`);
}
