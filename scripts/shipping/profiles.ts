import { parseArgs } from "node:util";

export interface Profile {
  /** The program's name. */
  name: string;
  /** What it may touch. Never everything, native libraries or remote imports. */
  permissions: string[];
}

/** What free space, the user's name on a shared history and the bundled libraries ask the system. */
const SYSTEM_FACTS = "--allow-sys=statfs,uid,gid,hostname,osRelease,userInfo,homedir,cpus";

export const PROFILES = {
  standard: {
    name: "ivralo",
    permissions: ["--allow-read", "--allow-write", "--allow-net", "--allow-run", "--allow-env", SYSTEM_FACTS],
  },
  sandboxed: {
    name: "ivralo-sandboxed",
    permissions: [
      "--allow-read=.",
      "--allow-write=.",
      "--allow-net=localhost,127.0.0.1,[::1]",
      "--allow-env",
      SYSTEM_FACTS,
    ],
  },
} satisfies Record<string, Profile>;

export const RUNTIME_FLAGS = [
  // A workspace's own deno.json, lock file and packages are nothing to do with ivralo.
  ...["--no-prompt", "--no-config", "--no-lock", "--no-npm", "--no-remote"],
  // Deno caches a module's code before it runs, so functions that are compiled lazily would be compiled
  // again at every start.
  "--v8-flags=--no-lazy",
];

export function fail(message: string): never {
  console.error(message);
  Deno.exit(2);
}

export function profileNamed(name: string): Profile {
  const profiles: Record<string, Profile> = PROFILES;
  return profiles[name] ??
    fail(`There is no profile "${name}". The profiles are ${Object.keys(profiles).join(" and ")}.`);
}

/** The profile of a script whose one flag is `--profile`. */
export function chosenProfile(): Profile {
  const options = { profile: { type: "string", default: "standard" } } as const;
  return profileNamed(parseArgs({ args: Deno.args, options }).values.profile);
}
