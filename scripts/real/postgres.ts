import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { execute, freePort, fromDebian, serve } from "./programs.ts";

const INITDB = "/usr/lib/postgresql/*/bin/initdb";
const PASSWORD = "open-sesame-4711";

export interface Postgres {
  /** For its superuser. */
  url: string;
  /** The file of its self-signed certificate, which is for `localhost`. */
  certificate: string;
  /** Ends it as a crash would. */
  stop(): Promise<void>;
}

/** Starts a new, empty server from Debian's package on loopback. It asks for passwords, and offers TLS. */
export async function startPostgres(cleanup: AsyncDisposableStack): Promise<Postgres> {
  await fromDebian(globSync(INITDB)[0] ?? INITDB, "postgresql");
  const program = (name: string): string => join(dirname(globSync(INITDB)[0] ?? INITDB), name);
  const cwd = await Deno.makeTempDir({ prefix: "ivralo-postgres-" });
  cleanup.defer(() => Deno.remove(cwd, { recursive: true }));
  // PostgreSQL refuses to run as root.
  const owner = Deno.uid() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  if (owner) await Deno.chown(cwd, owner.uid, owner.gid);
  const options = { cwd, ...owner, stdout: "null" } as const;
  const run = (name: string, flags: string): Promise<void> => execute([name, ...flags.split(" ")], options);

  await Deno.writeTextFile(join(cwd, "password"), PASSWORD);
  await run(program("initdb"), "-D data -U admin -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N");
  await run(
    "openssl",
    "req -x509 -nodes -newkey ed25519 -keyout data/server.key -out data/server.crt -subj /CN=localhost " +
      "-addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:false",
  );
  const port = freePort();
  const settings = `-D data -h 127.0.0.1 -p ${port} -k ${cwd} -c ssl=on -c fsync=off -c max_connections=150`;
  const isReady = (): Promise<boolean> =>
    run(program("pg_isready"), `-h 127.0.0.1 -p ${port} -U admin`).then(() => true);
  await serve(cleanup, [program("postgres"), ...settings.split(" ")], options, isReady);

  const running = cleanup.use(new AsyncDisposableStack());
  running.defer(() => run(program("pg_ctl"), "stop -D data -m immediate"));
  return {
    url: `postgres://admin:${PASSWORD}@127.0.0.1:${port}/postgres`,
    certificate: join(cwd, "data", "server.crt"),
    stop: () => running.disposeAsync(),
  };
}
