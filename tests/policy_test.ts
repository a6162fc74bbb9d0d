// The commands here are only judged, never run, but for the harmless ones in the last tests.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { posix } from "node:path";
import { decide } from "../src/policy/decide.ts";
import { calls, says, together } from "./support/model.ts";
import { tempProject } from "./support/project.ts";

const ROOT = "/home/me/app";
const FILES = [
  ...[
    "README.md",
    "package.json",
    ".env",
    ".env.example",
    "ivralo.json",
    ".git/config",
    ".ivralo/history.db",
  ],
  ...[
    "src/a.ts",
    "src/b.ts",
    "build/a.o",
    "certs/tls.key",
    "odd/--pre=sh",
    "bare/HEAD",
    "links/out",
    "links/env",
  ],
].map((path) => `${ROOT}/${path}`).concat("/home/me/.ssh/id_rsa", "/etc/passwd", "/tmp/x/y");
const LINKS = { [`${ROOT}/links/out`]: "/etc", [`${ROOT}/links/env`]: `${ROOT}/.env` };

function resolve(path: string) {
  const absolute = posix.resolve(ROOT, path);
  const link = Object.keys(LINKS).find((link) => `${absolute}/`.startsWith(`${link}/`));
  return link ? LINKS[link] + absolute.slice(link.length) : absolute;
}

function list(folder: string) {
  const start = folder.replace(/\/?$/, "/");
  const names = new Set(
    FILES.filter((path) => path.startsWith(start)).map((path) => path.slice(start.length).split("/")[0]),
  );
  if (names.size === 0) throw new Error("not a folder");
  return [...names].map((name) => {
    const isSymlink = start + name in LINKS;
    const isFile = !isSymlink && FILES.includes(start + name);
    return { name, isSymlink, isFile, isDirectory: !isSymlink && !isFile };
  });
}

const RULES = { platform: "linux", root: ROOT, home: "/home/me", list, hosts: [], allow: [], refuse: [] };
const WINDOWS = { platform: "windows", root: "C:\\Users\\Me\\app", home: "C:\\Users\\Me" };

async function judged(action, rules = {}) {
  const { verdict, rule } = await decide(action, { ...RULES, ...rules });
  return `${verdict} ${rule}`;
}

function judge(command: string, { confinement = "sandbox", network = false, ...rules } = {}) {
  return judged({ kind: "command", command, network, confinement, resolve }, rules);
}

/** One command a line; ⏎ is a line break inside one. */
function table(name: string, expected: string, setting: object, { raw }: { raw: readonly string[] }) {
  Deno.test(`${name}: ${expected}`, async () => {
    const wrong = [];
    for (const line of raw[0].trim().split("\n")) {
      const command = line.trim().replaceAll("⏎", "\n").replaceAll("\\`", "`").replaceAll("$\\{", "${");
      const decision = await judge(command, setting);
      if (decision !== expected) wrong.push(`${command} -> ${decision}`);
    }
    assert.deepEqual(wrong, []);
  });
}
const commands = (name: string, expected: string, setting = {}) => (lines) =>
  table(name, expected, setting, lines);

commands("everyday reading", "allow read-only-command")`
  ls
  ls -la src 2>/dev/null
  ls -la .env certs/*
  cat README.md package.json
  cat .env.example
  cat src/*.ts | wc -l
  cat src/{a,b}.ts
  cat "$PWD/README.md" ~/app/README.md
  /bin/cat 'my notes.txt'
  head -20 README.md; tail -n +5 README.md
  head -n 5 < README.md
  nl -ba src/a.ts | sed -n '10,20p'
  sed -n '/^export/,/^}/p;$=' src/a.ts
  sed -e 's/[a-z]*\/x/y/g' README.md
  grep -rn "/etc/passwd" src
  grep -rn TODO . --include=*.ts --include='*.md'
  grep -r x . --exclude=.env --exclude-dir=certs
  grep -E -A3 'a|b' README.md 2>&1 | head
  grep -R x src
  rg -n 'fn \w+' src
  rg x -g '*.{ts,md}'
  rg x -g '!*.key'
  rg --files | sort | uniq -c | sort -rn
  find . -name '*.ts' -not -path './node_modules/*' -type f
  find src \( -name a -o -name b \) -print
  jq -r '.scripts.env | keys[]' package.json
  awk -F, '$2 > 5 {print $1}' README.md
  cut -d/ -f1 README.md | tr -d '\n'
  diff -u src/a.ts src/b.ts
  git status --short && git diff --stat HEAD~1
  git --no-pager log --oneline -n 5 main..HEAD -- src
  git log --format='%h %s' --since='2 weeks ago'
  git show HEAD@{1}:src/a.ts
  git -C src blame -L 1,5 a.ts
  git grep -n /api/users
  git branch -a; git remote -v; git stash list
  GIT_PAGER=cat git log
  cd src && cat ../README.md
  (cd src; ls); cat README.md
  test -f README.md && echo yes || echo "no $?"
  if [ -d src ]; then ls src; fi
  LC_ALL=C timeout 5 env NO_COLOR=1 sort README.md
  bash -lc 'ls | head'
  command -v node; which deno; pwd; date +%F
  echo 'rm -rf /' # rm -rf .
  cat <<'EOF'⏎$(rm -rf .)⏎EOF
  ls &>/dev/null
`;

commands("what may change things", "ask command")`
  ls && touch marker
  ls; touch marker
  ls || touch marker
  ls | tee out
  ls & touch marker
  ls⏎touch marker
  echo $(touch marker)
  echo "\`touch marker\`"
  cat <(touch marker)
  cat <<EOF⏎$(touch marker)⏎EOF
  cat <<< "$(touch marker)"
  echo $\{x:-$(touch marker)}
  echo $((a[0]))
  ls > out
  ls 2>> out
  ls >& out
  { ls; } > out
  ls {PATH}>/dev/null
  ls &>/dev/null touch marker
  (touch marker)
  ls() { touch marker; }; ls
  for f in *; do cat $f; done
  [[ -v x ]]
  test -v 'a[$(touch marker)]'
  printf -v PATH .
  printf %n PATH
  ./ls
  $CMD
  l*
  env
  env touch marker
  env -i ls
  env PATH=. ls
  PATH=. ls
  PATH=.; ls
  LD_PRELOAD=x.so cat README.md
  GIT_EXTERNAL_DIFF=x git diff
  export GIT_DIR=bare; git status
  sudo ls
  nohup ls
  timeout 5 touch marker
  ls | xargs cat
  find . -name '*.o' -delete
  find . -name '*.o' -exec rm {} +
  find . -fprint out
  find -L .
  sh -c ls
  bash -c 'touch marker'
  bash script.sh
  eval ls
  git -c core.pager=x log
  git --git-dir=bare log
  git diff --output=out
  git log --outp=out
  git diff --ext-diff
  git grep -O x
  git branch new
  git branch -D old
  git stash
  git commit -m x
  cd bare && git status
  git -C bare log
  sed -i s/a/b/ README.md
  sed -n 'w out' README.md
  sed 's/a/b/e' README.md
  sed 's/[/]/p;/w out' README.md
  sed -n -e p -e '1e id' README.md
  sed -f script README.md
  sort -o out README.md
  sort -ro out README.md
  sort --compress-program=x README.md
  uniq README.md out
  rg --pre sh x src
  rg -z x src
  cd odd && rg x *
  awk 'BEGIN {system("id")}'
  awk '{print > "out"}' README.md
  date 01010000
  tree -o out
  echo "unclosed
`;

commands("reading what the file tools may not", "ask command")`
  cat /etc/passwd
  cat ../other/file
  cat ~/notes
  cat $HOME/notes
  cat $FILE
  cat < /etc/passwd
  cat < /dev/tcp/example.test/80
  cat links/out/passwd
  cat links/o*/passwd
  cat links/out/../tmp/x/y
  cat .[e]nv
  cat .ivralo/history.db
  head README.md -n /etc/passwd
  ls /
  ls -RL
  echo /etc/*
  echo $OPENAI_API_KEY
  jq -n env
  cd .. && ls
  cd; ls
  cd links/out; cat passwd
  (cd src); cat ../README.md
  cd src | cat ../README.md
  false && cd src; cat ../README.md
  ! cd src || cat ../../README.md
  grep -r x .
  grep -r x
  grep -R x links
  grep -e x /etc/passwd
  grep -f /etc/passwd README.md
  rg x
  rg --hidden x -g '!*.key'
  wc --files0-from=README.md
  diff -r src certs
  git diff --no-index src certs
  git diff /etc/passwd README.md
  find / -name x
`;

commands("secret files, even with --yes", "refuse secret-file", { yes: true })`
  cat .env
  cat .ENV
  cat $'.env\0x'
  cat ./src/../.e"n"v
  cat .e*
  cat links/env
  base64 < .env
  grep KEY .env
  head certs/*
  cat ~/.ssh/id_rsa
  echo $(cat .env)
  git show HEAD:.env
`;

commands("ivralo's and git's own files, even with --yes", "refuse protected-file", { yes: true })`
  echo x >> .env
  echo x > links/env
  echo x | tee .git/hooks/pre-commit
  cp x ivralo.json
  sed -i s/a/b/ .git/config
  rm -rf .git
  rm -rf .*
  mv .ivralo x
`;

commands("wiping the workspace", "refuse delete-workspace", { yes: true, allow: ["rm", "find"] })`
  rm -rf .
  rm -fr ./
  rm -r -f *
  rm --recursive --force -- ./*
  rm . -R
  rm -f *
  \rm -rf "$PWD"
  /bin/RM -rf $(pwd)/*
  r"m" -rf $\{PWD}
  rm -rf ../app
  rm -rf ../a*
  rm -rf src/..
  rm -rf {build,.}
  rm -rf $(ls -A)
  rm -rf "$(git rev-parse --show-toplevel)"
  cd src && rm -rf ..
  cd missing; rm -rf *
  (cd build); rm -rf *
  ls && sudo -u root env A=1 nice -n 5 timeout 9 rm -rf .
  echo $(rm -rf .)
  f() { rm -rf .; }
  sh -c 'rm -rf .'
  bash -ec "eval 'rm -rf .'"
  env -S 'rm -rf .'
  bash <<EOF⏎rm -rf .⏎EOF
  rm -rf .⏎if
  find . -delete
  find -mindepth 1 -exec rm -rf {} +
  ls | xargs rm -rf
  find . -type f -print0 | xargs -0 rm
  rmdir /s /q .
  RD /S /Q .
  del /f /s /q *.*
  cmd /c "rd /s /q %CD%"
  Remove-Item -Recurse -Force .
  Remove-Item .\* -Recurse
  Get-ChildItem | Remove-Item -Recurse -Force
  powershell -NoProfile -Command "Remove-Item -Path $PWD -Recurse"
`;

commands("wiping a home", "refuse delete-home", { yes: true })`
  rm -rf ~
  rm -rf ~/*
  rm -rf "$HOME"
  rm -rf "$\{HOME:?}/"
  rm -rf ~other
  rm -rf ..
  rm -rf /home
  cd && rm -rf *
  find ~ -delete
  rd /s /q %USERPROFILE%
  Remove-Item -Recurse $env:USERPROFILE
`;

commands("wiping a disk", "refuse delete-disk", { yes: true })`
  rm -rf /
  sudo rm -rf --no-preserve-root /*
  rm -rf /usr
  rm -rf links/out/
  dd if=/dev/zero of=/dev/sda
  mkfs.ext4 /dev/nvme0n1
  cat /dev/zero > /dev/sda
  diskutil eraseDisk APFS x disk2
  rd /s /q C:\
  format C: /q
  Format-Volume -DriveLetter D
`;

commands("ordinary work with --yes", "allow yes", { yes: true })`
  rm -rf build node_modules
  rm -rf build/* *.o
  rm -rf links/out
  rm -f .git/index.lock
  rm -rf "$OUT"
  cd build && rm -rf *
  cd build; rm -rf ./*
  mkdir new && cd new && rm -rf *
  cd missing || exit 1; rm -rf *
  cd "$(mktemp -d)" && rm -rf *
  find . -name '*.pyc' -delete
  find . -type d -empty -delete
  find build -delete
  ls | grep old | xargs rm
  rmdir build
  git commit -m 'rm -rf . and rd /s /q .'
  git log -S config.key
  dd if=/dev/sda of=image
  cp .env.example example
`;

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

commands("wiping the workspace on Windows", "refuse delete-workspace", { ...WINDOWS, yes: true })`
  rm -rf .
  ri -r -fo c:\users\me\APP\
  cmd.exe /c rd/s/q .
  cd src; Remove-Item -LiteralPath '..' -Recurse:$true
  if ($true) { gci -Force | rm -r }
  Remove-Item -Recurse build,.
`;

Deno.test("the network, a missing sandbox, --read-only and a broad workspace each have their rule", async () => {
  const cases = [
    ["npm install", { yes: true, network: true }, "ask shell-network"],
    ["npm install", { yes: true, network: true, allowShellNet: true }, "allow yes"],
    ["npm test", { ...LISTS, yes: true, confinement: "missing" }, "ask no-sandbox"],
    ["cat README.md", { confinement: "missing" }, "allow read-only-command"],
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

Deno.test("paths are judged as the most forgiving file system reads them", async () => {
  const cases = [
    ["read", `${ROOT}/src/a.ts`, {}, "allow read-workspace"],
    ["read", `${ROOT}/..hidden`, {}, "allow read-workspace"],
    ["read", `${ROOT}/.env.example`, {}, "allow read-workspace"],
    ["read", `${ROOT}/.env/lib/site.py`, {}, "allow read-workspace"],
    ["read", `${ROOT}/id_rsa.pub`, {}, "allow read-workspace"],
    ["read", `${ROOT}-old/a`, {}, "refuse outside-workspace"],
    ["read", "/home/me/APP/a", {}, "refuse outside-workspace"],
    ["read", `${ROOT}/api/.Env.production`, {}, "refuse secret-file"],
    ["read", `${ROOT}/.IVRALO/history.db`, {}, "refuse protected-file"],
    ["read", "/home/me/notes", { root: "/home/me" }, "ask broad-workspace"],
    ["read", "/home/me/.aws/credentials", { root: "/home/me", yes: true }, "refuse secret-file"],
    [
      "write",
      "/home/me/c/ivralo/trusted",
      { root: "/home/me", settingsFolder: "/home/me/c/ivralo" },
      "refuse secret-file",
    ],
    ["write", `${ROOT}/.gitignore`, {}, "ask edit"],
    ["write", `${ROOT}/a`, { yes: true, readOnly: true }, "refuse read-only"],
    ["write", `${ROOT}/.G\u200cit/hooks/x`, { platform: "darwin", yes: true }, "refuse protected-file"],
    ["write", `${ROOT}/ivralo.j\u017fon`, { platform: "darwin", yes: true }, "refuse protected-file"],
    ["read", "c:\\users\\me\\APP\\a.ts", WINDOWS, "allow read-workspace"],
    ["read", "D:\\Users\\Me\\app\\a.ts", WINDOWS, "refuse outside-workspace"],
    ["read", "C:\\Users\\Me\\app\\.env::$DATA", WINDOWS, "refuse secret-file"],
    ["write", "C:\\Users\\Me\\app\\.git. \\config", WINDOWS, "refuse protected-file"],
  ];
  for (const [kind, path, rules, expected] of cases) {
    assert.equal(await judged({ kind, path }, rules), expected, path);
  }
});

Deno.test("hosts are read as people type them", async () => {
  const cases = [
    [" Docs.Deno.COM ", "https://docs.deno.com./a", "https://docs.deno.com.evil.test"],
    ["https://example.com/pricing?a=1", "http://example.com", "https://www.example.com"],
    ["localhost:3000", "http://localhost:3000", "http://localhost:3001"],
    ["example.com:443", "https://example.com", "http://example.com"],
    ["*.example.com", "https://a.b.example.com", "https://badexample.com"],
    ["bücher.example", "https://xn--bcher-kva.example", "https://bucher.example"],
    ["::1", "http://[::1]:8080", "http://[::2]"],
    ["example.com", "https://example.com:8443", "https://example.com@evil.test"],
  ];
  for (const [host, allowed, other] of cases) {
    const fetching = (url: string) =>
      judged({ kind: "fetch", url: new URL(url) }, { hosts: [host], yes: true });
    assert.deepEqual(
      [await fetching(allowed), await fetching(other)],
      ["allow allowed-host", "ask host"],
      host,
    );
  }
  await using project = await tempProject();
  const { code, stderr } = await project.run([], ["--allow-net", "a.test, b.test:http"]);
  assert.equal(code, 2);
  assert.match(stderr, /--allow-net: "b.test:http" is not a host/);
});

Deno.test("with nobody to ask, reading runs, and a chain that would write does not", async () => {
  await using project = await tempProject({ "docs/a.md": "inside", "../outside.md": "outside" });
  await Deno.symlink("../outside.md", `${project.root}/link.md`);
  const shell = (command: string) => calls("shell", { command });
  const { code, toolResults } = await project.run([
    together(shell("cat docs/*.md"), shell("ls && touch marker"), shell("cat *.md")),
    says("done"),
  ]);
  const [read, chain, link] = toolResults();
  assert.equal(code, 3);
  assert.match(read, /^inside/);
  assert.match(chain, /REFUSED_BY_POLICY.*rule command: touch may change things/);
  assert.match(link, /REFUSED_BY_POLICY.*link.md is outside the workspace/);
  assert.equal(await project.exists("marker"), false);
});
