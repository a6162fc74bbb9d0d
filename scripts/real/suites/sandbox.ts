import { fromDebian, type SetUp } from "../programs.ts";

// The tests also need npm, which comes with the Node that CI has.
export const setUp: SetUp = async () => {
  await fromDebian("/usr/bin/bwrap", "bubblewrap");
  for (const program of ["git", "curl", "time"]) await fromDebian(`/usr/bin/${program}`, program);
  return {};
};
