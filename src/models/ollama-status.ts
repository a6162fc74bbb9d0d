// Which Ollama is running, and where its loaded models are.
import type { Access } from "./http.ts";
import { type LoadedModel, loadedModels, serverVersion } from "./ollama-server.ts";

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
