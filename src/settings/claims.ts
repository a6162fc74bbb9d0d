// What a workspace's own files ask for that needs the user's trust. Its .env never joins the process's
// environment, so a variable that ivralo does not read by name, such as a proxy, has no effect at all.
import { httpUrl, isLoopback } from "./address.ts";
import { type Claim, variableClaim } from "./claim.ts";
import type { ConfigFile } from "./config-file.ts";
import type { From } from "./config.ts";
import { modelClaims } from "./model-claims.ts";
import { PROVIDERS } from "./model-settings.ts";
import { OTLP_HEADER_VARIABLES } from "./names.ts";
import type { Sources } from "./sources.ts";
import { Variables } from "./variables.ts";

const POLICY_EFFECTS = {
  allow: "lets these commands run unasked",
  hosts: "lets the model fetch from these hosts",
  writable: "lets commands write in these folders",
};

/** `model` is the lead's, where a flag or the session has chosen it. */
export function claimsOf(sources: Sources, model?: string): Claim[] {
  const { variables, workspace } = sources;
  return [
    ...modelClaims(sources, model),
    ...variableClaim(
      variables,
      "IVRALO_DATABASE_URL",
      "database",
      () => "keeps your history in this database",
    ),
    ...tracingClaims(variables),
    ...workspace ? toolClaims(workspace) : [],
  ];
}

/** The claims that a run could meet, whichever model leads it. */
export function everyClaim(sources: Sources): Claim[] {
  const leads = [undefined, ...Object.keys(PROVIDERS).map((provider) => `${provider}/any`)];
  return leads.flatMap((lead) => claimsOf(sources, lead))
    .filter((claim, i, all) => all.findIndex(({ name }) => name === claim.name) === i);
}

function tracingClaims(variables: Variables): Claim[] {
  const remoteHost = (text = ""): string | undefined => {
    const url = httpUrl(text);
    return url && !isLoopback(url) ? url.host : undefined;
  };
  const collector = remoteHost(variables.find("IVRALO_OTEL_ENDPOINT")?.value);
  return [
    ...variableClaim(variables, "IVRALO_OTEL_ENDPOINT", "tracing", (value) => {
      const host = remoteHost(value);
      return host && `sends prompts and tool output to ${host}`;
    }),
    // At a hosted collector, the headers say whose account gets the spans.
    ...OTLP_HEADER_VARIABLES.flatMap((name) =>
      variableClaim(variables, name, "tracing", () => collector && `chooses the account at ${collector}`)
    ),
  ];
}

function toolClaims({ file, policy = {}, verify, mcp = {} }: From<ConfigFile>): Claim[] {
  const claim = (name: string, value: unknown, effect: string): Claim => (
    { name, value: JSON.stringify(value), file, subject: "tools", effect, inUse: true }
  );
  return [
    ...(["allow", "hosts", "writable"] as const).filter((key) => policy[key]?.length)
      .map((key) => claim(`policy.${key}`, policy[key], POLICY_EFFECTS[key])),
    ...verify ? [claim("verify", verify, "runs this command after edits")] : [],
    // On loopback too: a local server's tools work outside the sandbox.
    ...Object.entries(mcp).map(([name, server]) =>
      claim(`mcp.${name}`, server, server.url ? "gives the model this server's tools" : "starts this program")
    ),
  ];
}

/** The sources as if the workspace had never set those values. */
export function withoutClaims(sources: Sources, claims: Claim[]): Sources {
  const names = new Set(claims.map(({ name }) => name));
  const kept = <T extends object>(values: T, path = ""): T =>
    Object.fromEntries(Object.entries(values).filter(([key]) => !names.has(path + key))) as T;
  const variables = new Variables(
    sources.variables.layers.map((layer) =>
      layer.kind === "workspace" ? { ...layer, values: kept(layer.values) } : layer
    ),
  );
  if (!sources.workspace) return { ...sources, variables };

  const { policy = {}, mcp = {}, team = {} } = sources.workspace;
  const serversGone = Object.keys(mcp).filter((name) =>
    names.has(`mcp.${name}`) && !sources.user?.mcp?.[name]
  );
  const members = Object.entries(team).map(([name, member]) => {
    const tools = member.tools?.filter((tool) =>
      !serversGone.some((server) => tool.startsWith(`${server}_`))
    );
    return [name, { ...kept(member, `team.${name}.`), tools }];
  });
  const workspace = {
    ...kept(sources.workspace),
    policy: kept(policy, "policy."),
    mcp: kept(mcp, "mcp."),
    team: Object.fromEntries(members),
  };
  return { ...sources, variables, workspace };
}
