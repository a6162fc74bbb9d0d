import type { Options, tempProject } from "./project.ts";

/** Doctor's rows by their section. */
export async function doctorRows(project: Awaited<ReturnType<typeof tempProject>>, options?: Options) {
  const { checks } = await project.json(["doctor"], options);
  return Object.fromEntries(checks.map(({ section, ...row }) => [section, row]));
}
