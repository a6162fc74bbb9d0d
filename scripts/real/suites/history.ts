import { fromDebian, type SetUp } from "../programs.ts";

/** In a mount namespace of their own, the tests can make small, read-only and FUSE disks. */
export const within = ["unshare", "--map-root-user", "--mount"];

export const setUp: SetUp = async () => {
  await fromDebian("/usr/bin/bindfs", "bindfs");
  return {};
};
