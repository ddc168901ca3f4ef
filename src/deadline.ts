import { Failure } from "./failure.ts";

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

/** Asks until `check` gives something truthy, which it returns. The last try is at the deadline. */
export async function poll<T>(
  check: () => T | Promise<T>,
  { timeoutMs, signal }: WaitOptions,
  everyMs: number,
): Promise<T | undefined> {
  for (const deadline = performance.now() + timeoutMs; !signal?.aborted;) {
    const isLastTry = performance.now() >= deadline;
    const result = await check();
    if (result) return result;
    if (isLastTry) break;
    await sleep(everyMs, signal);
  }
  return undefined;
}

/**
 * Gives `work` a signal that aborts when the caller stops waiting, and then fails. `what` follows
 * "Cannot", and `advice` is the next step after a timeout.
 */
export async function withDeadline<T>(
  work: (signal: AbortSignal) => Promise<T>,
  wait: WaitOptions,
  { what, advice }: { what: string; advice: string },
): Promise<T> {
  const abandoned = new AbortController();
  const result = wait.signal?.aborted ? EXPIRED : await within(work(abandoned.signal), wait);
  if (result !== EXPIRED) return result;
  abandoned.abort();
  throw new Failure(
    wait.signal?.aborted
      ? `Cannot ${what}: the call was cancelled. Call again.`
      : `Cannot ${what} within ${wait.timeoutMs / 1000} s. ${advice}`,
  );
}
