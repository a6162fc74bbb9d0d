// The variables that ivralo reads. A .env file may hold any others, for the project itself.
import { UsageError } from "../base/errors.ts";
import { isLoopback } from "./address.ts";

export const OWN_VARIABLES = [
  "IVRALO_MODEL",
  "IVRALO_BASE_URL",
  "IVRALO_API_KEY",
  "IVRALO_API",
  "IVRALO_TIMEOUT",
  "IVRALO_CONTEXT",
  "IVRALO_EFFORT",
  "IVRALO_DATABASE_URL",
  "IVRALO_PROJECT",
  "IVRALO_OTEL_ENDPOINT",
  "IVRALO_OTEL_SERVICE",
];

export const OTLP_HEADER_VARIABLES = ["OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS"];

/** `${NAME}` or `${NAME:-default}`, in the settings of an MCP server. */
export const VARIABLE_REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Reads lines of `Name: value`, as the providers' SDKs do. Undefined where a line is anything else. */
export function parseHeaders(text: string): [name: string, value: string][] | undefined {
  const lines = text.split("\n").map((line) => line.trim()).filter(Boolean);
  const matches = lines.map((line) => line.match(/^([\w.-]+) *:[ \t]*([ -~]*)$/)).filter((match) =>
    match !== null
  );
  return matches.length === lines.length
    ? matches.map(([, name, value]) => [name!.toLowerCase(), value!])
    : undefined;
}

/** One place that variables come from. */
export interface Layer {
  kind: "environment" | "workspace" | "user";
  /** For messages: a file's path, or "the environment". */
  origin: string;
  values: Record<string, string | undefined>;
  /** Values in which a `#` starts a comment for us, as a shell or Docker reads them: whole. */
  uncut?: [name: string, value: string][];
  /** Lines that cannot mean what they seem to. They stop a run, but not a command that only reads. */
  problems?: string[];
}

interface Variable {
  name: string;
  value: string;
  layer: Layer;
}

export function environmentLayer(values: Layer["values"]): Layer {
  return { kind: "environment", origin: "the environment", values };
}

/** Variables from several layers, the strongest first. An empty value counts as unset. */
export class Variables {
  constructor(readonly layers: Layer[]) {}

  find(name: string): Variable | undefined {
    for (const layer of this.layers) {
      const value = layer.values[name]?.trim();
      if (value) return { name, value, layer };
    }
  }

  /** A variable as `parse` reads it. Where that gives nothing, the error says what was `expected`. */
  read<T>(name: string, expected: string, parse: (value: string) => T | undefined): T | undefined {
    const variable = this.find(name);
    if (!variable) return undefined;
    const parsed = parse(variable.value);
    if (parsed !== undefined) return parsed;
    throw new UsageError(`${name} in ${variable.layer.origin} must be ${expected}.`);
  }

  /**
   * The variables whose keys may go to `address`, which the variable `name` gave. An untracked `.env` can
   * name a loopback address without trust, so that gets the workspace's own keys alone.
   */
  sendableTo(address: URL, name: string): Variables {
    const layer = this.find(name)?.layer;
    return layer?.kind === "workspace" && isLoopback(address) ? new Variables([layer]) : this;
  }

  get problems(): string[] {
    return this.layers.flatMap(({ problems }) => problems ?? []);
  }

  /** Every name and value, overridden ones too, and those of custom headers. */
  *entries(): Iterable<[string, string]> {
    for (const { values, uncut = [] } of this.layers) {
      yield* uncut;
      for (const [name, value] of Object.entries(values)) {
        if (value) yield [name, value];
        if (value && name.endsWith("_CUSTOM_HEADERS")) yield* parseHeaders(value) ?? [];
      }
    }
  }
}
