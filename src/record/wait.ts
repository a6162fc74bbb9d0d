/** Waits for work that need not succeed, but no longer than `ms`. */
export async function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  const { promise: timeIsUp, resolve } = Promise.withResolvers();
  const timer = setTimeout(resolve, ms);
  await Promise.race([Promise.allSettled([work]), timeIsUp]);
  clearTimeout(timer);
}
