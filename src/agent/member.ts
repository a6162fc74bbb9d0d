import type { MemberRecord, ToolSpec } from "../record/member-step.ts";

/** One agent of the team. */
export interface Member {
  name: string;
  /** `PROVIDER/NAME`. */
  model: string;
  /** Its whole system message. */
  instructions: string;
  tools: ToolSpec[];
}

export const LEAD = "lead";

export function memberRecord(member: Member): MemberRecord {
  return { ...member, tools: JSON.stringify(member.tools) };
}

export function recordedMember({ name, model, instructions, tools }: MemberRecord): Member {
  return { name, model, instructions, tools: JSON.parse(tools) };
}
