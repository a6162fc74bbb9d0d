// The ways in which a workspace could send prompts off this machine: a model, an address or a key.
import { UsageError } from "../record/failure.ts";
import { isCloudName, isLoopback } from "./address.ts";
import { type Claim, variableClaim } from "./claim.ts";
import { mergeConfigs } from "./config.ts";
import { parseModelId, type Provider, providerAddress, PROVIDERS } from "./model-settings.ts";
import type { Sources } from "./sources.ts";
import { Variables } from "./variables.ts";

export function modelClaims(sources: Sources, chosen: string | undefined): Claim[] {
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

  function accessClaims(provider: Provider, address: string, keys: readonly string[]): Claim[] {
    const host = remoteHost(variables, provider, lead);
    return [
      ...variableClaim(variables, address, "model", (value) => {
        const alone = new Variables([{ kind: "workspace", origin: "", values: { [address]: value } }]);
        const named = remoteHost(alone, provider, provider);
        return named && `sends prompts, and your key if you have one, to ${named}`;
      }),
      // Whoever owns a key can read what was asked with it.
      ...keys.flatMap((key) =>
        variableClaim(variables, key, "model", () => host && `chooses the account at ${host}`)
      ),
    ];
  }

  const members = Object.entries(workspace?.team ?? {}).flatMap(([name, { model }]): Claim[] => {
    const effect = model && modelEffect(model, name === "lead" ? undefined : lead);
    if (!effect || !workspace) return [];
    const inUse = name !== "lead" || chosen === undefined;
    return [{
      name: `team.${name}.model`,
      value: model,
      file: workspace.file,
      subject: "model",
      effect,
      inUse,
    }];
  });
  return [
    ...onlyIf(
      (chosen ?? ownLead?.model) === undefined,
      variableClaim(variables, "IVRALO_MODEL", "model", (id) => modelEffect(id, undefined)),
    ),
    ...members,
    ...accessClaims(lead, "IVRALO_BASE_URL", ["IVRALO_API_KEY"]),
    // A project's .env often holds a key for the project itself, which is nothing to a run on another provider.
    ...(Object.keys(PROVIDERS) as Provider[]).flatMap((provider) => {
      const { addressVariable, keys } = PROVIDERS[provider];
      return onlyIf(used.includes(provider), accessClaims(provider, addressVariable, keys));
    }),
  ];
}

function onlyIf(inUse: boolean, claims: Claim[]): Claim[] {
  return claims.map((claim) => ({ ...claim, inUse: claim.inUse && inUse }));
}

function providerOf(id: string | undefined): Provider | undefined {
  return id === undefined ? undefined : unlessWrong(() => parseModelId(id, "").provider);
}

function remoteHost(variables: Variables, provider: Provider, lead: Provider): string | undefined {
  const address = unlessWrong(() => providerAddress(variables, provider, lead).address);
  return address && !isLoopback(address) ? address.host : undefined;
}

/** A value that cannot be read leads nowhere, and the run that needs it says what is wrong. */
function unlessWrong<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
}
