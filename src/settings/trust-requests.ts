// What a workspace's own files ask for that needs the user's trust. Its .env never joins the process's
// environment, so a variable that ivralo does not read by name, such as a proxy, has no effect at all.
import { attempt } from "../base/errors.ts";
import { httpUrl, isCloudName, isLoopback } from "./address.ts";
import type { ConfigFile } from "./config-file.ts";
import { parseModelId, type Provider, providerAddress, PROVIDERS } from "./model-settings.ts";
import { type From, mergeConfigs, secretsOf, type Settings, type Sources } from "./settings.ts";
import { OTLP_HEADER_VARIABLES, Variables } from "./variables.ts";

/** One value of the workspace's `.env` or `ivralo.json` that has no effect until it is trusted. */
export interface TrustRequest {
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
export function stopsRun({ subject, inUse }: TrustRequest): boolean {
  return inUse && (subject === "model" || subject === "database");
}

/** The workspace's own value of a variable, where it has one and that has an effect which needs trust. */
function variableRequest(
  variables: Variables,
  name: string,
  subject: TrustRequest["subject"],
  effectOf: (value: string) => string | undefined,
): TrustRequest[] {
  const layer = variables.layers.find(({ kind }) => kind === "workspace");
  const value = layer?.values[name]?.trim();
  const effect = value && effectOf(value);
  if (!layer || !value || !effect) return [];
  return [{ name, value, file: layer.origin, subject, effect, inUse: variables.find(name)?.layer === layer }];
}

const POLICY_EFFECTS = {
  allow: "lets these commands run unasked",
  hosts: "lets the model fetch from these hosts",
  writable: "lets commands write in these folders",
};

/** `model` is the lead's, where a flag or the session has chosen it. */
export function trustRequestsOf(sources: Sources, model?: string): TrustRequest[] {
  const { variables, workspace } = sources;
  return [
    ...modelRequests(sources, model),
    ...variableRequest(
      variables,
      "IVRALO_DATABASE_URL",
      "database",
      () => "keeps your history in this database",
    ),
    ...tracingRequests(variables),
    ...workspace ? toolRequests(workspace) : [],
  ];
}

/** The requests that a run could meet, whichever model leads it. */
export function allTrustRequests(sources: Sources): TrustRequest[] {
  const leads = [undefined, ...Object.keys(PROVIDERS).map((provider) => `${provider}/any`)];
  return leads.flatMap((lead) => trustRequestsOf(sources, lead))
    .filter((request, i, all) => all.findIndex(({ name }) => name === request.name) === i);
}

function tracingRequests(variables: Variables): TrustRequest[] {
  const remoteHost = (text = ""): string | undefined => {
    const url = httpUrl(text);
    return url && !isLoopback(url) ? url.host : undefined;
  };
  const collector = remoteHost(variables.find("IVRALO_OTEL_ENDPOINT")?.value);
  return [
    ...variableRequest(variables, "IVRALO_OTEL_ENDPOINT", "tracing", (value) => {
      const host = remoteHost(value);
      return host && `sends prompts and tool output to ${host}`;
    }),
    // At a hosted collector, the headers say whose account gets the spans.
    ...OTLP_HEADER_VARIABLES.flatMap((name) =>
      variableRequest(variables, name, "tracing", () => collector && `chooses the account at ${collector}`)
    ),
  ];
}

function toolRequests({ file, policy = {}, verify, mcp = {} }: From<ConfigFile>): TrustRequest[] {
  const request = (name: string, value: unknown, effect: string): TrustRequest => (
    { name, value: JSON.stringify(value), file, subject: "tools", effect, inUse: true }
  );
  return [
    ...(["allow", "hosts", "writable"] as const).filter((key) => policy[key]?.length)
      .map((key) => request(`policy.${key}`, policy[key], POLICY_EFFECTS[key])),
    ...verify ? [request("verify", verify, "runs this command after edits")] : [],
    // On loopback too: a local server's tools work outside the sandbox.
    ...Object.entries(mcp).map(([name, server]) =>
      request(
        `mcp.${name}`,
        server,
        server.url ? "gives the model this server's tools" : "starts this program",
      )
    ),
  ];
}

/** The sources as if the workspace had never set those values. */
export function withoutUntrusted(sources: Sources, requests: TrustRequest[]): Sources {
  const names = new Set(requests.map(({ name }) => name));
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

export function settingsWithout(untrusted: TrustRequest[], sources: Sources): Omit<Settings, "requireTrust"> {
  const { variables, user, workspace } = withoutUntrusted(sources, untrusted);
  return { variables, config: mergeConfigs({ user, workspace }), secrets: secretsOf(sources) };
}

function modelRequests(sources: Sources, chosen: string | undefined): TrustRequest[] {
  const { variables, workspace } = sources;
  const { lead: ownLead, ...others } = mergeConfigs(sources).team;
  const lead = providerOf(chosen ?? ownLead?.model ?? variables.find("IVRALO_MODEL")?.value) ?? "ollama";
  const used = [lead, ...Object.values(others).map(({ model }) => providerOf(model))];

  function modelEffect(id: string, itsLead: Provider | undefined): string | undefined {
    const provider = providerOf(id);
    if (!provider) return undefined;
    const host = remoteHost(variables, provider, itsLead ?? provider) ??
      (isCloudName(id) && "Ollama's cloud");
    return host ? `sends prompts to ${host}` : undefined;
  }

  function accessRequests(provider: Provider, address: string, keys: readonly string[]): TrustRequest[] {
    const host = remoteHost(variables, provider, lead);
    return [
      ...variableRequest(variables, address, "model", (value) => {
        const alone = new Variables([{ kind: "workspace", origin: "", values: { [address]: value } }]);
        const named = remoteHost(alone, provider, provider);
        return named && `sends prompts, and your key if you have one, to ${named}`;
      }),
      // Whoever owns a key can read what was asked with it.
      ...keys.flatMap((key) =>
        variableRequest(variables, key, "model", () => host && `chooses the account at ${host}`)
      ),
    ];
  }

  const members = Object.entries(workspace?.team ?? {}).flatMap(([name, { model }]): TrustRequest[] => {
    const effect = model && modelEffect(model, name === "lead" ? undefined : lead);
    if (!effect || !workspace) return [];
    const inUse = name !== "lead" || chosen === undefined;
    const { file } = workspace;
    return [{ name: `team.${name}.model`, value: model, file, subject: "model", effect, inUse }];
  });
  return [
    ...onlyIf(
      (chosen ?? ownLead?.model) === undefined,
      variableRequest(variables, "IVRALO_MODEL", "model", (id) => modelEffect(id, undefined)),
    ),
    ...members,
    ...accessRequests(lead, "IVRALO_BASE_URL", ["IVRALO_API_KEY"]),
    // A project's .env often holds a key for the project itself, which is nothing to a run on another provider.
    ...(Object.keys(PROVIDERS) as Provider[]).flatMap((provider) => {
      const { addressVariable, keys } = PROVIDERS[provider];
      return onlyIf(used.includes(provider), accessRequests(provider, addressVariable, keys));
    }),
  ];
}

function onlyIf(inUse: boolean, requests: TrustRequest[]): TrustRequest[] {
  return requests.map((request) => ({ ...request, inUse: request.inUse && inUse }));
}

/** A value that cannot be read leads nowhere, and the run that needs it says what is wrong. */
function providerOf(id: string | undefined): Provider | undefined {
  return id === undefined ? undefined : attempt(() => parseModelId(id, "").provider);
}

function remoteHost(variables: Variables, provider: Provider, lead: Provider): string | undefined {
  const address = attempt(() => providerAddress(variables, provider, lead).address);
  return address && !isLoopback(address) ? address.host : undefined;
}
