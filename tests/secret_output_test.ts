// Secrets that tools come upon without being asked for them.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { MASK } from "../src/base/secrets.ts";
import { expectCalls, type Row } from "./support/calls.ts";
import { says, scriptedModel } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { onHost, repository } from "./support/repository.ts";
import { KEY_LINE, PRIVATE_KEY, TOKENS } from "./support/tokens.ts";

const shell = (command: string, told: string | RegExp): Row => ["shell", { command }, told];
const read = (path: string, told: string | RegExp, more = {}): Row => ["read_file", { path, ...more }, told];
const MASKED = /\[masked secret\]/;

/** Makes the calls, and checks that neither the model nor the history has any of `planted`. */
async function expectHidden(project, planted: RegExp, rows: Row[], flags?: string[]) {
  const results = await expectCalls(project, rows, flags);
  assert.deepEqual(results.filter((text) => planted.test(text)), []);
  const { steps } = await project.json(["trace"]);
  assert.doesNotMatch(JSON.stringify(steps.map(({ output, diff }) => [output, diff])), planted);
}

const env = (version: string) =>
  `HOOK=https://hooks.example.test/services/planted-${version}-4711\n# OLD_TOKEN=planted-${version}-0815\n\n` +
  `PORT=3000\nDB_PASSWORD="planted-${version}-1 #1"\nMAPS=planted7Qx2${version}9Lm\n`;

Deno.test("what git prints of secret files is masked, also of versions and files that are gone", async () => {
  await using project = await repository({
    "my api/.env": env("first"),
    ".env.production": env("live"),
    "gone/.env.staging": env("gone"),
    "z.sh": "DB_PASSWORD=example1\n",
  });
  const blob = (await onHost(project, "git rev-parse HEAD:.env.production")).trim();
  await project.write(".env.production", env("rotated"));
  await onHost(project, "git rm -rq gone; git commit -qam second; git checkout -qb side");
  await project.write(".env.production", env("side"));
  await onHost(project, "git commit -qam side; git checkout -q -");
  await project.write("my api/.env", env("second"));
  const named = /DB_PASSWORD="\[masked secret\]"[^]*DB_PASSWORD=example1/;
  const commands = [
    shell("git diff", /^-HOOK=\[masked secret\]$[^]*^ PORT=3000$/m),
    shell("git diff --word-diff", MASKED),
    shell("git log -p | grep HOOK", MASKED),
    shell(`git cat-file -p ${blob}`, MASKED),
    shell("git show side", MASKED),
    shell("git grep -h ''", named),
    shell("git log -p --graph --color", named),
    shell("git grep -n -C9 PASSWORD HEAD~", named),
  ];
  // Each in a run of its own, so that none counts on what an earlier one has learned.
  for (const command of commands) await expectHidden(project, /planted/, [command], []);
});

Deno.test("git's history is read without starting a program that the repository names", async () => {
  await using project = await repository({ ".env.production": env("live") });
  await onHost(
    project,
    "git config core.fsmonitor 'touch started'; git config diff.external 'touch started'",
  );
  await expectCalls(project, [shell("echo git show", "git show\n")]);
  assert.equal(await project.exists("started"), false);
});

Deno.test("the logins of git's remotes are masked", async () => {
  await using project = await repository();
  await onHost(
    project,
    `git remote add origin https://me:planted@git.example.test/a.git
    git remote add other https://planted0token0in0place0of0a0name@git.example.test/a.git
    git config http.extraheader 'Authorization: Basic planted+header='`,
  );
  await expectHidden(project, /planted/, [
    shell("git remote -v", /https:\/\/me:\[masked secret\]@git\.example\.test\/a\.git/),
    read(".git/config", MASKED),
  ], []);
});

Deno.test("secret files are masked whatever prints them, wherever they are and whenever they were made", async () => {
  await using project = await repository({
    ".gitignore": ".env*\nprivate/\n",
    ".env.local": env("local"),
    "a/b/c/.env.test": `\ufeff${env("deep").replaceAll("\n", "\r\n")}`,
    "private/eu/prod.env": env("ignored"),
    "../home/.netrc": "machine example.test login me password planted-netrc-1\n",
  });
  const all = "find . -name '*.env*' -type f -exec cat {} +";
  await expectHidden(project, /planted/, [
    shell("for f in .env*; do cat $f; done", /^HOOK=\[masked[^]*\nPORT=3000\n/),
    shell(all, MASKED),
    shell("for f in ~/.net*; do cat $f; done", `machine example.test login me password ${MASK}\n`),
    () => project.write("new/folder/.env", env("made")),
    () => project.write("a/b/c/.env.test", env("DEEP")),
    shell(`${all} | cut -d= -f2 | tee copy`, MASKED),
    shell("echo NEW_KEY=$(echo plan)ted-by-a-command-1 | tee a/.env.x; rm -r new", `NEW_KEY=${MASK}\n`),
    read("copy", MASKED),
  ]);
});

Deno.test("a deep secret file is found in a large workspace, past an ignored folder that is larger", async () => {
  const folders = (top: string) => Array.from({ length: 400 }, (_, i) => [`${top}/${i}/file`, ""]);
  await using project = await tempProject({
    ...Object.fromEntries([...folders("src"), ...folders("build")]),
    ".gitignore": "build/\nprivate/\n",
    "src/399/a/b/.env": env("deep"),
    "private/.env": env("ignored"),
  });
  await expectHidden(project, /planted/, [shell("find . -name .env | xargs -I% sh -c 'cat %'", MASKED)]);
});

Deno.test("credentials in files that may be read are masked, and those files can be edited around them", async () => {
  const files = {
    "web/.npmrc": "registry=https://npm.example.test/\n//npm.example.test/:_authToken=planted-npm-1\n",
    "terraform.tfvars": 'region = "eu-west-1"\ndb_password = "planted tf #1"\nother = "planted7Qx2k9LmT4"\n',
    "config/secrets.yml": "production:\n  secret_key_base: planted-yaml-1 # rotated\n",
    "credentials.json": '{"client_id":"app","client_secret":"planted\\"json-1"}',
    ".yarnrc.yml": "npmAuthToken: planted-yarn-1\n",
    "src/client.ts": `const token = "${TOKENS.github}";\n`,
  };
  await using project = await tempProject(files);
  const planted = new RegExp(`planted|${TOKENS.github.slice(10, 24)}`);
  await expectHidden(project, planted, [
    ["grep", { pattern: "planted|ghp_" }, MASKED],
    ...Object.keys(files).map((path) => read(path, MASKED)),
    read("terraform.tfvars", /^1\tregion = "eu-west-1"\n/),
    shell("cut -c22- src/client.ts", `${MASK}";\n`),
  ], []);
  await expectHidden(project, planted, [
    ["edit_file", { path: "terraform.tfvars", old_text: "west", new_text: "north" }, /^Edited/],
    ["edit_file", { path: "web/.npmrc", old_text: "//npm.example.test/:_authToken=x", new_text: "" }, MASKED],
  ]);
  assert.equal(await project.read("terraform.tfvars"), files["terraform.tfvars"].replace("west", "north"));
});

Deno.test("no part of a private key is shown, whatever its file is called", async () => {
  const pem = (type, options) =>
    generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" }) as string;
  const keys = {
    "deploy_key": pem("rsa", { modulusLength: 2048 }),
    "ops/bastion": pem("ec", { namedCurve: "P-256" }),
    "ops/signer": pem("ec", { namedCurve: "P-384" }),
  };
  await using project = await tempProject(keys);
  for (const [path, key] of Object.entries(keys)) {
    const lines = key.trim().split("\n").slice(1, -1);
    const pieces = lines.flatMap((line) => line.match(/.{12}/g) ?? []).map(RegExp.escape);
    for (
      const row of [
        read(path, MASKED),
        read(
          path,
          `${lines.length + 1}\t${MASK}\n[The file has ${lines.length + 2} lines. Go on with from_line ${
            lines.length + 2
          }.]`,
          { from_line: lines.length + 1, lines: 1 },
        ),
        ["grep", { pattern: `${RegExp.escape(lines.at(-1)!)}$` }, MASKED] as Row,
        shell(`cut -c5-40 ${path} | tail -n +2 | head -2`, `${MASK}\n${MASK}\n`),
      ]
    ) await expectHidden(project, new RegExp(pieces.join("|")), [row], []);
  }
});

Deno.test("the ordinary values of a secret file leave code readable", async () => {
  const values = {
    PORT: "3000",
    DEBUG: "true",
    HOST: "localhost",
    NODE_ENV: "production",
    API_URL: "http://localhost:3000/api/v1",
    DATABASE_URL: "postgres://db:5432/my_app_development",
    AWS_REGION: "ap-southeast-1",
    EMBEDDING_MODEL: "text-embedding-3-small",
    DJANGO_SETTINGS_MODULE: "project.settings.development",
    MAIL_FROM: "no-reply@example.com",
    UPLOADS: "./storage/uploads",
    FEATURES: "authorization_code_grant_with_pkce",
    TZ: "Europe/Istanbul",
    NPM_TOKEN: "${NPM_TOKEN}",
    SESSION_SECRET: "",
  };
  const text = Object.entries(values).map(([name, value]) => `${name}=${value}\n`).join("");
  const code = `${text}const secret = base64ToUint8Array(input); get("http://user:pass@example.com");\n`;
  await using project = await tempProject({
    "api/.env": text,
    ".env.example": "A_KEY=your-key-here-123",
    code,
  });
  await expectCalls(project, [shell("cat code .env.example", `${code}A_KEY=your-key-here-123`)]);
});

Deno.test("a prompt and AGENTS.md are masked like tool output", async () => {
  await using project = await tempProject({
    "api/.env": "DB_PASSWORD=planted-prompt-1\n",
    "AGENTS.md": "Log in with planted-prompt-1.",
  });
  await using model = scriptedModel([says("done")]);
  await project.ivralo(["run", `Why do planted-prompt-1 and ${TOKENS.stripe} fail?`], { env: model.env });
  const [system, user] = model.requests[0].body.messages;
  assert.ok(system.content.includes(`Log in with ${MASK}.`));
  assert.equal(user.content, `Why do ${MASK} and ${MASK} fail?`);
});

Deno.test("a password with a # in .env is masked whole elsewhere", async () => {
  await using project = await tempProject({
    ".env": "DB_PASSWORD=Xy7#kLm92pQz # the old one\nAPI_TOKEN= # fill this in\n",
    "app.yml": "db: Xy7#kLm92pQz # fill this in",
  });
  await expectCalls(project, [["read_file", { path: "app.yml" }, `1\tdb: ${MASK} # fill this in`]]);
});

Deno.test("the middle of a private key inside another file is masked, and in no export", async () => {
  const middle = KEY_LINE.replace("MIIE", "k3Zq");
  const key = PRIVATE_KEY.replaceAll(KEY_LINE, middle).replace(middle, KEY_LINE).replace(/^/gm, "    ");
  await using project = await tempProject({ "app.yml": `tls:\n  key: |\n${key}\n` });
  await expectCalls(project, [
    ["read_file", { path: "app.yml", from_line: 5, lines: 3 }, MASKED],
    ["grep", { pattern: "MII" }, MASKED],
    shell("sed -n 6p app.yml", MASKED),
  ]);
  await project.ivralo(["export", "--format", "json", "--out", "run.json"]);
  const text = await project.read("run.json");
  assert.ok(text.includes(MASK));
  assert.ok(!text.includes(KEY_LINE.slice(8, 30)));
});

Deno.test("a command may search for the mask, but not write it", async () => {
  await using project = await tempProject({ "c.txt": "a=real\n", "notes.md": `${MASK}\n` });
  const refused = /^REFUSED_BY_POLICY: rule masked-value/;
  await expectCalls(project, [
    shell(`echo "a=${MASK}" > c.txt`, refused),
    shell(`cat > c.txt <<'END'\na=${MASK}\nEND`, refused),
    shell(String.raw`sed -i 's/real/\[masked secret\]/' c.txt`, refused),
    shell(`grep -F '${MASK}' c.txt || echo '${MASK}' > c.txt`, refused),
    shell(`grep -lF '${MASK}' c.txt notes.md`, "notes.md\n"),
    shell(`grep -cF '${MASK}' notes.md > count && cat count`, "1\n"),
  ]);
  assert.equal(await project.read("c.txt"), "a=real\n");
});

Deno.test("no half of a secret is kept where a large output is cut", async () => {
  const [start, end] = ["Zx81-kq0P-7f", "Lm-33aa-Qr5t"];
  const filler = "x".repeat(2 * 2 ** 20 - start.length);
  await using project = await tempProject({ big: [filler, "between", filler].join(start + end) });
  await expectCalls(project, [shell("cat big", /^x+\n\[/)], [], { env: { SERVICE_TOKEN: start + end } });
  const { output } = (await project.json(["trace"])).steps.find(({ kind }) => kind === "tool");
  assert.equal(
    output.replace(/x{9,9999}/g, "").replace(/^x*|x*$/g, ""),
    `${MASK}\n[31 bytes were not kept]\n${MASK}`,
  );
});
