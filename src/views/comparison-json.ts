import type { Comparison } from "../analysis/compare.ts";
import { summarise } from "../record/summary.ts";
import { stepJson, summaryJson } from "./json.ts";

export function comparisonJson({ runs, members, isSame }: Comparison): Record<string, unknown> {
  return {
    version: 1,
    same: isSame,
    runs: runs.map((run) => summaryJson(summarise(run))),
    members: members.map(({ member, sameCalls, fork, otherResult }) => ({
      member,
      same_calls: sameCalls,
      different_call: fork?.map((call) => call ? stepJson(call) : null) ?? null,
      different_result: otherResult?.map(stepJson) ?? null,
    })),
  };
}
