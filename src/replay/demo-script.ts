import type { Exchange } from "../models/model.ts";

export const DEMO_TASK = "What did we sell in the third quarter?";

export const DEMO_FILES: Record<string, string> = {
  "reports/q3.csv": "month,revenue\nJuly,41200\nAugust,38950\nSeptember,47310\n",
};

const reads = (id: string, path: string): Exchange => ({
  failure: null,
  reply: { text: "", calls: [{ id, name: "read_file", arguments: JSON.stringify({ path }) }] },
});

export const DEMO_REPLIES: Exchange[] = [
  reads("demo00001", "q3.csv"),
  reads("demo00002", "reports/q3.csv"),
  { failure: null, reply: { text: "Revenue in the third quarter was 127,460.", calls: [] } },
];
