// What an Ollama server can tell about itself and its models.
import { isCloudName } from "../../settings/address.ts";
import type { ModelSettings } from "../../settings/model-settings.ts";
import { type Access, askServer } from "../http.ts";

/** What Ollama chooses by itself without a large GPU. Instructions, tools and one file fill it. */
const SMALL_DEFAULT_WINDOW = 4096;
const MIN_USEFUL_WINDOW = 16_384;
const LOAD_TIMEOUT_MS = 120_000;

export interface LoadedModel {
  name: string;
  size: number;
  size_vram: number;
  /** The window that it was loaded with. */
  context_length?: number;
}

export interface ModelDetails {
  capabilities?: string[];
  /** The Modelfile's, as text. */
  parameters?: string;
  model_info?: Record<string, unknown>;
  remote_host?: string;
}

async function loadedModels(access: Access, signal?: AbortSignal): Promise<LoadedModel[] | undefined> {
  return (await askServer<{ models?: LoadedModel[] }>(access, "/api/ps", undefined, signal))?.models;
}

async function serverVersion(access: Access, signal?: AbortSignal): Promise<string | undefined> {
  return (await askServer<{ version?: string }>(access, "/api/version", undefined, signal))?.version;
}

function isCloud(name: string, model: { remote_host?: string } | undefined): boolean {
  return Boolean(model?.remote_host) || isCloudName(name);
}

export interface Description extends Pick<ModelDetails, "capabilities"> {
  /** The window to ask for. */
  window: number;
  /** Ollama runs the model itself. */
  isLocal: boolean;
  /** The server is from before 0.12.6, and ignores `truncate`. */
  alwaysTruncates: boolean;
}

function alwaysTruncates(version = ""): boolean {
  const [major = 0, minor = 0, patch = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  // A build from source calls itself 0.0.0.
  return major === 0 && minor > 0 && (minor < 12 || minor === 12 && patch < 6);
}

export async function describeModel(settings: ModelSettings): Promise<Description> {
  const { name } = settings;
  const [details, loaded, version] = await Promise.all([
    askServer<ModelDetails>(settings, "/api/show", { model: name }),
    loadedModels(settings),
    serverVersion(settings),
  ]);
  const info = details?.model_info ?? {};
  const trained = Number(info[`${info["general.architecture"]}.context_length`]) || Infinity;
  const isLocal = !isCloud(name, details) && settings.address.hostname !== "ollama.com";

  async function serversWindow(): Promise<number> {
    // No memory of this machine is at stake.
    if (!isLocal) return Number.isFinite(trained) ? trained : MIN_USEFUL_WINDOW;
    let chosen = windowInUse(name, loaded) ?? Number(details?.parameters?.match(/^num_ctx\s+(\d+)/m)?.[1]);
    if (!chosen && details) chosen = await windowOnLoading(settings) ?? 0;
    return chosen > SMALL_DEFAULT_WINDOW ? chosen : MIN_USEFUL_WINDOW;
  }

  return {
    // Ollama caps a window at the trained length without a word, so a larger figure would be untrue.
    window: Math.min(trained, settings.window ?? await serversWindow()),
    isLocal,
    capabilities: details?.capabilities,
    alwaysTruncates: alwaysTruncates(version),
  };
}

function windowInUse(name: string, loaded: LoadedModel[] | undefined): number | undefined {
  return loaded?.find((model) => [name, `${name}:latest`].includes(model.name))?.context_length;
}

/** The server's own setting shows only in a model that it has loaded. A request with no prompt loads one. */
async function windowOnLoading(settings: ModelSettings): Promise<number | undefined> {
  // Another value of `shift` than the chat's would have the model loaded again.
  const load = { model: settings.name, stream: false, shift: false };
  await askServer(settings, "/api/generate", load, AbortSignal.timeout(LOAD_TIMEOUT_MS));
  return windowInUse(settings.name, await loadedModels(settings));
}

/** A local model that can call tools, a loaded one first. Null where there is none; undefined where no Ollama answers. */
export async function chooseModel(access: Access): Promise<string | null | undefined> {
  const [tags, loaded = []] = await Promise.all([
    askServer<{ models?: { name: string; remote_host?: string }[] }>(access, "/api/tags"),
    loadedModels(access),
  ]);
  if (!tags) return undefined;
  const isLoaded = (name: string): number => Number(loaded.some((model) => model.name === name));
  const names = (tags.models ?? []).filter((model) => !isCloud(model.name, model)).map(({ name }) => name);
  for (const name of names.sort((a, b) => isLoaded(b) - isLoaded(a))) {
    const details = await askServer<ModelDetails>(access, "/api/show", { model: name });
    if (details?.capabilities?.includes("tools")) return name;
  }
  return null;
}

export interface OllamaStatus {
  version: string;
  loaded: {
    name: string;
    /** The share of its memory that is on the GPU: 100 only where all of it is. Null where Ollama cannot tell. */
    gpuPercent: number | null;
    /** In tokens. Servers before 0.10 do not say. */
    window: number | undefined;
  }[];
}

/** Undefined where no Ollama has answered by the time of `signal`. It never throws. */
export async function ollamaStatus(access: Access, signal: AbortSignal): Promise<OllamaStatus | undefined> {
  const [version, loaded] = await Promise.all([serverVersion(access, signal), loadedModels(access, signal)]);
  if (!version || !loaded) return undefined;
  return {
    version,
    loaded: loaded.map((model) => ({
      name: model.name,
      gpuPercent: gpuPercent(model),
      window: model.context_length,
    })),
  };
}

/** As `ollama ps` has it, but a split is never rounded to a whole. */
function gpuPercent({ size, size_vram }: LoadedModel): number | null {
  if (!size_vram) return 0;
  if (size_vram === size) return 100;
  if (!size || size_vram > size) return null;
  return Math.min(99, Math.max(1, 100 - Math.round(100 * (size - size_vram) / size)));
}
