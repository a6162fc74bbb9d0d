import { startPostgres } from "../postgres.ts";
import type { SetUp } from "../programs.ts";

export const setUp: SetUp = async (cleanup) => {
  const { url, certificate } = await startPostgres(cleanup);
  return { POSTGRES_URL: url, POSTGRES_CERTIFICATE: certificate };
};
