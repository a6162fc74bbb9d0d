// Times every command of the built program on a small and a large workspace: `deno task bench [WORD...]`.
// Words choose the rows whose names hold them.
import { join } from "node:path";
import { fillHistory } from "./bench/fill-history.ts";
import {
  ANSWER,
  longRun,
  type Size,
  SIZES,
  sourceFiles,
  type Workload,
  WORKLOADS,
} from "./bench/workloads.ts";
import { IVRALO, reply, type Stage, stage, type Turn } from "./support/stage.ts";

const ROUNDS = 7;
/** A slow row gets fewer rounds. */
const MS_PER_ROW = 5000;

interface Bench {
  size: Size;
  stage: Stage;
  /** What the model has yet to say in this run. */
  script: Turn[];
}

async function prepare(size: Size, cleanup: AsyncDisposableStack): Promise<Bench> {
  const script: Turn[] = [];
  async function model(request: Request): Promise<Response> {
    await request.arrayBuffer();
    return request.method === "POST" ? reply(script.shift() ?? ANSWER) : new Response(null, { status: 404 });
  }
  const made = cleanup.use(stage(sourceFiles(size), model));
  await fillHistory(made.root, size.storedRuns);
  script.push(...longRun.turns(size));
  await made.ivralo(...longRun.args);
  await Deno.writeTextFile(join(made.root, "empty.js"), "");
  return { size, stage: made, script };
}

async function time({ root, env }: Stage, program: string, args: string[], statuses = [0]): Promise<number> {
  const start = performance.now();
  const options = { args, cwd: root, clearEnv: true, env, stdout: "null" } as const;
  const { code, stderr } = await new Deno.Command(program, options).output();
  if (!statuses.includes(code)) throw new Error(`${args.join(" ")}: ${new TextDecoder().decode(stderr)}`);
  return performance.now() - start;
}

const median = (times: number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1] ?? NaN;

/** The sizes and an empty script take turns, so that a busy moment of the machine slows them alike. */
async function measure({ args, turns, statuses }: Workload, benches: Bench[]): Promise<number[]> {
  async function round(): Promise<number[]> {
    const times = [await time(benches[0]!.stage, Deno.execPath(), ["run", "--no-config", "empty.js"])];
    for (const { size, stage, script } of benches) {
      script.push(...turns?.(size) ?? []);
      times.push(await time(stage, IVRALO, args, statuses));
    }
    return times;
  }
  // The first round fills the code cache and the index.
  const columns = (await round()).map((): number[] => []);
  const deadline = performance.now() + MS_PER_ROW;
  for (let done = 0; done < ROUNDS && (done < 3 || performance.now() < deadline); done++) {
    (await round()).forEach((ms, i) => columns[i]?.push(ms));
  }
  return columns.map(median);
}

await using cleanup = new AsyncDisposableStack();
const benches = [await prepare(SIZES.small, cleanup), await prepare(SIZES.large, cleanup)];
console.log("| Command | Small, ms | Small / empty Deno | Large, ms | Large / small |");
console.log("| --- | --: | --: | --: | --: |");
for (const workload of WORKLOADS) {
  if (Deno.args.length > 0 && !Deno.args.some((word) => workload.name.includes(word))) continue;
  const [empty = NaN, small = NaN, large = NaN] = await measure(workload, benches);
  const cells = [small.toFixed(0), (small / empty).toFixed(1), large.toFixed(0), (large / small).toFixed(2)];
  console.log(`| \`${workload.name}\` | ${cells.join(" | ")} |`);
}
