export const FAILURE_CODES = [
  "REFUSED_BY_POLICY",
  "NETWORK_BLOCKED",
  "RATE_LIMITED",
  "INVALID_ARGUMENT",
  "CONFLICT",
  "RESOURCE_EXHAUSTED",
  "PARSE_ERROR",
  "PATCH_CONFLICT",
  "VERIFICATION_FAILED",
  "NOT_FOUND",
  "PERMISSION_DENIED",
  "UNAUTHENTICATED",
  "COMMAND_FAILED",
  "TIMEOUT",
  "UNAVAILABLE",
  "CANCELLED",
  "INTERRUPTED",
  "NOT_RECORDED",
  "INTERNAL",
] as const;

export type FailureCode = typeof FAILURE_CODES[number];

export interface Failure {
  code: FailureCode;
  /** Names the cause and what to do next, for a person or a model. */
  message: string;
  /** Set where a step only passes on the failure of a step beneath it: that step's number. */
  from?: number;
  /** Set on a `CONFLICT` where the file had changed since it was read. */
  stale?: true;
}

export const CANCELLED: Failure = { code: "CANCELLED", message: "The user cancelled the run." };

/** An expected failure, thrown where handing it back through every caller would bury the logic. */
export class Failed extends Error {
  constructor(readonly code: FailureCode, message: string, readonly details?: Pick<Failure, "stale">) {
    super(message);
  }
}

/** A wrong flag, argument or setting. */
export class UsageError extends Error {}

const SYSTEM_CODES: Record<string, FailureCode> = {
  ENOENT: "NOT_FOUND",
  ENOTDIR: "NOT_FOUND",
  EACCES: "PERMISSION_DENIED",
  EPERM: "PERMISSION_DENIED",
  EROFS: "PERMISSION_DENIED",
  EISDIR: "INVALID_ARGUMENT",
  ELOOP: "INVALID_ARGUMENT",
  ENAMETOOLONG: "INVALID_ARGUMENT",
  EEXIST: "CONFLICT",
  ENOSPC: "RESOURCE_EXHAUSTED",
  EDQUOT: "RESOURCE_EXHAUSTED",
  EMFILE: "RESOURCE_EXHAUSTED",
  E2BIG: "RESOURCE_EXHAUSTED",
};

/** Gives anything that was thrown its failure code. What nobody expected is a bug of ours. */
export function failureOf(error: unknown): Failure {
  if (error instanceof Failed) return { code: error.code, message: error.message, ...error.details };
  if (!(error instanceof Error)) return { code: "INTERNAL", message: String(error) };
  if (error.name === "AbortError") return CANCELLED;
  if (error instanceof Deno.errors.NotCapable) {
    const needed = error.message.split(", run again")[0];
    return {
      code: needed?.includes("net access") ? "NETWORK_BLOCKED" : "PERMISSION_DENIED",
      message: `This build of ivralo is not permitted to do that. ${needed}.`,
    };
  }
  const systemCode = "code" in error ? SYSTEM_CODES[String(error.code)] : undefined;
  return { code: systemCode ?? "INTERNAL", message: error.message };
}

/** Whether Deno's permissions leave this to the build that is running. */
export function isPermitted(permission: Deno.PermissionDescriptor): boolean {
  return Deno.permissions.querySync(permission).state === "granted";
}

/** Undefined where `work` throws, for when it does not matter why. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Why a `fetch` failed, without the request that its message begins by repeating. */
export function fetchCause(error: TypeError): string {
  return (error.cause instanceof Error ? error.cause : error).message.replace(/^.*\(\w+\): /, "");
}
