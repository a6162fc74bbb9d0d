import { UsageError } from "../base/errors.ts";
import { basename } from "../base/path.ts";
import { printable } from "../settings/survey.ts";
import type { TrustRequest } from "../settings/trust-requests.ts";
import type { TrustStore } from "../settings/trust-store.ts";
import type { Style } from "../views/terminal/style.ts";
import { inert } from "../views/terminal/text.ts";
import { confirm } from "./confirm.ts";
import { stderr, warn } from "./output.ts";

/** All that would be trusted, with nothing left out but keys and passwords. */
export function renderTrustRequests(requests: TrustRequest[], { bold, cyan, dim }: Style): string {
  const flat = (text: string): string => inert(text).replaceAll("\n", "\\n");
  return [...Map.groupBy(requests, ({ file }) => file)].flatMap(([file, own]) => [
    bold(flat(file)),
    ...own.flatMap(({ name, value, effect }) => [
      `  ${name} = ${cyan(flat(printable(name, value)))}`,
      `    ${dim(flat(effect))}`,
    ]),
  ]).join("\n");
}

export async function askForTrust(requests: TrustRequest[], store: TrustStore): Promise<boolean> {
  stderr.line(`This workspace has settings of its own that need your trust.\n`);
  stderr.line(`${renderTrustRequests(requests, stderr.style)}\n`);
  const trusted = await confirm("Trust them?");
  await store.remember(requests, trusted);
  return trusted;
}

export function untrustedError(requests: TrustRequest[]): UsageError {
  const list = requests.map(({ name, file, effect }) => `${name} in ${basename(file)} ${effect}`).join("; ");
  return new UsageError(
    `This workspace is not trusted: ${list}.\nReview that with \`ivralo trust\`, or pass --trust for one run.`,
  );
}

export function noteIgnored(requests: TrustRequest[]): void {
  const names = requests.map(({ name, file }) => `${name} in ${basename(file)}`).join(", ");
  warn(`Ignored until you trust this workspace with \`ivralo trust\`: ${names}.`);
}
