// Reading JSON whose shape changes between releases: a value of the wrong type counts as absent.
import { attempt } from "../base/errors.ts";
import { isObject } from "../record/call.ts";
import type { ImagePart, Usage } from "../record/schema.ts";

export type Fields = Record<string, unknown>;

const MAX_INSTANT = 8.64e15;

export function fields(value: unknown): Fields {
  return isObject(value) ? value as Fields : {};
}

export function parseFields(json: string): Fields {
  return fields(attempt(() => JSON.parse(json)));
}

export function list(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fields) : [];
}

export function string(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function integer(value: unknown): number | undefined {
  return Number.isSafeInteger(value) ? value as number : undefined;
}

export function count(value: unknown): number | undefined {
  const number = integer(value);
  return number !== undefined && number >= 0 ? number : undefined;
}

export function dollars(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) ? value : undefined;
}

/** From milliseconds or a date in text. */
export function instant(value: unknown): number | undefined {
  const ms = count(typeof value === "string" ? Date.parse(value) : value);
  return ms && ms <= MAX_INSTANT ? ms : undefined;
}

/** The number that the first group of `pattern` finds. */
export function numberIn(text: string, pattern: RegExp): number | undefined {
  return integer(Number(pattern.exec(text)?.[1]));
}

/** The texts of a message's content, which is a string or parts. */
export function textsOf(content: unknown): string[] {
  return typeof content === "string" ? [content] : list(content).flatMap((part) => string(part.text) || []);
}

export function textOf(content: unknown): string {
  return textsOf(content).join("\n");
}

/** The images among a message's parts, in any of the providers' spellings. */
export function imagesOf(content: unknown): ImagePart[] | undefined {
  const images = list(content).flatMap((part): ImagePart[] => {
    const image = fields(part.source ?? part.inlineData ?? part);
    const url = /^data:([^;]+);base64,(.*)/.exec(string(part.image_url ?? part.url) ?? "");
    const mediaType = url?.[1] ?? string(image.media_type ?? image.mimeType);
    const data = url?.[2] ?? string(image.data);
    return data && mediaType?.startsWith("image/") ? [{ type: "image", mediaType, data }] : [];
  });
  return images.length > 0 ? images : undefined;
}

/** `input` and `output` list the figures that add up to each. Undefined where nothing was used. */
export function usageOf(
  raw: Fields,
  figures: {
    input: unknown[];
    output: unknown[];
    cacheRead: unknown;
    cacheWrite?: unknown;
    reasoning: unknown;
  },
): Usage | undefined {
  const sum = (parts: unknown[]): number =>
    count(parts.reduce((total: number, part) => total + (count(part) ?? 0), 0)) ?? 0;
  const [input, output] = [sum(figures.input), sum(figures.output)];
  if (input + output === 0) return undefined;
  return {
    input,
    output,
    cacheRead: count(figures.cacheRead),
    cacheWrite: count(figures.cacheWrite),
    reasoning: count(figures.reasoning),
    raw: Object.fromEntries(Object.entries(raw).filter(([, value]) => typeof value === "number")),
  };
}
