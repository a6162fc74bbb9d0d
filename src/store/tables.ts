// The rows of the tables that `migrations.ts` makes. docs/history.md describes each column.
import type { Status } from "../record/run.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

/** A value as `codec.ts` packs it. */
export interface Packed {
  /** The keys of the long texts that `detail` refers to, one after another. */
  texts: string;
  detail: Bytes;
}

export interface CostColumns {
  cost_usd: number;
  unpriced: 0 | 1;
  local: 0 | 1;
}

/** Its `detail` is what the other columns do not say of the run's summary. */
export interface SummaryRow extends Packed, CostColumns {
  seq: number;
  id: string;
  session: string;
  replay_of: string | null;
  status: Status;
  started_at: number;
}

/** While a run is open, each step has a row of its own in `ivralo_steps`. When it ends they move here. */
export interface RunRow extends SummaryRow {
  step_texts: string;
  steps: Bytes | null;
}

export interface TextRow {
  key: string;
  body: Bytes;
}
