// Secrets that tools come upon without being asked for them.
import assert from "node:assert/strict";
import { MASK } from "../src/base/secrets.ts";
import { maskSecretLines } from "../src/tools/secret-lines.ts";
import { expectCalls, type Row } from "./support/calls.ts";
import { tempProject } from "./support/project.ts";
import { KEY_LINE, PRIVATE_KEY } from "./support/tokens.ts";

const shell = (command: string, told: string | RegExp): Row => ["shell", { command }, told];

const env = (version: string) =>
  `SENTRY=planted-a\n# planted-b\n\nA=1\nB=2\nDB_PASSWORD=planted-${version}\nNEXT=planted-c\n`;

Deno.test("diffs and searches show the names in secret files, and all of other files", async () => {
  await using project = await tempProject({
    "my api/.env": env("first"),
    ".env.production": env("live"),
    "server.key": `${PRIVATE_KEY}\n`,
    "z.sh": "DB_PASSWORD=example1\n",
  });
  const commit = "git add -A . ':!.ivralo' && git -c user.name=a -c user.email=a@b.test commit -qm one";
  const named = /DB_PASSWORD=\[masked secret\][^]*DB_PASSWORD=example1/;
  const results = await expectCalls(project, [
    shell(`git init -q && ${commit}`, "(no output)"),
    ...["show", "log -p", "log -p --graph", "show -R", "grep PASSWORD", "grep -n -C9 PASSWORD HEAD"]
      .map((words) => shell(`git ${words}`, named)),
    shell("git grep -C9 PASSWORD", named),
    shell("git show --color", /\+DB_PASSWORD=\[masked/),
    shell("git grep --color=always -n PASSWORD", /:6:DB_PASSWORD=\[masked/),
    shell("git grep -c PASSWORD", ".env.production:1\nmy api/.env:1\nz.sh:1\n"),
    shell("git grep MII", /^server\.key:\[masked/),
    shell("git grep -h -e PASSWORD -e MII", /^DB_PASSWORD=\[masked/),
    shell("git show | grep PASSWORD", /^\+DB_PASSWORD=\[masked/),
    shell("grep -rn -B9 PASSWORD . --exclude-dir=.ivralo", /api\/\.env:6:DB_PASSWORD=\[masked/),
    () => project.write("my api/.env", env("second")),
    () => Deno.remove(`${project.root}/server.key`),
    shell(
      "git diff -U1; echo ' after'",
      /\n-DB_PASSWORD=\[masked secret\]\n\+DB_PASSWORD=\[masked[^]*\n after\n$/,
    ),
    shell("git diff --word-diff", /\nNEXT=\[masked/),
  ]);
  assert.deepEqual(results.filter((text) => text.includes("planted") || text.includes(KEY_LINE)), []);
  assert.doesNotMatch(JSON.stringify(await project.json(["trace"])), /planted/);
});

Deno.test("lines that only look like those of a secret file are left alone", () => {
  for (
    const text of [
      "src/a.ts:3:const url = process.env.URL;\nsrc/a.ts:4:  item.key: 1",
      "error.key: Not found\n.env.example:1:API_KEY=your-key\n3f9a1c2 api/.env: remove",
      "TOKEN=$(cat file)\nPORT=3000\n api/.env | 2 +-",
      "diff --git a/a.md b/a.md\n--- a/a.md\n+++ b/a.md\n@@ -1,2 +1 @@ top\n--- a/.env\n \x1b[1mA=b",
    ]
  ) assert.equal(maskSecretLines(text), text);
});

Deno.test("a password with a # in .env is masked whole elsewhere", async () => {
  await using project = await tempProject({
    ".env": "DB_PASSWORD=Xy7#kLm92pQz # the old one\nAPI_TOKEN= # fill this in\n",
    "app.yml": "db: Xy7#kLm92pQz # fill this in",
  });
  await expectCalls(project, [["read_file", { path: "app.yml" }, `1\tdb: ${MASK} # fill this in`]]);
});

Deno.test("the middle of a private key is in no export", async () => {
  const middle = KEY_LINE.replace("MIIE", "k3Zq");
  const key = PRIVATE_KEY.replaceAll(KEY_LINE, middle).replace(middle, KEY_LINE).replace(/^/gm, "    ");
  await using project = await tempProject({ "app.yml": `tls:\n  key: |\n${key}\n` });
  await expectCalls(project, [
    ["read_file", { path: "app.yml", from_line: 5, lines: 3 }, /k3Zq/],
    ["grep", { pattern: "MII" }, /MIIE/],
    shell("sed -n 6p app.yml", /k3Zq/),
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
