import { UsageError } from "../record/failure.ts";
import { basename } from "../record/path.ts";
import type { Claim } from "../settings/claim.ts";
import { printable } from "../settings/survey.ts";
import type { TrustStore } from "../settings/trust-store.ts";
import type { Style } from "../views/terminal/style.ts";
import { inert } from "../views/terminal/text.ts";
import { confirm } from "./confirm.ts";
import { stderr, warn } from "./output.ts";

/** All that would be trusted, with nothing left out but keys and passwords. */
export function renderClaims(claims: Claim[], { bold, cyan, dim }: Style): string {
  const flat = (text: string): string => inert(text).replaceAll("\n", "\\n");
  return [...Map.groupBy(claims, ({ file }) => file)].flatMap(([file, itsClaims]) => [
    bold(flat(file)),
    ...itsClaims.flatMap(({ name, value, effect }) => [
      `  ${name} = ${cyan(flat(printable(name, value)))}`,
      `    ${dim(flat(effect))}`,
    ]),
  ]).join("\n");
}

export async function askForTrust(claims: Claim[], store: TrustStore): Promise<boolean> {
  stderr.line(`This workspace has settings of its own that need your trust.\n`);
  stderr.line(`${renderClaims(claims, stderr.style)}\n`);
  const trusted = await confirm("Trust them?");
  await store.remember(claims, trusted);
  return trusted;
}

export function untrustedError(claims: Claim[]): UsageError {
  const list = claims.map(({ name, file, effect }) => `${name} in ${basename(file)} ${effect}`).join("; ");
  return new UsageError(
    `This workspace is not trusted: ${list}.\nReview that with \`ivralo trust\`, or pass --trust for one run.`,
  );
}

export function noteIgnored(claims: Claim[]): void {
  const names = claims.map(({ name, file }) => `${name} in ${basename(file)}`).join(", ");
  warn(`Ignored until you trust this workspace with \`ivralo trust\`: ${names}.`);
}
