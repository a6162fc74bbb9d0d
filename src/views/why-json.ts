// The `--json` form of `why`, which is a public interface.
import type { Citation, Claim } from "../analysis/why/claim.ts";
import type { Run } from "../record/schema.ts";

export function claimsJson(run: Run, claims: Claim[]): object {
  return { run: run.id, claims: claims.map(claimJson) };
}

export function claimJson({ text, start, end, verdict, formula, reason, sources, nearest }: Claim): object {
  return {
    text,
    start,
    end,
    verdict,
    formula,
    reason,
    sources: sources.map(sourceJson),
    nearest: nearest && { ...sourceJson(nearest), shortfall: nearest.shortfall },
  };
}

function sourceJson(
  { run, step, member, chain, tool, text, marks, file, line, url, changed }: Citation,
): object {
  return { run, step, member, chain, tool, file, line, url, text, marks, changed };
}
