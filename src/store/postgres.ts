import pg from "pg";
import { Failed, failureOf, UsageError } from "../base/errors.ts";
import { waitAtMost } from "../base/time.ts";
import { httpClient } from "../settings/network.ts";
import { CorruptionError, type Engine, type Query, type Release, type Sql, sql } from "./engine.ts";

interface Timeouts {
  connectMs: number;
  queryMs: number;
  /** A run whose heartbeat has been silent for this long was interrupted. */
  silenceMs: number;
}

const TIMEOUTS: Timeouts = { connectMs: 10_000, queryMs: 30_000, silenceMs: 30_000 };
const BEATS_PER_SILENCE = 6;
/** How long tidying up may wait for a server that has gone quiet. */
const CLOSE_TIMEOUT_MS = 1000;
/** Names ivralo's advisory locks: "ivra" in ASCII. */
const LOCK = sql`1769370209`;
const OUT_OF_SPACE = "53100";
const NOT_AUTHENTICATED = "28";
const NOT_ALLOWED = "42501";
/** A server that has no TLS, or whose rules want the other kind of connection. */
const WRONG_TLS = /does not support SSL|pg_hba\.conf/;

/** History in a database that a team shares. Each project, role and login name has its own sessions. */
export class PostgresEngine implements Engine {
  readonly kind = "postgres";
  readonly place: string;
  readonly scope: string;
  readonly isOwn: Sql;
  #pool: pg.Pool;
  /** For a mode that takes a connection with TLS or without: the way to try where the first is refused. */
  #fallback: pg.Pool | undefined;

  constructor(address: string, project: string, login: string, private timeouts: Timeouts = TIMEOUTS) {
    const [url, fallback] = driverAddresses(address);
    const { user, host, port, database } = parseAddress(url, login);
    this.place = `postgres://${user}@${host}:${port}/${database}`;
    this.scope = JSON.stringify([project, user, login]);
    this.isOwn = sql`scope = ${this.scope}`;
    // The driver takes the certificates that this client chooses.
    httpClient();
    this.#pool = openPool(url, timeouts);
    this.#fallback = fallback ? openPool(fallback, timeouts) : undefined;
  }

  readonly query: Query = (statement) => this.#withPool((pool) => queryOn(pool)(statement));

  async #withPool<T>(work: (pool: pg.Pool) => Promise<T>): Promise<T> {
    const pool = this.#pool;
    try {
      const value = await work(pool);
      this.#fallback = undefined;
      return value;
    } catch (error) {
      if (!WRONG_TLS.test(failureOf(error).message)) throw error;
      this.#pool = this.#fallback ?? this.#pool;
      if (this.#pool === pool) throw error;
      return work(this.#pool);
    }
  }

  allowWrites(): Promise<void> {
    return Promise.resolve();
  }

  async transaction<T>(work: (query: Query) => Promise<T>, { alone } = { alone: false }): Promise<T> {
    const client = await this.#withPool((pool) => pool.connect());
    const query = queryOn(client);
    try {
      // A client that freezes while it has the lock is thrown out before those who wait for it give up.
      const idleMs = Math.ceil(this.timeouts.queryMs / 2);
      await client.query(
        `begin isolation level read committed; set local idle_in_transaction_session_timeout = ${idleMs}`,
      );
      await query(
        alone
          ? sql`select pg_advisory_xact_lock(${LOCK})`
          : sql`select pg_advisory_xact_lock_shared(${LOCK}), pg_advisory_xact_lock(${LOCK}, hashtext(${this.scope}))`,
      );
      const value = await work(query);
      await query(sql`commit`);
      client.release();
      return value;
    } catch (error) {
      // Dropping the connection rolls back, with no wait for a server that may hang.
      client.release(true);
      throw error;
    }
  }

  async hold(runId: string, query: Query): Promise<Release> {
    const beat = sql`
      insert into ivralo_heartbeats values (${runId}, clock_timestamp())
      on conflict (run) do update set at = excluded.at`;
    await query(beat);
    // A lost beat stops nothing: the run's own next write finds out whether the server is there.
    const timer = setInterval(
      () => this.query(beat).catch(() => {}),
      this.timeouts.silenceMs / BEATS_PER_SILENCE,
    );
    return () => {
      clearInterval(timer);
      return waitAtMost(
        CLOSE_TIMEOUT_MS,
        this.query(sql`delete from ivralo_heartbeats where run = ${runId}`),
      );
    };
  }

  async isHeld(runId: string, query: Query): Promise<boolean> {
    return (await query(sql`select 1 from ivralo_heartbeats where run = ${runId} and ${this.#isRecent()}`))
      .length > 0;
  }

  /** Deleted rows are the server's to vacuum. */
  async scrub(): Promise<void> {
    await this.query(sql`delete from ivralo_heartbeats where not ${this.#isRecent()}`);
  }

  async size(): Promise<number> {
    const [row] = await this.query<{ bytes: string }>(sql`
      select sum(pg_total_relation_size(oid)) as bytes from pg_class
      where relkind = 'r' and starts_with(relname, 'ivralo_') and pg_table_is_visible(oid)`);
    return Number(row?.bytes);
  }

  explain(error: unknown): Error {
    if (error instanceof Failed || error instanceof UsageError) return error;
    // A name with several addresses fails with one error for each.
    const { code, message } = failureOf(error instanceof AggregateError ? error.errors[0] : error);
    const state = error instanceof pg.DatabaseError ? error.code ?? "" : "";
    const failed = (as: Failed["code"], advice: string): Failed =>
      new Failed(as, `Cannot use the history in ${this.place}: ${message}. ${advice}`);
    if (error instanceof CorruptionError) {
      return failed("PARSE_ERROR", "It is damaged: restore it from a backup.");
    }
    if (state === OUT_OF_SPACE) return failed("RESOURCE_EXHAUSTED", "Free some space on the server.");
    if (state === NOT_ALLOWED) {
      return failed("PERMISSION_DENIED", "Have the role granted the ivralo_ tables.");
    }
    if (!state && message.includes("certificate")) {
      return failed(
        "UNAVAILABLE",
        "Add sslrootcert=FILE to IVRALO_DATABASE_URL, with the server's authority.",
      );
    }
    if (state.startsWith(NOT_AUTHENTICATED) || message.startsWith("SASL")) {
      return failed("UNAUTHENTICATED", "Check the user and password in IVRALO_DATABASE_URL.");
    }
    return failed(
      code === "INTERNAL" ? "UNAVAILABLE" : code,
      "What was stored is safe. Check that the server is up, and IVRALO_DATABASE_URL.",
    );
  }

  close(): Promise<unknown> {
    return waitAtMost(CLOSE_TIMEOUT_MS, this.#pool.end());
  }

  /** By the server's clock, which all machines agree on. */
  #isRecent(): Sql {
    return sql`at > clock_timestamp() - make_interval(secs => ${this.timeouts.silenceMs / 1000})`;
  }
}

function openPool(connectionString: string, { connectMs, queryMs }: Timeouts): pg.Pool {
  const pool = new pg.Pool({
    connectionString,
    fallback_application_name: "ivralo",
    connectionTimeoutMillis: connectMs,
    query_timeout: queryMs,
    max: 3,
  });
  // A broken connection fails the query that next needs it. Unheard, its event would end the process.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

/** The addresses to try in turn, so that `sslmode` means what it does to libpq. The driver never falls back. */
function driverAddresses(address: string): [string, string?] {
  // Such a query is part of a password, which `parseAddress` refuses.
  if (/\?.*[@#]/s.test(address)) return [address];
  const [base, query = ""] = address.split(/\?(.*)/s);
  const given = new URLSearchParams(query);
  if (given.get("sslrootcert") === "system") {
    given.delete("sslrootcert");
    given.set("sslmode", "verify-full");
  }
  // The driver's own `ssl=true` and `no-verify` keep their meaning.
  if (given.has("ssl") && !given.has("sslmode") || given.get("sslmode") === "no-verify") return [address];
  function withMode(mode: string): string {
    const parameters = new URLSearchParams(given);
    parameters.set("sslmode", mode);
    parameters.set("uselibpqcompat", "true");
    return `${base}?${parameters}`;
  }
  // With an authority at hand, libpq checks the certificate in every mode, as the driver does in this one.
  const encrypted = withMode("require");
  const mode = given.get("sslmode") || Deno.env.get("PGSSLMODE") || "prefer";
  if (mode === "prefer") return [encrypted, withMode("disable")];
  if (mode === "allow") return [withMode("disable"), encrypted];
  if (mode === "verify-ca" && !given.has("sslrootcert")) return [withMode("verify-full")];
  if (["disable", "require", "verify-ca", "verify-full"].includes(mode)) return [withMode(mode)];
  throw new UsageError(
    "The sslmode of IVRALO_DATABASE_URL must be disable, allow, prefer, require, verify-ca or verify-full.",
  );
}

/** Neither the URL nor the driver's complaint is repeated, since either may hold the password. */
function parseAddress(url: string, login: string): Pick<pg.Client, "user" | "host" | "port" | "database"> {
  try {
    // A `/`, `?` or `#` in the password would have part of it taken for the host or the database.
    if (/^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/i.test(url)) {
      pg.defaults.user = login;
      return new pg.Client({ connectionString: url });
    }
  } catch {
    // As below.
  }
  throw new UsageError(
    "IVRALO_DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/DATABASE, " +
      "with any / ? # or @ in its parts percent-encoded, and name only certificate files that exist.",
  );
}

function queryOn(connection: pg.Pool | pg.PoolClient): Query {
  return async ({ text, values }) => {
    let n = 0;
    return (await connection.query(text.replaceAll("?", () => `$${++n}`), values)).rows;
  };
}
