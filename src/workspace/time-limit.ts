import { createContext, Script } from "node:vm";

const script = new Script("work()");
const context = createContext({});

/**
 * Runs synchronous work, and says whether it finished, in time and within the stack. Only V8 can stop a
 * regular expression that backtracks for ever, and node:vm is the way to ask it to.
 */
export function finishesWithin(ms: number, work: () => void): boolean {
  context.work = work;
  try {
    script.runInContext(context, { timeout: ms });
    return true;
  } catch (error) {
    const isLate = (error as { code?: unknown }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    if (isLate || error instanceof RangeError) return false;
    throw error;
  } finally {
    context.work = undefined;
  }
}
