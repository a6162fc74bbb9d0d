import type { Generated } from "kysely";
import type { Status } from "../record/run.ts";

/** A value as `codec.ts` packs it. */
export interface Packed {
  /** The keys of the long texts that `detail` refers to, one after another. */
  texts: string;
  detail: Uint8Array<ArrayBuffer>;
}

export interface Tables {
  format: { version: number };
  sessions: {
    id: Generated<number>;
    /** Whose session it is, where a database is shared. */
    scope: string;
    name: string;
    runs: number;
    first_run: number;
    last_run: number;
    cost_usd: number;
    unpriced: number;
    local: number;
  };
  runs: Packed & {
    seq: Generated<number>;
    id: string;
    session: number;
    replay_of: string | null;
    status: Status;
    started_at: number;
  };
  /** A row for each step of an open run. When the run ends, one compressed row for all takes their place. */
  steps: Packed & { run: number; n: number };
  texts: { key: string; body: Uint8Array<ArrayBuffer> };
}
