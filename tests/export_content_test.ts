// What an export holds, and what it must not.
import MarkdownIt from "markdown-it";
import assert from "node:assert/strict";
import { MASK } from "../src/base/secrets.ts";
import { calls, fails, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { KEY_LINE, PRIVATE_KEY, TOKENS } from "./support/tokens.ts";

/** The last run's page and its session's three exports. */
async function everyExport(project, flags: string[] = [], env = {}) {
  const write = async (...args: string[]) => {
    const { code, stdout, stderr } = await project.ivralo([...args, "--out", "-", ...flags], { env });
    assert.equal(code, 0, stderr);
    return stdout;
  };
  const [trace, html, md, json] = await Promise.all([
    write("trace"),
    ...["html", "md", "json"].map((format) => write("export", "--format", format)),
  ]);
  return { trace, html, md, json };
}

const withoutTags = (text: string) => text.replace(/<[^>]*>/g, "");

Deno.test("planted tokens, a private key and a URL's password are in no export, and all else is", async () => {
  const planted = (secrets: string[], password: string) =>
    secrets.map((secret, i) => `before${i} ${secret} after${i}`).concat(`redis://app:${password}@db/7`);
  const secrets = [...Object.values(TOKENS), PRIVATE_KEY];
  const text = planted(secrets, "hunter2hunter2").join("\n");
  await using project = await tempProject({ "notes.txt": text });
  await project.run([says(text)], [], { input: text });
  await project.run(
    [
      fails(503, { error: { message: text.slice(0, 300) } }, { "retry-after": "0" }),
      { ...calls("read_file", { path: "notes.txt" }), text },
      calls("write_file", { path: "copy.txt", content: text }),
      calls("shell", { command: `cat copy.txt; exit 1; echo '${text}'` }),
      calls(TOKENS.npm, { [TOKENS.github]: TOKENS.aws }),
      says(text),
    ],
    ["-c", "--yes"],
    { input: text },
  );

  const leaks = [...Object.values(TOKENS), KEY_LINE, "hunter2hunter2"].map((secret) => secret.slice(0, 18));
  for (const [format, file] of Object.entries(await everyExport(project))) {
    assert.deepEqual(leaks.filter((leak) => file.includes(leak)), [], format);
    const words = withoutTags(file);
    for (const line of planted(secrets.map(() => MASK), MASK)) assert.ok(words.includes(line), line);
  }
  for (const [format, file] of Object.entries(await everyExport(project, ["--no-redact"]))) {
    assert.deepEqual(leaks.filter((leak) => !file.includes(leak)), [], format);
  }
  assert.ok((await project.ivralo(["trace", "--full"])).stdout.includes(TOKENS.stripe));
});

Deno.test("a key that was in a file, and that a 401 repeats, is in no export", async () => {
  const key = "plain-looking-key-of-mine";
  await using project = await tempProject({ "notes.txt": `use ${key} here\n` });
  const { requests } = await project.run(
    [calls("read_file", { path: "notes.txt" }), fails(401, { error: { message: `Wrong key: ${key}.` } })],
    [],
    { env: { IVRALO_API_KEY: key } },
  );
  assert.equal(requests[0].headers.get("authorization"), `Bearer ${key}`);
  // The key is no longer set, so only what was masked on the way into history can be missing.
  for (const file of Object.values(await everyExport(project, ["--no-redact"]))) {
    assert.ok(!file.includes(key) && !/bearer/i.test(file));
    assert.ok(withoutTags(file).includes(`Wrong key: ${MASK}`));
  }
});

Deno.test("a shortened conversation is exported whole, with the place of the shortening marked", async () => {
  const words = ["alpha", "bravo", "charlie"];
  const text = (word: string) => `${word} and other ordinary words that fill a line\n`.repeat(130);
  await using project = await tempProject(Object.fromEntries(words.map((word) => [word, text(word)])));
  for (const word of words) {
    const reads = [1, 2].map((from_line) => calls("read_file", { path: word, from_line }));
    await project.run([...reads, says(`I read ${word}.`)], ["-s", "talk"], {
      env: { IVRALO_CONTEXT: "12000" },
    });
  }
  const { trace, html, md, json } = await everyExport(project);
  for (const file of [html, md, json]) {
    for (const word of words) {
      assert.ok(withoutTags(file).includes(`I read ${word}.`));
      assert.match(file, new RegExp(`130(\t|\\\\t)${word} and other`));
    }
  }
  for (const file of [html, md]) {
    assert.match(file, /I read alpha[^]*The context was shortened[^]*I read charlie/);
  }
  assert.match(json, /"leftOut"/);
  assert.doesNotMatch(trace, /alpha|bravo/, "one run's page holds no text of the runs before it");
});

Deno.test("a javascript: link and a tag as a tool's name are words, under a strict policy", async () => {
  await using project = await tempProject();
  await project.run([
    calls("<img src=x>"),
    says("See [this](javascript:alert(1)) and [that](https://a.test)."),
  ]);
  const { trace, html, md } = await everyExport(project);
  for (const page of [trace, html]) {
    assert.match(page, /Content-Security-Policy" content="default-src 'none'; style-src 'sha256-[^']+';/);
    assert.deepEqual(page.match(/href="[^#][^"]*"/g), ['href="https://a.test"']);
  }
  for (const page of [trace, html, new MarkdownIt({ html: true }).render(md)]) {
    assert.match(page, /&lt;img src=x/);
    assert.match(page, /javascript:alert\(1\)/);
    assert.doesNotMatch(page, /<img|href="javascript/);
  }
});

Deno.test("an output and an answer that end inside a code fence leave the rest of the Markdown intact", async () => {
  await using project = await tempProject({ "a.md": "text\n```\n````js\nopen" });
  await project.run([calls("shell", { command: "cat a.md" }), says("So:\n```js\nopen")], ["--yes"]);
  await project.run([says("The **end**.")], ["-c"]);
  const page = new MarkdownIt().render((await everyExport(project)).md);
  assert.match(page, /<code>text\n```\n````js\nopen\n<\/code>[^]*<h3>Answer<\/h3>[^]*<h2>2\. the task<\/h2>/);
  assert.match(page, /The <strong>end<\/strong>/);
});

Deno.test("a call's arguments are exported however it failed, and an edit as its diff", async () => {
  await using project = await tempProject({ "a.txt": "old line\n" });
  await project.run([
    calls("read_file", { path: "a.txt" }),
    calls("edit_file", { path: "a.txt", old_text: "absent words", new_text: "x" }),
    calls("edit_file", { path: "a.txt", old_text: "old", new_text: "new" }),
    calls("grep", '{"pattern": broken'),
    says("Done."),
  ], ["--yes"]);
  const { trace, html, md } = await everyExport(project);
  for (const file of [trace, html, md]) {
    assert.match(file, /absent words[^]*-old line\n[^]*\+new line[^]*: broken/);
    assert.match(file, /PATCH_CONFLICT[^]*PARSE_ERROR/);
  }
});

Deno.test("a long session's export says where it did not look for an answer's sources", async () => {
  await using project = await tempProject({ "a.txt": "312 orders\n", "b.txt": "word ".repeat(8000) });
  const env = { IVRALO_CONTEXT: "1000000" };
  await project.run([calls("read_file", { path: "a.txt" }), says("Read.")], [], { env });
  const reads = Array.from({ length: 6 }, (_, i) => calls("shell", { command: `cat b.txt # ${i}` }));
  await project.run([...reads, ...reads, says("There are 312 orders.")], ["-c", "--yes"], { env });
  await project.run([says("There are still 312 orders.")], ["-c"], { env });
  const { trace, html, md } = await everyExport(project);
  assert.match(trace, /1 claim: 1 found/);
  assert.match(html, /1 claim: 1 found[^]*1 claim: 1 unsupported[^]*leaves out the oldest 1 run/);
  assert.equal(md.match(/no tool output supports\. This search leaves out/g)?.length, 1);
});
