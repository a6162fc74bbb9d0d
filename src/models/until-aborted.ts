/** Waits for a promise, or for the signal if that comes first. */
export async function untilAborted(promise: Promise<unknown>, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return;
  const { promise: aborted, resolve } = Promise.withResolvers();
  signal.addEventListener("abort", resolve);
  await Promise.race([promise, aborted]).finally(() => signal.removeEventListener("abort", resolve));
}
