// What undo depends on: ignored files are not cleaned away unasked, and the checkpoints are out of reach.
import assert from "node:assert/strict";
import { commands, judge, judged, ROOT } from "./support/policy.ts";

commands("git clean of ignored files, under --yes", "ask clean-ignored", { yes: true, allow: ["git"] })`
  git clean -fdx
  git clean -Xf
  git clean -f build -x
  git clean -ffxd -e .env
  git clean -e -n -fx
  git clean -xfen
  git clean -n --no-dry-run -fx
  git clean -fd -e '!*'
  git clean -f --exclude='!build'
  git clean -f{d,x}
  git clean $FLAGS
  /usr/bin/git -C src -c a=b --git-dir .git clean -xf
  /usr/lib/git-core/git-clean -xf
  git reset --hard && env A=1 git "clean" '-fdx'
  bash -c 'git clean -fdx'
  echo src | xargs git clean -fdx
  git submodule foreach --recursive git clean -xfd
  git submodule foreach 'git reset --hard; git clean -xfd'
  git -c alias.wipe='clean -fdx' wipe
  $GIT clean -fdx
  git $VERB -fdx
`;

commands("other uses of those words", "allow yes", { yes: true })`
  git clean -fd
  git clean -ndx
  git clean --dry-run -X
  git clean -fd -e x -exports
  git clean -f -- -x
  git commit -m 'git clean -x'
  make clean -x
`;

Deno.test("git clean of ignored files asks in PowerShell too", async () => {
  assert.equal(await judge("git.exe clean -fdX", { platform: "windows", yes: true }), "ask clean-ignored");
});

Deno.test("an MCP tool that may write is not handed the mask", async () => {
  assert.equal(await judged({ kind: "mcp", writesMask: true }, { yes: true }), "refuse masked-value");
});

Deno.test("the private folder is refused, in git's directory and outside a linked worktree", async () => {
  for (const privateFolder of [`${ROOT}/.git/ivralo`, `${ROOT}/.bare/ivralo`, "/home/me/main/.git/ivralo"]) {
    const [path, rules] = [`${privateFolder}/history.db`, { privateFolder, yes: true }];
    for (const kind of ["read", "write"]) {
      assert.equal(await judged({ kind, path }, rules), "refuse protected-file");
    }
    for (const command of [`rm -rf ${privateFolder}`, `echo x >${path}`]) {
      assert.equal(await judge(command, rules), "refuse protected-file");
    }
    assert.equal(await judge(`cat ${path}`, { privateFolder }), "ask command");
  }
});
