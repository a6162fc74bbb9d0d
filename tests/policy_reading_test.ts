import { commands } from "./support/policy.ts";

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
