import type { Change } from "./change-file.ts";
import type { Plan } from "./tool.ts";

/** A write that is worked out once, so that what the user approves is what is applied. */
export function changePlan(
  path: string,
  workOut: (changes: typeof import("./change-file.ts")) => Promise<Change>,
): Plan {
  let worked: Promise<Change> | undefined;
  const change = (): Promise<Change> => worked ??= import("./change-file.ts").then(workOut);
  return {
    action: { kind: "write", path },
    preview: async () => (await change()).diff,
    run: async () => (await change()).apply(),
  };
}
