import type { Secrets } from "../record/secrets.ts";
import type { Claim } from "./claim.ts";
import { withoutClaims } from "./claims.ts";
import { type Config, mergeConfigs } from "./config.ts";
import { secretsOf, type Sources } from "./sources.ts";
import type { Variables } from "./variables.ts";

/** The environment and the settings files as one value. Each area reads its own variables from it. */
export interface Settings {
  variables: Variables;
  config: Config;
  secrets: Secrets;
  /** Throws where a run led by this model would need a setting that the user has not trusted. */
  requireTrust(lead: string): Promise<void>;
}

export function settingsWithout(untrusted: Claim[], sources: Sources): Omit<Settings, "requireTrust"> {
  const { variables, user, workspace } = withoutClaims(sources, untrusted);
  return { variables, config: mergeConfigs({ user, workspace }), secrets: secretsOf(sources) };
}
