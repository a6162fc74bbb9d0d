import assert from "node:assert/strict";
import * as fc from "fast-check";
import { commands, judge, WINDOWS } from "./support/policy.ts";

const LISTS = { allow: ["npm test", "git commit", "git push"], refuse: ["git push", "rm -rf"] };

commands("policy.allow", "allow policy-allow", LISTS)`
  npm test
  npm  "test" -- --watch=false 2>&1 | tail -5
  cd src && CI=1 timeout 60 npm test
  git commit -m "$(cat <<'EOF'⏎Do not git push⏎EOF⏎)"
`;

commands("what policy.allow does not cover", "ask command", LISTS)`
  npm testx
  npm test && touch marker
  npm test $(touch marker)
  npm test > out
  ./npm test
  sudo npm test
  NODE_OPTIONS=--require=x npm test
  git -c core.hooksPath=x commit
  git stash push
`;

commands("policy.refuse beats every allowance", "refuse policy-refuse", { ...LISTS, yes: true })`
  git push
  /usr/bin/git -C . push origin
  npm test && env A=1 git 'push'
  echo $(sh -c "git push")
  echo main | xargs git push origin
  rm -f -r build
`;

commands("what may be a refused command", "ask unclear-command", { ...LISTS, yes: true })`
  $GIT push
  git $(echo push)
`;

commands("PowerShell", "ask command", WINDOWS)`
  ls
  cat README.md
  Remove-Item -Recurse .\build
  cd build; rm -r *
  Get-ChildItem *.tmp | Remove-Item
  Remove-Item * -Include *.tmp
  echo "rd /s /q ."
`;

Deno.test("the network, a missing sandbox, --read-only and a broad workspace each have their rule", async () => {
  const cases = [
    ["npm install", { yes: true, network: true }, "ask shell-network"],
    ["npm install", { yes: true, network: true, allowShellNet: true }, "allow yes"],
    ["npm test", { ...LISTS, yes: true, confinement: "missing" }, "ask no-sandbox"],
    ["cat README.md", { confinement: "missing" }, "allow read-only-command"],
    ["python3 --version; which pytest; node -v", {}, "allow read-only-command"],
    ["python3 -V x.py", {}, "ask command"],
    ["git status", { confinement: "missing" }, "ask no-sandbox"],
    ["git status", { confinement: "waived" }, "allow read-only-command"],
    ["npm test", { ...LISTS, yes: true, readOnly: true }, "refuse read-only"],
    ["ls", { readOnly: true }, "allow read-only-command"],
    ["ls", { refuse: ["ls"] }, "refuse policy-refuse"],
    ["ls", { root: "/home/me" }, "ask broad-workspace"],
    ["ls", { root: "/" }, "ask broad-workspace"],
    ["npm test", { ...WINDOWS, ...LISTS }, "allow policy-allow"],
    ["npm test; calc", { ...WINDOWS, ...LISTS }, "ask command"],
    ["ls; git.exe push", { ...WINDOWS, ...LISTS }, "refuse policy-refuse"],
    ["rm -r ~", WINDOWS, "refuse delete-home"],
    ["rm -r \\", WINDOWS, "refuse delete-disk"],
  ];
  for (const [command, setting, expected] of cases) {
    assert.equal(await judge(command, setting), expected, command);
  }
});

Deno.test("a command past the limits is refused, and a long one below them is judged", async () => {
  const past = [
    "a".repeat(250_001),
    "ls ".repeat(20_001),
    "echo $(".repeat(40),
    "env ".repeat(40),
    "eval ".repeat(40),
  ];
  for (const command of past) assert.equal(await judge(`${command}ls`, { yes: true }), "refuse too-complex");
  assert.equal(await judge(`cat > out <<'EOF'\n${"a line\n".repeat(30_000)}EOF`), "ask command");
});

Deno.test("the policy never throws, and nothing hides a command that stands on a line before it", async () => {
  const pieces =
    ("ls cat rm -rf . .. / ~ * ? [ ] { } ( ) $( ${ $(( ` ' \" \\ ; & && | < > << <<< EOF # = , - -- -c -e " +
      "cd env sh eval find -exec xargs git grep -r sed if then fi for do done rd cmd /c $HOME src \n \0 \ud800")
      .split(" ");
  const text = fc.array(fc.tuple(fc.constantFrom(...pieces), fc.constantFrom("", " ")), {
    maxLength: 14,
    size: "max",
  })
    .map((parts) => parts.flat().join(""));
  await fc.assert(
    fc.asyncProperty(text, async (command) => {
      assert.match(await judge(command), /^(allow|ask|refuse) [a-z-]+$/);
      assert.match(await judge(command, WINDOWS), /^(ask|refuse) /);
      assert.match(await judge(`touch marker\n${command}`), /^(ask|refuse) /);
    }),
    { seed: 9, numRuns: 3000 },
  );
});

const STARRED = { allow: ["npm *", "make test*"], refuse: ["npm publish *", "git push --force*"] };

commands("an entry that ends in *", "allow policy-allow", STARRED)`
  npm
  npm test
  npm run build -- --watch
  make test-unit
`;

commands("an entry that ends in *", "ask command", STARRED)`
  npmx test
  make install
  npm test && touch a
  git push
`;

commands("an entry that ends in *", "refuse policy-refuse", STARRED)`
  npm publish
  npm publish --tag next
  git push origin --force-with-lease
`;
