// A temporary workspace that is a real git repository.
import assert from "node:assert/strict";
import type { Project } from "./calls.ts";
import { type Files, tempProject } from "./project.ts";

/** Runs a script as the user would, outside ivralo. */
export async function onHost(project: Project, script: string) {
  const { code, stdout, stderr } = await project.ivralo(["-ec", script], { program: "sh" });
  assert.equal(code, 0, stderr);
  return stdout;
}

/** With the files in its one commit. */
export async function repository(files: Files = {}) {
  const project = await tempProject({
    "../home/.gitconfig": "[user]\nname = test\nemail = test@example.com\n",
    "notes.md": "hello\n",
    ...files,
  });
  await onHost(project, "git init -q; git add -A; git commit -qm first");
  return project;
}
