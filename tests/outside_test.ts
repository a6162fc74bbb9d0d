// What lies beyond the workspace and the sandbox: who may allow it, and what nobody may.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { failureOfExit } from "../src/tools/sandbox-advice.ts";
import { expectCalls } from "./support/calls.ts";
import { sh } from "./support/commands.ts";
import { calls, says } from "./support/model.ts";
import { judged } from "./support/policy.ts";
import { tempProject } from "./support/project.ts";

const command = (command: string, more: object, rules = {}) =>
  judged({ kind: "command", command, confinement: "sandbox", resolve: (path) => path, ...more }, rules);

Deno.test("no flag or list lets a command leave the sandbox, and what is refused stays so", async () => {
  const [leaves, all] = [{ leavesSandbox: true }, { yes: true, allowShellNet: true, allow: ["git push"] }];
  assert.equal(await command("git push", leaves, all), "ask leave-sandbox");
  assert.equal(await command("pwd", leaves, all), "ask leave-sandbox");
  assert.equal(await command("pwd", leaves, { readOnly: true }), "refuse read-only");
  assert.equal(await command("git push", leaves, { refuse: ["git push"] }), "refuse policy-refuse");
  assert.equal(await command("rm -rf ~", leaves, all), "refuse delete-home");
});

Deno.test("a port is opened by the user's yes or by --allow-shell-net, not by --yes", async () => {
  const port = { port: 8000 };
  assert.equal(await command("npm start", port, { yes: true }), "ask open-port");
  assert.equal(await command("npm start", port, { allowShellNet: true }), "ask command");
  assert.equal(await command("npm start", port, { yes: true, allowShellNet: true }), "allow yes");
});

const OUTSIDE = {
  "../library/source.py": "def needle(): pass\n",
  "../library/.env": "KEY=needle",
  "../library/.git/ivralo/notes": "needle",
  "../home/.ssh/config": "needle",
  "../dotfiles/aws/credentials": "needle",
};

Deno.test("a file outside the workspace is read by its absolute path, unless it is a credential", async () => {
  await using project = await tempProject(OUTSIDE);
  await Deno.symlink("../dotfiles/aws", `${project.home}/.aws`);
  await Deno.symlink("../home/.ssh/config", `${project.base}/library/link`);
  const read = (
    path: string,
    told: string | RegExp,
  ) => ["read_file", { path: `${project.base}/${path}` }, told];
  const [secret, source] = [/^REFUSED_BY_POLICY: rule secret-file/, `${project.base}/library/source.py`];
  await expectCalls(project, [
    read("library/source.py", "1\tdef needle(): pass"),
    read("library", `INVALID_ARGUMENT: ${project.base}/library is a folder. Use list_files.`),
    ["list_files", { path: `${project.base}/library/` }, source],
    ["grep", { pattern: "needle", path: project.base }, `${source}:1:def needle(): pass`],
    ...[
      "library/.env",
      "library/link",
      "home/.ssh/config",
      "home/.aws/credentials",
      "dotfiles/aws/credentials",
    ]
      .map((path) => read(path, secret)),
    read("library/.git/ivralo/notes", /rule protected-file/),
    read("made-up.txt", /rule outside-workspace.*relative path/),
    ["write_file", { path: source, content: "" }, /rule outside-workspace/],
  ]);
  for (const path of ["/proc/self/environ", "/run/secrets/token", "/dev/stdin"]) {
    assert.equal(await judged({ kind: "read", path, outside: "named" }, { yes: true }), "refuse secret-file");
  }
});

Deno.test("where nobody can approve reading outside or the network, the run ends with status 3", async () => {
  await using project = await tempProject(OUTSIDE);
  const read = calls("read_file", { path: `${project.base}/library/source.py` });
  for (const [call, flags] of [[read, []], [sh("touch made", { network: true }), ["--yes"]]]) {
    const { code, toolResults } = await project.run([call, says("done")], flags);
    assert.equal(code, 3);
    assert.match(toolResults()[0], /rule (read-outside|shell-network).*nobody can approve/);
  }
});

Deno.test("a failure that the sandbox may have caused says how to ask, and any other does not", () => {
  const advice = (output: string, confined = true) =>
    failureOfExit("make", { output, exitCode: 1, confined }, false).message.match(/\w+: (true|false)/)?.[0];
  for (
    const [output, expected] of [
      ["git@example.com: Permission denied (publickey).", "sandbox: false"],
      [
        "fatal: could not read Username for 'https://example.com': terminal prompts disabled",
        "sandbox: false",
      ],
      ["Unable to locate credentials. You can configure credentials by running", "sandbox: false"],
      ["To get started with GitHub CLI, please run:  gh auth login", "sandbox: false"],
      ["Cannot connect to the Docker daemon at unix:///var/run/docker.sock.", "sandbox: false"],
      ['connection to server on socket "/var/run/postgresql/.s.PGSQL.5432" failed', "sandbox: false"],
      ["Error: connect ECONNREFUSED 127.0.0.1:5432", "network: true"],
      ["ssh: Could not resolve hostname example.com", "network: true"],
      ["AssertionError: 1 != 2", undefined],
    ]
  ) {
    assert.deepEqual([advice(output), advice(output, false)], [expected, undefined], output);
  }
});

Deno.test("binary output becomes a note, and text with odd bytes stays", async () => {
  await using project = await tempProject({
    "noise": Uint8Array.from({ length: 1024 }, (_, i) => i * i * 31 + i * 7 >> 1),
    "latin": new Uint8Array(500).fill(0xe9),
  });
  await expectCalls(project, [
    ["shell", { command: "cat noise" }, /^\[The output is binary[^\n]*\]$/],
    ["shell", { command: "head -c 1024 /dev/zero" }, /^\[The output is binary/],
    ["shell", { command: "cat latin" }, "\ufffd".repeat(500)],
    ["shell", { command: "printf 'a\\0\\033[1m%.0s' $(seq 100)" }, "a\0\x1b[1m".repeat(100)],
  ]);
});

Deno.test("a part of a private key outside the workspace is masked", async () => {
  await using project = await tempProject();
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const pem = privateKey.export({ type: "pkcs8", format: "pem" });
  const path = `${project.base}/deploy_key`;
  await project.write(path, pem);
  const { toolResults } = await project.run([
    calls("read_file", { path, from_line: 5, lines: 1 }),
    says("ok"),
  ], ["--yes"]);
  assert.match(toolResults()[0], /^5\t\[masked secret\]/);
});
