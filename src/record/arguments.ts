/** Far more than any tool needs, and far less than would overflow the stack of what stores or shows them. */
const DEEPEST_ARGUMENTS = 100;

/** Parses a call's arguments as the model wrote them. Throws where they are not JSON, or are nested too deeply. */
export function parseArguments(text: string): unknown {
  const args: unknown = JSON.parse(text.trim() || "{}");
  for (let level = [args], depth = 0; level.length > 0; depth++) {
    if (depth > DEEPEST_ARGUMENTS) throw new RangeError(`more than ${DEEPEST_ARGUMENTS} levels of nesting`);
    level = level.flatMap((value) => typeof value === "object" && value ? Object.values(value) : []);
  }
  return args;
}
