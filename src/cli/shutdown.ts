import { within } from "../deadline.ts";
import { onShutdownSignal } from "../host/signals.ts";

/** The exit code that shells give a command that Ctrl-C ended. */
export const INTERRUPTED = 130;

const SHUTDOWN_MS = 1700;

/**
 * Runs until `work` is done or a signal comes, then closes within a deadline. Gives `work`'s result,
 * or `undefined` after a signal.
 */
export async function untilShutdown<T>(
  work: Promise<T>,
  close: () => Promise<void>,
): Promise<T | undefined> {
  // A paused script must not be stranded by a slip in some corner.
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    console.error("xdbg error:", event.reason);
  });
  const signalled = new Promise<undefined>((resolve) => onShutdownSignal(() => resolve(undefined)));
  try {
    return await Promise.race([work, signalled]);
  } finally {
    await within(close(), { timeoutMs: SHUTDOWN_MS });
  }
}
