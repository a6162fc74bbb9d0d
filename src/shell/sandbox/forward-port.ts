import { attempt, Failed } from "../../base/errors.ts";

/**
 * Joins its input and output to the port `$0`. A server may read until its client has finished, and bash cannot
 * close half a connection, so the end of the input leaves it a moment to answer.
 */
const RELAY = `exec 3<>"/dev/tcp/127.0.0.1/$0" || exec 3<>"/dev/tcp/::1/$0" || exit
exec 4<&0
(cat <&4 >&3; sleep 2; kill 0) >/dev/null &
cat <&3; kill 0`;

/** Passes each connection to a port of the host's loopback on to the same port where `bash` runs. */
export function forwardPort(port: number, bash: () => string[], path: string): Disposable {
  const listener = attempt(() => Deno.listen({ hostname: "127.0.0.1", port }));
  if (!listener) {
    throw new Failed("CONFLICT", `Port ${port} is taken, by a job or by a program of the user's.`);
  }

  async function relay(connection: Deno.Conn): Promise<void> {
    try {
      const [program = "", ...args] = bash();
      const child = new Deno.Command(program, {
        args: [...args, "-c", RELAY, String(port)],
        cwd: "/",
        clearEnv: true,
        env: { PATH: path },
        // `kill 0` must reach the relay alone.
        detached: true,
        stdin: "piped",
        stdout: "piped",
        stderr: "null",
      }).spawn();
      connection.readable.pipeTo(child.stdin).catch(() => {});
      await child.stdout.pipeTo(connection.writable);
    } finally {
      attempt(() => connection.close());
    }
  }

  async function accept(listener: Deno.Listener): Promise<void> {
    // Either side may hang up at any time.
    for await (const connection of listener) relay(connection).catch(() => {});
  }
  accept(listener).catch(() => {});
  return listener;
}
