import { startOllama } from "../ollama.ts";
import type { SetUp } from "../programs.ts";

export const setUp: SetUp = async (cleanup) => (await startOllama(cleanup)).env;
