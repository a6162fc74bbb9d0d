import { fromDebian, type SetUp } from "../programs.ts";

export const setUp: SetUp = async () => {
  await fromDebian("/usr/bin/tmux", "tmux");
  return {};
};
