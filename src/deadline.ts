export interface WaitOptions {
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

export const EXPIRED: unique symbol = Symbol("expired");

/** Waits for `work`, but no longer than the caller will. The work itself goes on. */
export function within<T>(
  work: Promise<T>,
  { timeoutMs, signal }: WaitOptions,
): Promise<T | typeof EXPIRED> {
  return new Promise((resolve, reject) => {
    const settle = (outcome: () => void): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", expire);
      outcome();
    };
    const expire = (): void => settle(() => resolve(EXPIRED));
    const timer = setTimeout(expire, signal?.aborted ? 0 : timeoutMs);
    signal?.addEventListener("abort", expire);
    work.then((value) => settle(() => resolve(value)), (error) => settle(() => reject(error)));
  });
}

export async function sleep(timeoutMs: number, signal?: AbortSignal): Promise<void> {
  await within(new Promise<never>(() => {}), { timeoutMs, signal });
}
