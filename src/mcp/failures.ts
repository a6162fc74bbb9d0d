// What goes wrong with a server, as failure codes. A `Failed` made in this folder goes on from the server's name.
import { Failed, type FailureCode, failureOf, fetchCause } from "../base/errors.ts";
import { networkAdvice } from "../settings/network.ts";
import { ProtocolError, ProtocolErrorCode, SdkError, SdkErrorCode, SdkHttpError } from "./sdk.ts";
import { MAX_MESSAGE_BYTES, type Server } from "./server.ts";

const MAX_QUOTE_LENGTH = 1000;

const HTTP_FAILURES: Record<number, [FailureCode, advice: string]> = {
  401: ["UNAUTHENTICATED", "Put its token under headers."],
  403: ["PERMISSION_DENIED", "Check its token."],
  404: ["NOT_FOUND", "Check its url, which often ends in /mcp."],
  405: ["NOT_FOUND", "Check its url: it must speak Streamable HTTP."],
  429: ["RATE_LIMITED", "Try later."],
};

const PROTOCOL_CODES: Record<number, FailureCode> = {
  [ProtocolErrorCode.InvalidParams]: "INVALID_ARGUMENT",
  [ProtocolErrorCode.InvalidRequest]: "INVALID_ARGUMENT",
  [ProtocolErrorCode.MethodNotFound]: "NOT_FOUND",
  [ProtocolErrorCode.ParseError]: "PARSE_ERROR",
};

export function tooLarge(): Failed {
  return new Failed(
    "RESOURCE_EXHAUSTED",
    `sent over ${MAX_MESSAGE_BYTES / 2 ** 20} MiB at once. Ask it for less.`,
  );
}

export function tooSlow({ timeout_s }: Server): Failed {
  return new Failed(
    "TIMEOUT",
    `did not answer within ${timeout_s}s. If it is only slow, raise its timeout_s.`,
  );
}

export function isTimeout(error: unknown): boolean {
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

/** How a server that speaks only the current revision answers the older handshake. Over HTTP it is in the body. */
export function refusesHandshake(error: unknown): boolean {
  const codes = [ProtocolErrorCode.UnsupportedProtocolVersion, ProtocolErrorCode.MethodNotFound];
  if (error instanceof ProtocolError) return codes.includes(error.code);
  return error instanceof SdkHttpError && codes.some((code) => error.message.includes(String(code)));
}

export function explained(error: unknown, server: Server): Failed {
  const { code, message } = asFailed(error, server);
  return new Failed(code, `The MCP server "${server.name}" ${message}`);
}

function asFailed(error: unknown, server: Server): Failed {
  if (error instanceof Failed) return error;
  if (isTimeout(error)) return tooSlow(server);
  const { code, message } = failureOf(error);
  // Cut between words: half of a secret would not be masked.
  const said = message.length > MAX_QUOTE_LENGTH
    ? message.slice(0, MAX_QUOTE_LENGTH).replace(/\S*$/, "…")
    : message;
  if (error instanceof ProtocolError) {
    return new Failed(PROTOCOL_CODES[error.code] ?? "COMMAND_FAILED", `says: ${said}`);
  }
  if (error instanceof SdkHttpError) {
    const [code, advice] = HTTP_FAILURES[error.status] ?? ["UNAVAILABLE", "Check its log."];
    const body = said.replace(/^.*?endpoint: /, "").replace(/^\s*<[^]*/, "");
    return new Failed(code, `answered HTTP ${error.status}. ${advice} ${body}`.trim());
  }
  if (error instanceof TypeError && server.url) {
    const cause = fetchCause(error);
    const advice = networkAdvice(new URL(server.url), cause) ?? "Start it, or check its url.";
    return new Failed("UNAVAILABLE", `cannot be reached (${cause}). ${advice}`);
  }
  if (code !== "INTERNAL") return new Failed(code, `cannot be used. ${said}`);
  return new Failed("PARSE_ERROR", `does not answer as MCP requires: ${said.replace(/\s+/g, " ")}`);
}
