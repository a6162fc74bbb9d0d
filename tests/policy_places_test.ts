import assert from "node:assert/strict";
import { judged, ROOT, WINDOWS } from "./support/policy.ts";

Deno.test("paths are judged as the most forgiving file system reads them", async () => {
  const cases = [
    ["read", `${ROOT}/src/a.ts`, {}, "allow read-workspace"],
    ["read", `${ROOT}/..hidden`, {}, "allow read-workspace"],
    ["read", `${ROOT}/.env.example`, {}, "allow read-workspace"],
    ["read", `${ROOT}/.env/lib/site.py`, {}, "allow read-workspace"],
    ["read", `${ROOT}/id_rsa.pub`, {}, "allow read-workspace"],
    ["read", `${ROOT}-old/a`, {}, "refuse outside-workspace"],
    ["read", "/home/me/APP/a", {}, "refuse outside-workspace"],
    ["read", `${ROOT}/api/.Env.production`, {}, "refuse secret-file"],
    ["read", `${ROOT}/.IVRALO/history.db`, {}, "refuse protected-file"],
    ["read", "/home/me/notes", { root: "/home/me" }, "ask broad-workspace"],
    ["read", "/home/me/.cargo/credentials.toml", { root: "/home/me", yes: true }, "refuse secret-file"],
    ["read", "/home/me/Library/Keychains/a", { root: "/home/me", yes: true }, "refuse secret-file"],
    ["read", "/home/me/.cargo/config.toml", { root: "/home/me", yes: true }, "allow read-workspace"],
    ["read", "/home/me/.aws/credentials", { root: "/home/me", yes: true }, "refuse secret-file"],
    [
      "write",
      "/home/me/c/ivralo/trusted",
      { root: "/home/me", settingsFolder: "/home/me/c/ivralo" },
      "refuse secret-file",
    ],
    ["write", `${ROOT}/.gitignore`, {}, "ask edit"],
    ["write", `${ROOT}/a`, { yes: true, readOnly: true }, "refuse read-only"],
    ["write", `${ROOT}/.G\u200cit/hooks/x`, { platform: "darwin", yes: true }, "refuse protected-file"],
    ["write", `${ROOT}/ivralo.j\u017fon`, { platform: "darwin", yes: true }, "refuse protected-file"],
    ["read", "c:\\users\\me\\APP\\a.ts", WINDOWS, "allow read-workspace"],
    ["read", "D:\\Users\\Me\\app\\a.ts", WINDOWS, "refuse outside-workspace"],
    ["read", "C:\\Users\\Me\\app\\.env::$DATA", WINDOWS, "refuse secret-file"],
    ["write", "C:\\Users\\Me\\app\\.git. \\config", WINDOWS, "refuse protected-file"],
  ];
  for (const [kind, path, rules, expected] of cases) {
    assert.equal(await judged({ kind, path }, rules), expected, path);
  }
});

Deno.test("hosts are read as people type them", async () => {
  const cases = [
    [" Docs.Deno.COM ", "https://docs.deno.com./a", "https://docs.deno.com.evil.test"],
    ["https://example.com/pricing?a=1", "http://example.com", "https://www.example.com"],
    ["localhost:3000", "http://localhost:3000", "http://localhost:3001"],
    ["example.com:443", "https://example.com", "http://example.com"],
    ["*.example.com", "https://a.b.example.com", "https://badexample.com"],
    ["bücher.example", "https://xn--bcher-kva.example", "https://bucher.example"],
    ["::1", "http://[::1]:8080", "http://[::2]"],
    ["example.com", "https://example.com:8443", "https://example.com@evil.test"],
  ];
  for (const [host, allowed, other] of cases) {
    const fetching = (url: string) =>
      judged({ kind: "fetch", url: new URL(url) }, { hosts: [host], yes: true });
    assert.deepEqual(
      [await fetching(allowed), await fetching(other)],
      ["allow allowed-host", "ask host"],
      host,
    );
  }
});
