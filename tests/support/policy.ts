// The pure policy on an imaginary disk. Commands are only judged here, never run.
import assert from "node:assert/strict";
import { posix } from "node:path";
import { decide } from "../../src/policy/decide.ts";

export const ROOT = "/home/me/app";
const FILES = [
  ...[
    "README.md",
    "package.json",
    ".env",
    ".env.example",
    "ivralo.json",
    ".git/config",
    ".ivralo/history.db",
  ],
  ...[
    "src/a.ts",
    "src/b.ts",
    "build/a.o",
    "certs/tls.key",
    "odd/--pre=sh",
    "bare/HEAD",
    "links/out",
    "links/env",
  ],
].map((path) => `${ROOT}/${path}`).concat("/home/me/.ssh/id_rsa", "/etc/passwd", "/tmp/x/y");
const LINKS = { [`${ROOT}/links/out`]: "/etc", [`${ROOT}/links/env`]: `${ROOT}/.env` };

function resolve(path: string) {
  const absolute = posix.resolve(ROOT, path);
  const link = Object.keys(LINKS).find((link) => `${absolute}/`.startsWith(`${link}/`));
  return link ? LINKS[link] + absolute.slice(link.length) : absolute;
}

function list(folder: string) {
  const start = folder.replace(/\/?$/, "/");
  const names = new Set(
    FILES.filter((path) => path.startsWith(start)).map((path) => path.slice(start.length).split("/")[0]),
  );
  if (names.size === 0) throw new Error("not a folder");
  return [...names].map((name) => {
    const isSymlink = start + name in LINKS;
    const isFile = !isSymlink && FILES.includes(start + name);
    return { name, isSymlink, isFile, isDirectory: !isSymlink && !isFile };
  });
}

const RULES = { platform: "linux", root: ROOT, home: "/home/me", list, hosts: [], allow: [], refuse: [] };
export const WINDOWS = { platform: "windows", root: "C:\\Users\\Me\\app", home: "C:\\Users\\Me" };

export async function judged(action, rules = {}) {
  const { verdict, rule } = await decide(action, { ...RULES, ...rules });
  return `${verdict} ${rule}`;
}

export function judge(command: string, { confinement = "sandbox", network = false, ...rules } = {}) {
  return judged({ kind: "command", command, network, confinement, resolve }, rules);
}

/** One command a line; ⏎ is a line break inside one. */
function table(name: string, expected: string, setting: object, { raw }: { raw: readonly string[] }) {
  Deno.test(`${name}: ${expected}`, async () => {
    const wrong = [];
    for (const line of raw[0].trim().split("\n")) {
      const command = line.trim().replaceAll("⏎", "\n").replaceAll("\\`", "`").replaceAll("$\\{", "${");
      const decision = await judge(command, setting);
      if (decision !== expected) wrong.push(`${command} -> ${decision}`);
    }
    assert.deepEqual(wrong, []);
  });
}
export const commands = (name: string, expected: string, setting = {}) => (lines) =>
  table(name, expected, setting, lines);
