const decoder = new TextDecoder();
let pending: Promise<string | null> | undefined;

async function readOnce(): Promise<string | null> {
  const buffer = new Uint8Array(65_536);
  // A terminal that has been closed gives an error, which is the end of input too.
  const length = await Deno.stdin.read(buffer).catch(() => null);
  return length === null ? null : decoder.decode(buffer.subarray(0, length), { stream: true });
}

/**
 * The next text typed, or null at the end of input or once `signal` aborts. A read cannot be called
 * off, so one that was given up on is kept for the next caller, and no key is lost.
 */
export async function nextInput(signal?: AbortSignal): Promise<string | null> {
  if (signal?.aborted) return null;
  const read = pending ??= readOnce();
  const aborted = Promise.withResolvers<null>();
  const giveUp = (): void => aborted.resolve(null);
  signal?.addEventListener("abort", giveUp);
  const text = await Promise.race([read, aborted.promise]);
  signal?.removeEventListener("abort", giveUp);
  if (signal?.aborted) return null;
  pending = undefined;
  return text;
}
