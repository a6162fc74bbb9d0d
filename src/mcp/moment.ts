const MOMENT_MS = 300;

/** Waits for something to settle, but not for long. */
export async function aMomentFor(work: Promise<unknown>): Promise<void> {
  const { promise: timeIsUp, resolve } = Promise.withResolvers();
  const timer = setTimeout(resolve, MOMENT_MS);
  await Promise.race([Promise.allSettled([work]), timeIsUp]);
  clearTimeout(timer);
}
