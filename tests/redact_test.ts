import assert from "node:assert/strict";
import * as fc from "fast-check";
import { maskTokens } from "../src/base/secret-shapes.ts";
import { MASK, Secrets } from "../src/base/secrets.ts";
import { redactor } from "../src/record/redact.ts";
import { KEY_LINE, PRIVATE_KEY, TOKENS } from "./support/tokens.ts";

Deno.test("each kind of token is masked, and the text around it is intact", () => {
  const around = [["key: ", "\nnext"], ['"', '",'], ["a\\n", "\\n"], ["?t%3D", "&b"], [
    "\x1b[32m",
    "\x1b[0m",
  ]];
  for (const [kind, token] of Object.entries({ ...TOKENS, PRIVATE_KEY })) {
    for (const [before, after] of around) {
      assert.equal(maskTokens(before + token + after), before + MASK + after, kind);
    }
  }
});

Deno.test("passwords and headers are masked by where they stand", () => {
  for (
    const [before, secret, after] of [
      ["postgres://app:", "hunter2", "@db:5432/app"],
      ["redis://:", "p@ss#1", "@cache"],
      ["-H 'Authorization: Bearer ", "a1b2c3d4e5f6", "' x"],
      ['{"authorization":"Basic ', "dXNlcjpwYXNzd29yZA==", '"}'],
      ["aws_secret_access_key = ", "wJalr9XUtnFE7MI/K7MDENG/bPxRfiCY3kEYq1w2", "\n"],
      ["https://hooks.slack.com/services/", "T0000/B0000/q7Rt2MnB4xCv6LkJ9hGf", " ok"],
    ]
  ) assert.equal(maskTokens(before + secret + after), before + MASK + after);
});

Deno.test("a private key is masked when numbered, escaped or clipped", () => {
  const lines = PRIVATE_KEY.split("\n");
  const numbered = lines.map((line, i) => `${i + 1}\t${line}`).join("\n");
  for (
    const key of [
      numbered,
      JSON.stringify(PRIVATE_KEY),
      lines.slice(0, 3).join("\n"),
      lines.slice(3).join("\n"),
      lines.slice(2, 4).map((line) => `+${line}`).join("\r\n"),
      `key = "MIIEvQIBAD${KEY_LINE}"`,
    ]
  ) {
    const masked = maskTokens(`before\n${key}\nafter`);
    assert.ok(!masked.includes(KEY_LINE.slice(8, 30)), masked);
    assert.match(masked, /^before\n[^]*\nafter$/);
  }
});

Deno.test("ordinary code and prose are left alone", () => {
  for (
    const text of [
      "task-management-dashboard-v2-component sk-folding-cube-animation-delay",
      "commit 3f9a1c2e5b7d3f9a1c2e5b7d3f9a1c2e5b7d3f9a",
      "Send Bearer authentication, as in `Authorization: Bearer YOUR_TOKEN_HERE` or `Bearer ${token}`.",
      "const token = await getAccessTokenFromCache(); password = process.env.DB_PASSWORD",
      "postgres://app:${PASSWORD}@db http://localhost:3000/@me http://host:80?to=a@b.org git@host:a/b.git",
      'pem.replace("-----BEGIN PRIVATE KEY-----", "").replace("-----END PRIVATE KEY-----", "")',
      "npm_config_registry hf_hub_download",
      `a = "-----BEGIN PRIVATE KEY-----";\n${
        "step(1);\n".repeat(20)
      }parseTheBodyOfAnEncodedPrivateKey();\nb = "-----END PRIVATE KEY-----";`,
      `  integrity sha384-${KEY_LINE}\n  checksum: ${KEY_LINE}\n${"3fa9".repeat(16)}`,
      `${KEY_LINE}0123456789ab\n`.repeat(3),
      PRIVATE_KEY.replaceAll("RSA PRIVATE KEY", "CERTIFICATE"),
    ]
  ) assert.equal(maskTokens(text), text);
});

Deno.test("text made to be slow is scanned whole, and a token at its end is found", () => {
  const pieces = [
    "eyJ",
    "eyJaaaaaaaaa-",
    "sk-",
    "://a:",
    "a",
    "token=",
    "Bearer ",
    "-----BEGIN PRIVATE KEY-----",
  ];
  for (const piece of pieces) {
    assert.ok(maskTokens(`${piece.repeat(1e6 / piece.length)} ${TOKENS.npm} end`).endsWith(` ${MASK} end`));
  }
});

const KNOWN = 'known "value" 4711';
const redact = redactor(new Secrets([["APP_SECRET", KNOWN], ["DB_PASSWORD", "postgres"]]));
const ID = "3f9a1c2e".repeat(4);
const base = { parent: null, member: "lead", name: "x", startedAt: 1, endedAt: 2, failure: null };

function runWith(text: string) {
  const args = { command: text, [text]: 1, id: text };
  const call = { id: "c1", name: "shell", arguments: JSON.stringify(args) };
  const request = {
    url: "http://localhost/v1",
    head: `{"system":${JSON.stringify(text)},"messages":[`,
    added: [{ tool_calls: [{ function: call }] }],
    sha256: ID + ID,
  };
  const steps = [
    { ...base, n: 1, kind: "model", request, reply: { text, calls: [call] } },
    { ...base, n: 2, kind: "tool", callId: "c1", args, output: text, shown: text },
    { ...base, n: 3, kind: "tool", callId: "c2", args: {}, output: "plain", shown: "plain" },
  ];
  return { id: ID, session: "default", prompt: text, answer: text, status: "ok", steps };
}

Deno.test("a run is redacted in every field, and its changed steps are marked", () => {
  for (const secret of [KNOWN, PRIVATE_KEY, ...Object.values(TOKENS)]) {
    const run = runWith(`a\n${secret}\n"b"`);
    const expected = runWith(`a\n${MASK}\n"b"`);
    for (const step of expected.steps.slice(0, 2)) step.masked = true;
    assert.deepEqual(redact(run), expected);
    assert.deepEqual(run, runWith(`a\n${secret}\n"b"`));
  }
});

Deno.test("an everyday password is masked as an argument of that name, and ids never are", () => {
  const run = runWith("plain");
  run.steps[2].args = { user: "postgres", password: "postgres" };
  assert.deepEqual(redact(run).steps[2].args, { user: "postgres", password: MASK });
  assert.deepEqual(redactor(new Secrets([["TOKEN", ID]]))(run), run);
});

Deno.test("whatever surrounds a token, JSON in the record stays valid and the token goes", () => {
  const text = fc.string({
    unit: fc.constantFrom('"', "\\", "\n", "://", ":", "@", "{", "token=", "é", " "),
  });
  fc.assert(
    fc.property(text, fc.constantFrom(...Object.values(TOKENS)), text, (before, token, after) => {
      const run = redact(runWith(`${before} ${token} ${after}`));
      assert.ok(!JSON.stringify(run).includes(token));
      assert.deepEqual(JSON.parse(`${run.steps[0].request.head}]}`), { system: run.prompt, messages: [] });
      assert.deepEqual(JSON.parse(run.steps[0].reply.calls[0].arguments), run.steps[1].args);
    }),
    { seed: 3, numRuns: 200 },
  );
});
