// What a Claude model can do: as Anthropic tells it, or else by the version in its name.
import type Anthropic from "@anthropic-ai/sdk";
import { type Level, LEVELS } from "../../settings/effort.ts";
import type { ModelSettings } from "../../settings/model-settings.ts";
import { askServer } from "../http.ts";

export interface Abilities {
  maxOutput: number;
  thinking: "adaptive" | "enabled" | undefined;
  /** For adaptive thinking. */
  levels: Level[];
  isBlind?: boolean;
}

/** Undefined where the server does not say, as gateways and other makers' servers often do not. */
export async function askAnthropic(model: ModelSettings): Promise<Anthropic.ModelInfo | undefined> {
  return await askServer(model, `/v1/models/${encodeURIComponent(model.name)}`);
}

export function abilitiesOf(name: string, told?: Partial<Anthropic.ModelInfo>): Abilities {
  const named = abilitiesByName(name);
  const { thinking, effort, image_input } = told?.capabilities ?? {};
  const hasLevel = (level: Level): boolean | undefined =>
    (level === "none" ? thinking?.types?.disabled : effort?.[level])?.supported;
  return {
    ...named,
    maxOutput: told?.max_tokens || named.maxOutput,
    isBlind: image_input?.supported === false,
    ...thinking?.types && {
      thinking: (["adaptive", "enabled"] as const).find((type) => thinking.types[type]?.supported),
      levels: LEVELS.filter(hasLevel),
    },
  };
}

/** The older models take their thinking back after any change, and need it before a tool's result. */
export function bindsThinking({ thinking }: Abilities): boolean {
  return thinking !== "enabled";
}

function abilitiesByName(name: string): Abilities {
  const [, major = 0, minor = 0] = name.match(/claude-[a-z]+-(\d\d?)(?:[-.](\d)(?!\d))?/i) ?? [];
  const version = Number(`${major}.${minor}`);
  if (version < 4.5) return { maxOutput: 32_000, thinking: version >= 4 ? "enabled" : undefined, levels: [] };
  if (version < 4.6) return { maxOutput: 64_000, thinking: "enabled", levels: [] };
  // Not every model from version 5 on lets thinking be turned off.
  const lacked = version >= 5 ? "none" : version < 4.7 ? "xhigh" : undefined;
  return { maxOutput: 128_000, thinking: "adaptive", levels: LEVELS.filter((level) => level !== lacked) };
}
