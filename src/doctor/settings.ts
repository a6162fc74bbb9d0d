import type { Claim } from "../settings/claim.ts";
import type { SettingValue } from "../settings/survey.ts";
import { type Result, together } from "./check.ts";

const LONGEST_VALUE = 60;
const STATE_WORDS = { used: "", overridden: " (overridden)", untrusted: " (not trusted)" };

export function describeSettings(values: SettingValue[], untrusted: Claim[], problems: string[]): Result {
  const names = untrusted.map(({ name }) => name).join(", ");
  const results = [
    ...problems.map((detail) => ({ ok: false, detail })),
    ...values.map((value) => ({ ok: true, detail: describe(value) })),
    ...names
      ? [{ ok: false, detail: `${names}: not used until you review that with \`ivralo trust\`.` }]
      : [],
  ];
  return results.length > 0 ? together(results) : { ok: true, detail: "None is set, so the defaults hold." };
}

function describe({ name, value, origin, state }: SettingValue): string {
  const shown = value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE).toWellFormed()}…` : value;
  return `${name}=${shown}, from ${origin}${STATE_WORDS[state]}`;
}
