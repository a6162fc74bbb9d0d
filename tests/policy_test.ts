// The policy as a user meets it. Each command here would be harmless if it ran.
import assert from "node:assert/strict";
import { elsewhere } from "./support/elsewhere.ts";
import { calls, says, together } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { delegates } from "./support/team.ts";

const shell = (command: string) => calls("shell", { command });
const write = (path: string) => calls("write_file", { path, content: "new" });

/** Each tool step's verdict and rule, and the answer where it asked. */
async function decisions(project: Awaited<ReturnType<typeof tempProject>>) {
  const { steps } = await project.json(["trace"]);
  return steps.filter(({ kind }) => kind === "tool")
    .map(({ decision, approval }) => [decision.verdict, decision.rule, approval?.answer].join(" ").trim());
}

Deno.test("with nobody to ask, reading runs, and a chain that would write does not", async () => {
  await using project = await tempProject({ "docs/a.md": "inside", "../outside.md": "outside" });
  await Deno.symlink("../outside.md", `${project.root}/link.md`);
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
  assert.deepEqual(await decisions(project), [
    "allow read-only-command",
    "ask command nobody",
    "ask command nobody",
  ]);
});

Deno.test("a wipe and a host that is not allowed are refused even with --yes, and end the trace", async () => {
  await using project = await tempProject({ "keep.txt": "kept" });
  await using page = elsewhere();
  await project.run([shell("rmdir /s /q ."), calls("read_url", { url: page.origin }), says("no")], ["--yes"]);
  const { stdout } = await project.ivralo(["trace", "last"]);
  assert.match(stdout, /failed REFUSED_BY_POLICY\n +rule delete-workspace: /);
  assert.ok(stdout.endsWith("\nfailures: 1 NETWORK_BLOCKED, 1 REFUSED_BY_POLICY\n"), stdout);
  assert.equal(page.requests.length, 0);
  assert.equal(await project.read("keep.txt"), "kept");
});

Deno.test("a link to a folder outside is refused for read, write, list and grep, and is not indexed", async () => {
  await using project = await tempProject({
    "own.txt": "walrus inside",
    "../outside/note.txt": "walrus beyond",
  });
  await Deno.symlink("../outside", `${project.root}/link`, { type: "dir" });
  const { toolResults } = await project.run([
    together(
      calls("read_file", { path: "link/note.txt" }),
      write("link/new.txt"),
      calls("edit_file", { path: "link/note.txt", old_text: "walrus", new_text: "seal" }),
      calls("list_files", { path: "link" }),
      calls("grep", { pattern: "walrus", path: "link" }),
      calls("list_files"),
      calls("grep", { pattern: "walrus" }),
      calls("search", { query: "walrus" }),
    ),
    says("done"),
  ], ["--yes"]);
  assert.deepEqual(await decisions(project), [
    ...Array(5).fill("refuse outside-workspace"),
    ...Array(3).fill("allow read-workspace"),
  ]);
  for (const result of toolResults().slice(5)) {
    assert.match(result, /own\.txt/);
    assert.doesNotMatch(result, /note\.txt|beyond/);
  }
  assert.equal(await project.read("../outside/note.txt"), "walrus beyond");
  assert.equal(await project.exists("../outside/new.txt"), false);
});

Deno.test("--read-only holds for a member that the lead delegates to, and beats --yes", async () => {
  await using project = await tempProject();
  const { code } = await project.run(
    [delegates("coder", "write it"), together(write("a.txt"), shell("touch b.txt")), says("no"), says("no")],
    ["--read-only", "--yes"],
  );
  assert.equal(code, 0);
  assert.deepEqual(await decisions(project), ["allow delegate", "refuse read-only", "refuse read-only"]);
  assert.deepEqual([await project.exists("a.txt"), await project.exists("b.txt")], [false, false]);
});

Deno.test("a model cannot read secrets, or change the files that bind it", async () => {
  await using project = await tempProject({ ".env": "NOTE=private\n" });
  const { requests } = await project.run([
    together(
      calls("read_file", { path: ".env" }),
      shell("cat .env"),
      ...["ivralo.json", ".env", ".git/hooks/pre-commit", ".ivralo/x", "../home/.config/ivralo/.env"].map(
        write,
      ),
    ),
    says("done"),
  ], ["--yes"]);
  assert.deepEqual(await decisions(project), [
    ...Array(2).fill("refuse secret-file"),
    ...Array(4).fill("refuse protected-file"),
    "refuse outside-workspace",
  ]);
  assert.doesNotMatch(JSON.stringify(requests.at(-1)!.body), /NOTE=private/);
});

Deno.test("the lists of both ivralo.json files add up, and a refusal from either wins", async () => {
  await using page = elsewhere();
  const policy = (lists: object) => JSON.stringify({ policy: lists });
  await using project = await tempProject({
    "../home/.config/ivralo/ivralo.json": policy({ allow: ["touch"], refuse: ["mkdir no"] }),
    "ivralo.json": policy({ allow: ["mkdir"], refuse: ["touch never"], hosts: [page.origin] }),
  });
  const commands = ["touch one", "mkdir two", "touch never", "mkdir no"];
  const { code } = await project.run(
    [together(...commands.map(shell), calls("read_url", { url: page.origin })), says("done")],
    ["--trust"],
  );
  assert.equal(code, 0);
  assert.deepEqual(await decisions(project), [
    ...Array(2).fill("allow policy-allow"),
    ...Array(2).fill("refuse policy-refuse"),
    "allow allowed-host",
  ]);
  const made = await Promise.all(["one", "two", "never", "no"].map(project.exists));
  assert.deepEqual(made, [true, true, false, false]);
  assert.match((await project.ivralo(["trace", "--full"])).stdout, /policy: allow, rule policy-allow/);
});

Deno.test("--allow-net names what is not a host", async () => {
  await using project = await tempProject();
  const { code, stderr } = await project.run([], ["--allow-net", "a.test, b.test:http"]);
  assert.equal(code, 2);
  assert.match(stderr, /--allow-net: "b.test:http" is not a host/);
});
