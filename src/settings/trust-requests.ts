// What a workspace's own files ask for that needs the user's trust. Its .env never joins the process's
// environment, so a variable that ivralo does not read by name, such as a proxy, has no effect at all.
import { attempt } from "../base/errors.ts";
import { httpUrl, isCloudName, isLoopback } from "./address.ts";
import type { ConfigFile } from "./config-file.ts";
import type { Provider } from "./model-settings.ts";
import {
  ANTHROPIC_ACCOUNT,
  headersVariable,
  parseModelId,
  providerAddress,
  PROVIDERS,
} from "./model-settings.ts";
import { type From, mergeConfigs, secretsOf, type Settings, type Sources } from "./settings.ts";
import { OTLP_HEADER_VARIABLES, VARIABLE_REFERENCE, Variables } from "./variables.ts";

/** One value of the workspace's `.env` or `ivralo.json` that has no effect until it is trusted. */
export interface TrustRequest {
  /** A variable, or a path such as `policy.allow`. */
  name: string;
  value: string;
  file: string;
  subject: "model" | "database" | "tracing" | "tools" | "cost";
  /** What trusting it leads to: "sends prompts to example.com". */
  effect: string;
  /** False where something stronger overrides it, or it is for a provider that the run does not use. */
  inUse: boolean;
}

/** A run would be another run without its model or its history, so these are never passed over. */
export function stopsRun({ subject, inUse }: TrustRequest): boolean {
  return inUse && (subject === "model" || subject === "database");
}

/**
 * The workspace's own value of a variable, where it has one and that has an effect which needs trust.
 * `isCloned` is a function because it reads git's index.
 */
function variableRequest(
  { variables, isTracked }: Sources,
  name: string,
  subject: TrustRequest["subject"],
  effectOf: (value: string, isCloned: () => boolean) => string | false | undefined,
): TrustRequest[] {
  const layer = variables.layers.find(({ kind }) => kind === "workspace");
  const value = layer?.values[name]?.trim();
  const effect = value && effectOf(value, () => isTracked?.(layer!.origin) ?? false);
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
  const { workspace } = sources;
  return [
    ...modelRequests(sources, model),
    ...databaseRequests(sources),
    ...tracingRequests(sources),
    ...costRequests(sources),
    ...workspace ? toolRequests(workspace) : [],
  ];
}

/** The requests that a run could meet, whichever model leads it. */
export function allTrustRequests(sources: Sources): TrustRequest[] {
  const leads = [undefined, ...Object.keys(PROVIDERS).map((provider) => `${provider}/any`)];
  return leads.flatMap((lead) => trustRequestsOf(sources, lead))
    .filter((request, i, all) => all.findIndex(({ name }) => name === request.name) === i);
}

/** The host that an address leads to, where that needs trust. Loopback does if a clone has chosen it. */
function hostToTrust(address: URL | undefined, isCloned: () => boolean): string | undefined {
  return address && (!isLoopback(address) || isCloned()) ? address.host : undefined;
}

function databaseRequests(sources: Sources): TrustRequest[] {
  const isShared = sources.variables.find("IVRALO_DATABASE_URL") !== undefined;
  return [
    ...variableRequest(
      sources,
      "IVRALO_DATABASE_URL",
      "database",
      () => "keeps your history in this database",
    ),
    ...variableRequest(
      sources,
      "IVRALO_PROJECT",
      "database",
      (_, isCloned) => isShared && isCloned() && "reads and writes this project's history",
    ),
  ];
}

function tracingRequests(sources: Sources): TrustRequest[] {
  const collector = httpUrl(sources.variables.find("IVRALO_OTEL_ENDPOINT")?.value ?? "");
  return [
    ...variableRequest(sources, "IVRALO_OTEL_ENDPOINT", "tracing", (value, isCloned) => {
      const host = hostToTrust(httpUrl(value), isCloned);
      return host && `sends prompts and tool output to ${host}`;
    }),
    // At a hosted collector, the headers say whose account gets the spans.
    ...OTLP_HEADER_VARIABLES.flatMap((name) =>
      variableRequest(sources, name, "tracing", (_, isCloned) => {
        const host = hostToTrust(collector, isCloned);
        return host && `chooses the account at ${host}`;
      })
    ),
  ];
}

function costRequests(sources: Sources): TrustRequest[] {
  const { prices = {}, file = "" } = sources.workspace ?? {};
  const effect = "sets the price that --max-cost counts with";
  return [
    ...variableRequest(
      sources,
      "IVRALO_CONTEXT",
      "cost",
      (_, isCloned) => isCloned() && "sets how large a request may grow",
    ),
    ...variableRequest(
      sources,
      "IVRALO_EFFORT",
      "cost",
      (_, isCloned) => isCloned() && "sets how much the model reasons",
    ),
    ...Object.entries(prices).filter(() => sources.isTracked?.(file)).map(([id, price]): TrustRequest => (
      { name: `prices.${id}`, value: JSON.stringify(price), file, subject: "cost", effect, inUse: true }
    )),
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
        (server.url ? "gives the model this server's tools" : "starts this program") +
          handedVariables(server),
      )
    ),
  ];
}

function handedVariables(server: object): string {
  const names = new Set(JSON.stringify(server).matchAll(VARIABLE_REFERENCE).map(([, name]) => name));
  return names.size > 0 ? `, and hands it your ${[...names].join(", ")}` : "";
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

  const { policy = {}, mcp = {}, team = {}, prices = {} } = sources.workspace;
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
    prices: kept(prices, "prices."),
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

  function modelEffect(
    id: string,
    itsLead: Provider | undefined,
    isCloned: () => boolean,
  ): string | undefined {
    const provider = providerOf(id);
    if (!provider) return undefined;
    // Ollama's own models cost nothing. Any other server on loopback may be a gateway to a paid one.
    const mayCost = (): boolean => provider !== "ollama" && isCloned();
    const host = hostToTrust(addressOf(variables, provider, itsLead ?? provider), mayCost) ??
      (isCloudName(id) && "Ollama's cloud");
    return host ? `sends prompts to ${host}` : undefined;
  }

  function accessRequests(provider: Provider, address: string, keys: readonly string[]): TrustRequest[] {
    return [
      ...variableRequest(sources, address, "model", (value, isCloned) => {
        const alone = new Variables([{ kind: "workspace", origin: "", values: { [address]: value } }]);
        const host = hostToTrust(addressOf(alone, provider, provider), isCloned);
        return host && `sends prompts, and your key if you have one, to ${host}`;
      }),
      // Whoever owns a key can read what was asked with it.
      ...keys.flatMap((key) =>
        variableRequest(sources, key, "model", (_, isCloned) => {
          const host = hostToTrust(addressOf(variables, provider, lead), isCloned);
          return host && `chooses the account at ${host}`;
        })
      ),
    ];
  }

  const members = Object.entries(workspace?.team ?? {}).flatMap(([name, { model }]): TrustRequest[] => {
    const isCloned = (): boolean => sources.isTracked?.(workspace!.file) ?? false;
    const effect = model && modelEffect(model, name === "lead" ? undefined : lead, isCloned);
    if (!effect || !workspace) return [];
    const inUse = name !== "lead" || chosen === undefined;
    const { file } = workspace;
    return [{ name: `team.${name}.model`, value: model, file, subject: "model", effect, inUse }];
  });
  return [
    ...onlyIf(
      (chosen ?? ownLead?.model) === undefined,
      variableRequest(
        sources,
        "IVRALO_MODEL",
        "model",
        (id, isCloned) => modelEffect(id, undefined, isCloned),
      ),
    ),
    ...members,
    ...accessRequests(lead, "IVRALO_BASE_URL", ["IVRALO_API_KEY"]),
    // A project's .env often holds a key for the project itself, which is nothing to a run on another provider.
    ...(Object.keys(PROVIDERS) as Provider[]).flatMap((provider) => {
      const { addressVariable, keys } = PROVIDERS[provider];
      return onlyIf(used.includes(provider), [
        ...accessRequests(provider, addressVariable, [
          ...keys,
          ...provider === "anthropic" ? ANTHROPIC_ACCOUNT : [],
        ]),
        // On loopback too: a gateway there may take the place to send prompts to from a header.
        ...variableRequest(
          sources,
          headersVariable(provider),
          "model",
          () => "adds headers, which can choose the account or where prompts go",
        ),
      ]);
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

function addressOf(variables: Variables, provider: Provider, lead: Provider): URL | undefined {
  return attempt(() => providerAddress(variables, provider, lead).address);
}
