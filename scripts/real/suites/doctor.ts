import { startOllama } from "../ollama.ts";
import type { SetUp } from "../programs.ts";

/** The tests mount small disks, which nothing else can see. */
export const within = ["unshare", "--map-root-user", "--mount"];

export const setUp: SetUp = async (cleanup) => (await startOllama(cleanup)).env;
