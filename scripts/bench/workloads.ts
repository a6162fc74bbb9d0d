import type { Turn } from "../support/stage.ts";

/** How much a workspace holds, and how long its runs are. */
export interface Size {
  files: number;
  storedRuns: number;
  steps: number;
}

export const SIZES = {
  small: { files: 20, storedRuns: 10, steps: 5 },
  large: { files: 5000, storedRuns: 100_000, steps: 500 },
} satisfies Record<string, Size>;

export interface Workload {
  name: string;
  args: string[];
  /** What the model replies before its answer. */
  turns?: (size: Size) => Turn[];
  /** The exit statuses that mean it did its work. */
  statuses?: number[];
}

const LINES_PER_FILE = 40;
const pathOf = (i: number): string => `src/part-${i % 50}/module-${i}.ts`;

export function sourceFiles({ files }: Size): Record<string, string> {
  const text = (i: number): string =>
    Array.from(
      { length: LINES_PER_FILE },
      (_, line) => `export const limit_${i}_${line} = ${i * 1009 + line}; // of queue ${i}\n`,
    )
      .join("");
  return Object.fromEntries(Array.from({ length: files }, (_, i) => [pathOf(i), text(i)]));
}

export const ANSWER = "The limit of queue 3 is 3,027, and that of queue 4 is 4,036.";

const RUN = ["run", "--yes", "--max-steps", "100000", "Find the limits"];

const run = (name: string, turns: (size: Size) => Turn[]): Workload => ({
  name: `run, ${name}`,
  args: RUN,
  turns,
});
const eachStep = (turn: (path: string) => Turn) => ({ steps }: Size): Turn[] =>
  Array.from({ length: steps }, (_, i) => turn(pathOf(i)));
const command = (line: string): Workload => ({ name: line, args: line.split(" ") });

/** The one run of the session `long`, which the commands that show a run are timed on. */
export const longRun = { args: [...RUN, "-s", "long"], turns: eachStep((path) => ["read_file", { path }]) };

/** Those that add runs come last, so that the others all see the same history. */
export const WORKLOADS: Workload[] = [
  command("--help"),
  command("completions bash"),
  command("runs -s default"),
  command("sessions"),
  command("trace last -s default"),
  command("search port 8421"),
  command("prune --older-than 30d"),
  { ...command("doctor"), statuses: [0, 1] },
  command("demo"),
  command("trace -s long"),
  command("trace -s long --json"),
  command("trace -s long --request last --raw"),
  command("trace -s long --html"),
  command("export long --format md"),
  command("export long --format json"),
  command("why -s long"),
  command("diff last last -s long"),
  command("replay -s long --offline"),
  run("no tools", () => []),
  run("list_files", () => [["list_files", {}]]),
  run("grep", () => [["grep", { pattern: "limit_\\d+_7 = 3034" }]]),
  run("search", () => [["search", { query: "limit of queue 3" }]]),
  run("read_file each step", longRun.turns),
  run("shell each step", eachStep((path) => ["shell", { command: `cat ${path}` }])),
  run(
    "write_file each step",
    eachStep((content) => ["write_file", { path: `out/${crypto.randomUUID()}`, content }]),
  ),
];
