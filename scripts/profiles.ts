/** What a build may touch, as Deno's flags. */
export const PROFILES = {
  standard: [
    "--allow-read",
    "--allow-write",
    "--allow-net",
    "--allow-run",
    "--allow-env",
    "--allow-sys=statfs,uid,gid,hostname,osRelease,userInfo,homedir,cpus",
  ],
} satisfies Record<string, string[]>;

/** A workspace's own deno.json, lock file and packages are nothing to do with ivralo. */
export const RUNTIME_FLAGS = ["--no-prompt", "--no-config", "--no-lock", "--no-npm", "--no-remote"];
