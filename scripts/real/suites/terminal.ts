import { fromDebian, type SetUp } from "../programs.ts";

export const setUp: SetUp = async () => {
  for (const program of ["tmux", "zsh", "fish"]) await fromDebian(`/usr/bin/${program}`, program);
  return {};
};
