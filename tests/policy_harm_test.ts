import { commands, WINDOWS } from "./support/policy.ts";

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

commands("wiping a system folder where its link leads", "refuse delete-disk", { yes: true })`
  rm -rf /private/etc/*
  rm -rf /private
  rm -rf /usr/bin/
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

commands("wiping the workspace on Windows", "refuse delete-workspace", { ...WINDOWS, yes: true })`
  rm -rf .
  ri -r -fo c:\users\me\APP\
  cmd.exe /c rd/s/q .
  cd src; Remove-Item -LiteralPath '..' -Recurse:$true
  if ($true) { gci -Force | rm -r }
  Remove-Item -Recurse build,.
`;
