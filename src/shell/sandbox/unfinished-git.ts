// Git goes on past a file that it cannot replace, and often exits with 0. Only its complaint gives that away.

const COMPLAINT =
  /^(?:error|warning|fatal): .{0,500}?[ '/](\.env|ivralo\.json|config)(?:' failed|')?: (?:Device or resource busy|Operation not permitted)$/gm;

/** What git left undone because of protected files, and how to finish it. `status` gives git's short status. */
export async function unfinishedGit(
  command: string,
  output: string,
  status: () => Promise<string>,
): Promise<string | undefined> {
  const names = new Set(Array.from(output.matchAll(COMPLAINT), ([, name]) => name ?? ""));
  if (names.size === 0) return undefined;
  const aboutConfig = names.delete("config") ? [configAdvice(output)] : [];
  if (names.size === 0) return aboutConfig[0];
  const files = [...names];
  const state = (await status()).trimEnd();
  return [
    ...aboutConfig,
    `Git could not change ${files.join(" or ")}, which the sandbox keeps read-only. ` +
    `${fileAdvice(files, command, output, state)} Git's status is now:\n${state}`,
  ].join(" ");
}

function configAdvice(output: string): string {
  const cause = "Git could not change .git/config, which the sandbox keeps read-only.";
  // Only names that are safe to paste into a shell.
  const [, branch, upstream] = output.match(/^branch '(\w[\w./-]*)' set up to track '(\w[\w./-]*)'/m) ?? [];
  if (branch) {
    return `${cause} Despite what git says, ${branch} does not track ${upstream}. ` +
      `To finish, the user can run \`git branch -u ${upstream} ${branch}\`.`;
  }
  if (/^fatal: branch is renamed/im.test(output)) {
    return `${cause} The branch is renamed. Only if it had an upstream is anything left to do: ` +
      "the user can run `git config --rename-section branch.OLD branch.NEW`.";
  }
  if (/^Deleted branch /m.test(output)) {
    return `${cause} The branch is deleted. Only if it had an upstream is anything left to do: ` +
      "the user can run `git config --remove-section branch.NAME`.";
  }
  return `${cause} No setting was saved. The user can run that git command outside ivralo.`;
}

function fileAdvice(files: string[], command: string, output: string, status: string): string {
  const list = files.join(" ");
  const isStashed = /\bstash\b/.test(command) || /^Saved working directory/m.test(output);
  const isOutdated = /^error: unable to unlink old/m.test(output);
  if (isStashed && /^warning: failed to remove/m.test(output)) {
    const others = files.map((file) => `':!${file}'`).join(" ");
    return "The stash was made, but of all that it holds only the other untracked files left the workspace. " +
      `To bring them back, run \`git restore --overlay --source='stash^3' :/ ${others}\`.`;
  }
  if (isStashed && /^fatal: Could not reset index file to revision 'HEAD'/m.test(output)) {
    return "The stash was made, and the other changes left the workspace. To finish, the user can run " +
      `\`git reset -q && git restore ${list}\`. After that, \`git stash pop\` brings everything back.`;
  }
  if (/^fatal: (git rm|renaming)/m.test(output)) {
    return "It is as it was. The user can run that git command outside ivralo.";
  }
  if (!isOutdated) {
    return `It was to be removed: do not commit it. To finish, the user can run \`rm ${list}\`.`;
  }
  const isModified = files.some((file) => status.split("\n").some((line) => line.slice(1) === `M ${file}`));
  if (isModified && !/^fatal: /m.test(output)) {
    return `It keeps its old content: do not commit that. To finish, the user can run \`git restore ${list}\`.`;
  }
  return "Git stopped midway, and may have changed other files: do not commit them. " +
    "The user can put all changes aside with `git stash -u`, and run that git command outside ivralo.";
}
