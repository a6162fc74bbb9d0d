import type { Variables } from "./variables.ts";

/** One value of the workspace's `.env` or `ivralo.json` that has no effect until it is trusted. */
export interface Claim {
  /** A variable, or a path such as `policy.allow`. */
  name: string;
  value: string;
  file: string;
  subject: "model" | "database" | "tracing" | "tools";
  /** What trusting it leads to: "sends prompts to example.com". */
  effect: string;
  /** False where something stronger overrides it, or it is for a provider that the run does not use. */
  inUse: boolean;
}

/** A run would be another run without its model or its history, so these are never passed over. */
export function stopsRun({ subject, inUse }: Claim): boolean {
  return inUse && (subject === "model" || subject === "database");
}

/** The workspace's own value of a variable, where it has one and that has an effect which needs trust. */
export function variableClaim(
  variables: Variables,
  name: string,
  subject: Claim["subject"],
  effectOf: (value: string) => string | undefined,
): Claim[] {
  const layer = variables.layers.find(({ kind }) => kind === "workspace");
  const value = layer?.values[name]?.trim();
  const effect = value && effectOf(value);
  if (!layer || !value || !effect) return [];
  return [{ name, value, file: layer.origin, subject, effect, inUse: variables.find(name)?.layer === layer }];
}
