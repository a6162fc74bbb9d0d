// The patches that OpenAI's models write, which may change several files.
import type { LoggedCall, Tool } from "./transcript.ts";

const EDIT: Tool = { kind: "edit", keys: [] };

export interface FileEdit {
  file: string;
  patch: string;
}

/** Empty where `text` holds no such patch. Its hunks have no line numbers. */
export function editsIn(text: string): FileEdit[] {
  const body = text.split(/\*\*\* (?:Begin|End) Patch/)[1] ?? "";
  return body.split(/^\*\*\* (?:Add|Update|Delete) File: /m).slice(1).map((section) => {
    const [file = "", ...lines] = section.trimEnd().split("\n");
    const hunks = lines.filter((line) => /^[-+ @]/.test(line)).join("\n");
    return { file: file.trim(), patch: hunks.startsWith("@@") ? hunks : `@@\n${hunks}` };
  });
}

/** A step is about one file, so each further file of a call gets a step of its own. */
export function asEdits(call: LoggedCall, edits: FileEdit[]): LoggedCall[] {
  if (edits.length === 0) return [call];
  const [first, ...others] = edits.map(({ file, patch }) => ({ ...call, tool: EDIT, subject: file, patch }));
  const hasWorked = call.shown !== undefined && !call.isError && !call.exitCode;
  return [first!, ...hasWorked ? others.map((edit) => ({ ...edit, id: null, args: {}, shown: "" })) : []];
}
