import { compare } from "../../analysis/compare.ts";
import type { Run } from "../../record/schema.ts";
import { type Scope, withAnyRun } from "../../session/find-run.ts";
import { comparisonJson, jsonText } from "../../views/json.ts";
import { renderComparison } from "../../views/terminal/comparison.ts";
import type { CommonFlags } from "../command.ts";
import { openProject } from "../events.ts";
import { stdout } from "../output.ts";

export async function diff(flags: CommonFlags & Scope, first: string, second: string): Promise<void> {
  const project = openProject(flags);
  const find = (reference: string): Promise<Run> => withAnyRun(project, reference, flags, ({ run }) => run);
  const comparison = compare(await find(first), await find(second));
  stdout.line(flags.json ? jsonText(comparisonJson(comparison)) : renderComparison(comparison, stdout.style));
}
