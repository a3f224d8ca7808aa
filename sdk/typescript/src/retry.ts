import { APIError, isTemporary } from "./errors.js";

/** Resolves after a time, or rejects as soon as the signal is aborted. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** How long to pause after so many failures in a row, of which `error` is the last. */
export function pauseAfter(failures: number, error?: unknown): number {
  return (error instanceof APIError ? error.retryAfterMs : 0) + Math.min(25 * 2 ** failures, 2000) * (0.5 + Math.random());
}

export interface RetryPolicy {
  /** For how long after the first failure to try again. */
  forMs: number;
  signal?: AbortSignal | undefined;
  /** Says whether to try again after an error. The default is for any temporary one. */
  when?: ((error: unknown) => boolean) | undefined;
}

export async function retry<T>(attempt: () => Promise<T>, { forMs, signal, when = isTemporary }: RetryPolicy): Promise<T> {
  let giveUpAt: number | undefined;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      giveUpAt ??= Date.now() + forMs;
      const pause = pauseAfter(failures, error);
      if (!when(error) || Date.now() + pause > giveUpAt) throw error;
      await sleep(pause, signal);
    }
  }
}
