import assert from "node:assert/strict";
import * as fc from "fast-check";
import { isSecretName, MASK, Secrets } from "../src/base/secrets.ts";
import { calls, says } from "./support/model.ts";
import { tempProject } from "./support/project.ts";
import { KEY_LINE, PRIVATE_KEY } from "./support/tokens.ts";

const secrets = (variables: Record<string, string>) => new Secrets(Object.entries(variables));

Deno.test("names that hold a secret are told from names that only sound so", () => {
  const secret =
    "OPENAI_API_KEY GH_TOKEN PGPASSWORD DB_PASS MYSQL_PWD SECRET_KEY_BASE apiKey npm_config__authToken";
  const plain = "SSH_AUTH_SOCK KEYBOARD MAX_TOKENS TOKENIZERS_PARALLELISM PWD OLDPWD PATH TOKEN_URL " +
    "PASSWORD_FILE GIT_AUTHOR_NAME MONKEY COMPASS STRIPE_PUBLISHABLE_KEY XAUTHORITY GIT_ASKPASS";
  assert.deepEqual(secret.split(" ").filter((name) => !isSecretName(name)), []);
  assert.deepEqual(plain.split(" ").filter(isSecretName), []);
});

Deno.test("a secret is masked as it is, and escaped for JSON or a URL", () => {
  const value = 'p@ss "w/rd" 4711&';
  const known = secrets({ APP_SECRET: value });
  for (const form of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)]) {
    assert.equal(known.mask(`a ${form} b`), `a ${MASK} b`);
  }
});

Deno.test("secrets are found inside URLs, headers and keys of many lines", () => {
  const known = secrets({
    DATABASE_URL: "postgres://app:s3cr%40t-pw@db/app?sslpassword=0ther-pw9",
    OTEL_EXPORTER_OTLP_HEADERS: "authorization=Bearer%20abc123def456,x-team=9f8e7d6c5b",
    SIGNING_KEY: PRIVATE_KEY,
  });
  for (const value of ["s3cr%40t-pw", "s3cr@t-pw", "0ther-pw9", "abc123def456", "9f8e7d6c5b", KEY_LINE]) {
    assert.equal(known.mask(`2\t${value}.`), `2\t${MASK}.`);
  }
});

Deno.test("an everyday value is masked only where it stands as a secret", () => {
  const known = secrets({ DB_PASSWORD: "postgres", ADMIN_PASS: "password", USE_AUTH: "true" });
  for (
    const text of ["DB_PASSWORD=%", 'password: "%"', "  POSTGRES_PASSWORD: %\n", "postgres://postgres:%@db"]
  ) {
    assert.equal(known.mask(text.replace("%", "postgres")), text.replace("%", MASK));
  }
  const code = 'import postgres from "postgres";\nimage: postgres:16\nDB_USER=postgres\nauth: true\n' +
    "this.password = password;\nconst token = postgres.token();\nconnect(password=password)";
  assert.equal(known.mask(code), code);
});

Deno.test("any number of secrets are masked wherever they stand, and the text between them is intact", () => {
  const value = fc.stringMatching(/^[a-c]\d[a-c\d]{6,30}$/);
  fc.assert(
    fc.property(
      fc.array(fc.tuple(value, fc.stringMatching(/^[ xé\n]{1,9}$/)), { maxLength: 200 }),
      (pairs) => {
        const known = new Secrets(pairs.map(([secret]) => ["A_TOKEN", secret]));
        assert.equal(known.mask(pairs.flat().join("")), pairs.map(([, between]) => MASK + between).join(""));
      },
    ),
    { seed: 12, numRuns: 100 },
  );
});

Deno.test("commands get no provider key, database address or OTLP headers", () => {
  const kept = { PATH: "/bin", DATABASE_URL: "postgres://app@db", SSH_AUTH_SOCK: "/tmp/s", USER: "ollama" };
  const environment = {
    ...kept,
    OPENAI_API_KEY: "planted-key-4711",
    OLLAMA_API_KEY: "ollama",
    COPY: "planted-key-4711",
    IVRALO_DATABASE_URL: "postgres://me@db",
    OTEL_EXPORTER_OTLP_TRACES_HEADERS: "a=b",
  };
  assert.deepEqual(secrets(environment).withoutKeys(environment), kept);
});

Deno.test("a planted key is in no request, no history file and no command's environment", async () => {
  const [key, token] = ["planted-provider-key-4711", "planted-app-token-0815"];
  await using project = await tempProject({
    ".env": `APP_TOKEN=${token}\nDB_PASSWORD=postgres\n`,
    "notes.txt": `key ${key}\ntoken ${token}\nimport postgres from "postgres";\n`,
  });
  const { code, requests, toolResults } = await project.run(
    [
      calls("read_file", { path: "notes.txt" }),
      calls("shell", { command: "env > seen; cat notes.txt" }),
      says("ok"),
    ],
    ["--yes"],
    { env: { OPENAI_API_KEY: key } },
  );
  assert.equal(code, 0);
  for (const result of toolResults()) {
    assert.match(result, /key \[masked[^]*token \[masked[^]*from "postgres"/);
  }
  const history = [...Deno.readDirSync(`${project.root}/.ivralo`)].filter(({ isFile }) => isFile);
  const places = [
    ...requests.map(({ raw }) => new TextDecoder().decode(raw)),
    ...await Promise.all(history.map(({ name }) => project.read(`.ivralo/${name}`))),
    // History is compressed, so it is also read through the program.
    (await project.ivralo(["trace", "--json"])).stdout,
    (await project.ivralo(["trace", "--request", "last", "--raw"])).stdout,
    await project.read("seen"),
  ];
  assert.deepEqual(places.filter((text) => text.includes(key) || text.includes(token)), []);
});
