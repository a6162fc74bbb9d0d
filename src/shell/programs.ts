import { delimiter, isAbsolute, join } from "../base/path.ts";
import type { Environment } from "../settings/folders.ts";
import { entryAt, isWithin, resolvePath } from "../workspace/paths.ts";

/** Nobody is there to type: editors, pagers and prompts must end at once. */
export const UNATTENDED: Environment = {
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  EDITOR: "false",
  VISUAL: "false",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
};

const SYSTEM_FOLDERS = Deno.build.os === "windows" ? [] : ["/usr/bin", "/bin"];

/** The programs that ivralo itself starts. None is taken from the workspace, where anyone may have put it. */
export class Programs {
  readonly #folders: string[];

  constructor(root: string, environment: Environment) {
    const listed = (environment.PATH ?? environment.Path ?? "").split(delimiter)
      .filter((folder) => isAbsolute(folder) && !isWithin(root, folder))
      .map((folder) => resolvePath(root, folder))
      .filter((folder) => !isWithin(root, folder));
    this.#folders = [...new Set([...listed, ...SYSTEM_FOLDERS])];
  }

  get path(): string {
    return this.#folders.join(delimiter);
  }

  get shell(): string {
    return this.find("bash") ?? "/bin/sh";
  }

  find(name: string): string | undefined {
    return this.#folders.map((folder) => join(folder, name)).find(entryAt);
  }
}
