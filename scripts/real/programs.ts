// Installing and starting the real programs that the suites test against.
import { join } from "node:path";

/** What a suite's set-up hands to its tests, as variables. `cleanup` stops what it started. */
export type SetUp = (cleanup: AsyncDisposableStack) => Promise<Record<string, string>>;

/** Where downloads are kept between runs. */
export const CACHE = join(
  Deno.env.get("XDG_CACHE_HOME") ?? join(Deno.env.get("HOME") ?? ".", ".cache"),
  "ivralo-real",
);

export function exists(path: string): Promise<boolean> {
  return Deno.stat(path).then(() => true, () => false);
}

export async function execute(
  [program, ...args]: [string, ...string[]],
  options: Deno.CommandOptions = {},
): Promise<void> {
  const { code } = await new Deno.Command(program, { args, stdin: "null", ...options }).spawn().status;
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with status ${code}`);
}

/** Installs Debian packages, unless `proof`, a file of theirs, is there. */
export async function fromDebian(proof: string, ...packages: string[]): Promise<void> {
  if (await exists(proof)) return;
  const apt: [string, ...string[]] = Deno.uid() === 0 ? ["apt-get"] : ["sudo", "apt-get"];
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  await execute([...apt, "update", "-qq"], { env });
  await execute([...apt, "install", "-y", "-qq", ...packages], { env });
}

/** Installs a conda-forge package with micromamba, and gives the path of its `program`. */
export async function fromCondaForge(spec: string, program: string): Promise<string> {
  const prefix = join(CACHE, spec.split("=")[0] ?? spec);
  const path = join(prefix, "bin", program);
  if (!await exists(path)) {
    await execute(["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", spec]);
  }
  return path;
}

export function freePort(): number {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

/** Starts a server, and waits until `isReady`. Its log is shown if it does not come up. */
export async function serve(
  cleanup: AsyncDisposableStack,
  [program, ...args]: [string, ...string[]],
  options: Deno.CommandOptions,
  isReady: () => Promise<boolean>,
): Promise<void> {
  const child = new Deno.Command(program, {
    args,
    ...options,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  cleanup.use(child);
  let log = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (text) => void (log = (log + text).slice(-4000)) }));
  }
  let hasExited = false;
  child.status.then(() => hasExited = true);
  for (const deadline = Date.now() + 300_000; !await isReady().catch(() => false);) {
    if (hasExited || Date.now() > deadline) throw new Error(`${program} did not start:\n${log}`);
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
}

/** A readiness check: whether a URL answers with success. */
export function answers(url: string): () => Promise<boolean> {
  return async () => {
    const reply = await fetch(url);
    await reply.body?.cancel();
    return reply.ok;
  };
}
