import type { Change } from "../record/schema.ts";
import { parse, type State } from "./state.ts";
import type { Transition } from "./store.ts";

/** A folder shows in its files. */
const isFile = (state: State): boolean => !["absent", "folder", "ignored"].includes(parse(state).kind);

/** One path's change, as the record has it. Undefined for a folder, unless it was deleted with no copy. */
export function changeOf({ path, before, after, step }: Transition): Change | undefined {
  const where = { path, step: step ?? undefined };
  if (isFile(after)) {
    return { ...where, status: isFile(before) && before !== "unsaved:moved" ? "modified" : "added" };
  }
  if (before === "ignored") return { ...where, path: `${path}/`, status: "deleted" };
  return isFile(before) ? { ...where, status: "deleted" } : undefined;
}

/** The files that a run changed, each once. */
export function changesOf(transitions: Transition[]): Change[] {
  return [...Map.groupBy(transitions, ({ path }) => path).values()].flatMap((own) => {
    const last = own.at(-1)!;
    return changeOf({ ...last, before: own[0]!.before }) ?? changeOf(last) ?? [];
  });
}
