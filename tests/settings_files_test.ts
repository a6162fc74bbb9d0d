// .env and ivralo.json as people and Windows really save them.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { UsageError } from "../src/base/errors.ts";
import { parseConfig } from "../src/settings/config-file.ts";
import { parseEnvFile } from "../src/settings/env-file.ts";
import { readConfigFiles, readVariables } from "../src/settings/settings.ts";
import { tempProject } from "./support/project.ts";

const SAVINGS: Record<string, (text: string) => string | Uint8Array> = {
  "as it is": (text) => text,
  "BOM": (text) => `\ufeff${text}`,
  "UTF-16LE": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "CR": (text) => text.replaceAll("\n", "\r"),
  "no final newline": (text) => text.trimEnd(),
  "spaces and empty lines": (text) => `\n  ${text.replaceAll("\n", " \t\n\n  ")}`,
};

Deno.test("each way of saving a file gives the same settings", async () => {
  await using project = await tempProject();
  const config = { policy: { refuse: ["git push"] }, team: { lead: { instructions: "Kısa yaz, çay iç." } } };
  for (const [name, save] of Object.entries(SAVINGS)) {
    await project.write(".env", save("IVRALO_PROJECT=Işık projesi\n# note\nIVRALO_API=\nIVRALO_TIMEOUT=5\n"));
    await project.write("ivralo.json", save(`// note\n${JSON.stringify(config, null, 2)}\n`));
    const variables = await readVariables(project.root, {});
    assert.deepEqual(
      [...variables.entries()],
      [["IVRALO_PROJECT", "Işık projesi"], ["IVRALO_TIMEOUT", "5"]],
      name,
    );
    assert.deepEqual(variables.problems, [], name);
    const { file: _, ...read } = (await readConfigFiles(project.root, {})).workspace!;
    assert.deepEqual(read, config, name);
  }
});

Deno.test("a line that PowerShell appended to a UTF-8 file is read", () => {
  const text = `A=1\n${Buffer.from("IVRALO_TIMEOUT=5\r\n", "utf16le").toString()}`;
  assert.deepEqual({ ...parseEnvFile(text, ".env").values }, { A: "1", IVRALO_TIMEOUT: "5" });
});

Deno.test("however a line is spaced, quoted or exported, it has the same value and leaves the next alone", async () => {
  const gap = fc.constantFrom("", " ", "\t", "\u00a0");
  const value = fc.stringMatching(/^([\w/:@=çİ.-]( ?[\w/:@=çİ.-]){0,8})?$/);
  const start = fc.constantFrom("", "export ", "export\t", "  ");
  const [quote, end] = [fc.constantFrom("", '"', "'"), fc.constantFrom("", " ", " # it's ours")];
  await fc.assert(
    fc.property(start, gap, gap, quote, value, end, (start, before, after, quote, value, end) => {
      const text = `${start}IVRALO_PROJECT${before}=${after}${quote}${value}${quote}${end}\nNEXT='1'`;
      const { values, problems } = parseEnvFile(text, ".env");
      assert.deepEqual([{ ...values }, problems], [{ IVRALO_PROJECT: value, NEXT: "1" }, []]);
    }),
    { seed: 3, numRuns: 1000 },
  );
});

Deno.test("a line of ours that would be misread is named, and the project's own lines never are", () => {
  const cases = [
    ["ivralo_model=a/b", /write it as IVRALO_MODEL=VALUE/],
    ["IVRALO_MODEL: a/b", /write it as/],
    ["set IVRALO_MODEL=a/b", /write it as/],
    ['$env:IVRALO_MODEL = "a/b"', /write it as/],
    ['IVRALO_PROJECT="shop\nB="2"', /quote that does not end the line/],
    ['IVRALO_PROJECT="shop";', /quote that does not end the line/],
    ['A="open\nIVRALO_PROJECT=shop\nB=2"', /line 2: .* an earlier line leaves open/],
    ["IVRALO_PROJECT=“shop”", /curly quotes/],
    ["IVRALO_API_KEY=abc#def", /starts a comment/],
    ["IVRALO_API_KEY=$OTHER_KEY", /not expanded/],
    ['IVRALO_DATABASE_URL="postgres://me:${PASSWORD}@db"', /not expanded/],
    ["IVRALO_PROJECT=caf\ufffd", /not UTF-8/],
  ] as const;
  for (const [text, message] of cases) assert.match(parseEnvFile(text, ".env").problems!.join(), message);
  const ordinary = "a note\nkey: value\nURL=${HOST}/#top\nNAME=caf\ufffd\n# IVRALO_OLD=1\n" +
    "IVRALO_API_KEY='a#b${c}'\nIVRALO_PROJECT=pa$$word # caf\ufffd";
  assert.deepEqual(parseEnvFile(ordinary, ".env").problems, []);
});

Deno.test("an ivralo.json that would be misread is refused, with the line or the key", () => {
  const cases = [
    ['{ "policy": { "refuse": ["rm"] },\n"policy": {} }', /line 2: "policy" is set twice/],
    ['{ "verify": "caf\ufffd" }', /line 1: this is not UTF-8/],
    ["{ 'verify': 'make' }", /not valid JSON \(invalid symbol at "'"\)/],
    ['{ "policy": { "writable": ["C:\\temp"] } }', /policy\.writable\.0: .*backslash twice/],
    ['{ "policy": { "hosts": ["a.test, b.test"] } }', /policy\.hosts\.0: must be a host/],
    ['{ "team": { "my helper": {} } }', /team\.my helper: must be a short name/],
    ['{ "mcp": { "files": {} } }', /mcp\.files: needs either a command or a url/],
    ["[".repeat(500_000), /more than 32 levels/],
  ] as const;
  for (const [text, message] of cases) assert.throws(() => parseConfig(text, "ivralo.json"), message);
});

Deno.test("no text makes the reader of ivralo.json fail in any other way", async () => {
  const piece = fc.constantFrom(
    ...'{ } [ ] : , " \\ // /* \n 1 null "policy" "team" "mcp" "__proto__"'.split(" "),
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 14, size: "max" }), (pieces) => {
      try {
        assert.equal(typeof parseConfig(pieces.join(""), "ivralo.json"), "object");
      } catch (error) {
        assert.ok(error instanceof UsageError, String(error));
      }
    }),
    { seed: 3, numRuns: 2000 },
  );
});
