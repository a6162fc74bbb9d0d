import type { ConfigFile, McpServerConfig, MemberConfig } from "./config-file.ts";

/** A value with the file that it came from. */
export type From<T> = T & { file: string };

/** The user's and the workspace's `ivralo.json` as one. */
export interface Config {
  team: Record<string, From<MemberConfig>>;
  policy: { allow: string[]; refuse: string[]; hosts: string[]; writable: string[] };
  verify: string | undefined;
  mcp: Record<string, From<McpServerConfig>>;
  prices: NonNullable<ConfigFile["prices"]>;
}

export interface ConfigFiles {
  user?: From<ConfigFile>;
  workspace?: From<ConfigFile>;
}

/** The workspace's file wins, except that the policy's lists add up. */
export function mergeConfigs({ user, workspace }: ConfigFiles): Config {
  const files = [user, workspace].filter((file) => file !== undefined);
  const list = (key: keyof Config["policy"]): string[] => files.flatMap(({ policy }) => policy?.[key] ?? []);
  const named = <T>(pick: (file: ConfigFile) => Record<string, T> | undefined): Record<string, From<T>> =>
    Object.fromEntries(
      files.flatMap((each) =>
        Object.entries(pick(each) ?? {}).map(([name, value]) => [name, { ...value, file: each.file }])
      ),
    );
  return {
    team: named((file) => file.team),
    policy: {
      allow: list("allow"),
      refuse: list("refuse"),
      hosts: list("hosts"),
      writable: list("writable"),
    },
    verify: files.findLast((file) => file.verify)?.verify,
    mcp: named((file) => file.mcp),
    prices: named((file) => file.prices),
  };
}
