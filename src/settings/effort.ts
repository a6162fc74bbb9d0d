/** How hard a model may be asked to reason, the least first. */
export const LEVELS = ["none", "low", "medium", "high", "xhigh", "max"] as const;
export type Level = typeof LEVELS[number];

/** `auto` has the model reason as much as its maker advises. */
export const EFFORTS = ["auto", ...LEVELS] as const;
export type Effort = typeof EFFORTS[number];

/** The level that an effort names. `auto` names none. */
export function levelOf(effort: string | undefined): Level | undefined {
  return LEVELS.find((level) => level === effort);
}

/** Of the levels that a model has, the highest that is not above `wanted`, or else its lowest. */
export function nearest<L extends Level>(wanted: Level | undefined, levels: readonly L[]): L | undefined {
  if (!wanted) return undefined;
  return levels.findLast((level) => LEVELS.indexOf(level) <= LEVELS.indexOf(wanted)) ?? levels[0];
}
