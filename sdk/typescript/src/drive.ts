// Takes one call from its submit to its end. A slip here would run a command twice, or leave one running.
import { APIError, ConnectionError, hasCode, isTemporary } from "./errors.js";
import { pauseAfter, type RetryPolicy, sleep } from "./retry.js";
import type { RequestOptions } from "./routes.js";
import type { Call, Progress } from "./schema.js";
import { LONG_POLL_MS, type Transport } from "./transport.js";

export interface RunOptions {
  /** Stops the call. The run then ends with the settlement that Stop gave it. */
  signal?: AbortSignal | undefined;
  /** The time left becomes the call's budget, unless that is shorter. A call that is still open then is stopped. */
  deadline?: Date | number | undefined;
  /** Is told of each change of state, and of new output. If it throws, the call is stopped. */
  onProgress?: ((progress: Progress) => void | Promise<void>) | undefined;
}

/** The requests that name one call. */
export interface Steps {
  submit(timeoutMs: number | undefined, policy: Partial<RetryPolicy>): Promise<Progress>;
  /** Yields what follows the answer to the submit. */
  follow(first: Progress, signal: AbortSignal | undefined): AsyncIterable<Progress>;
  stop(policy: Partial<RetryPolicy>): Promise<Call>;
}

const MAX_BUDGET_MS = 24 * 3_600_000;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** How long a Stop is tried for. */
const STOP_MS = 5_000;
/** How long an abandoned submit is given to reach the log. */
const SUBMIT_GRACE_MS = 1_000;

/** Returns a call's last progress, or undefined if the call may have run and the server cannot say. It throws only if nothing was submitted. */
export async function drive(steps: Steps, timeoutMs: number | undefined, options: RunOptions): Promise<Progress | undefined> {
  if (options.deadline === undefined) return driveUntilAborted(steps, timeoutMs, options);
  const left = Math.ceil(Number(options.deadline) - Date.now());
  if (Number.isNaN(left)) throw new RangeError("deadline must be a Date, or milliseconds since 1970");
  if (left <= 0) throw new DOMException("the deadline passed before the call was submitted", "TimeoutError");
  // The budget stands still while a person decides, and the deadline does not.
  const passed = new AbortController();
  const timer = setTimeout(() => passed.abort(new DOMException("the deadline passed", "TimeoutError")), Math.min(left, MAX_TIMER_MS));
  const signal = options.signal ? AbortSignal.any([options.signal, passed.signal]) : passed.signal;
  try {
    return await driveUntilAborted(steps, Math.min(left, timeoutMs ?? left, MAX_BUDGET_MS), { ...options, signal });
  } finally {
    clearTimeout(timer);
  }
}

async function driveUntilAborted(steps: Steps, budget: number | undefined, { signal, onProgress }: RunOptions) {
  signal?.throwIfAborted();

  let mayHaveArrived = false;
  const when = (error: unknown) => {
    mayHaveArrived ||= !neverArrived(error);
    return isTemporary(error);
  };
  let last: Progress;
  try {
    last = await steps.submit(budget, { signal, when });
  } catch (error) {
    // Each of these would have met an earlier attempt too. After `mismatch` the key names another call, which is not this one's to stop.
    if (!mayHaveArrived || hasCode(error, "mismatch", "invalid", "too_large", "forbidden")) throw error;
    // Any other refusal proves nothing: a restore from a backup ends turns, and forgets them and keys.
    return abandon(steps);
  }

  // From here on the call is only read. Submitted again to a server that has lost it, it would run again.
  let listening = false;
  const report = async (progress: Progress) => {
    listening = true;
    await onProgress?.(progress);
    listening = false;
  };
  try {
    await report(last);
    for await (last of steps.follow(last, signal)) await report(last);
    return last;
  } catch (error) {
    const stopped = await abandon(steps);
    if (listening) throw error;
    return stopped;
  }
}

/** Yields a call's progress until its last. It outlasts any outage of the server, and never affects the call. */
export async function* followProgress(
  transport: Transport,
  call: string,
  cursor: string | undefined,
  { signal }: RequestOptions,
): AsyncGenerator<Progress, void> {
  for (let unchanged = 0; ; ) {
    const request = { path: { call }, query: { cursor, waitMs: LONG_POLL_MS }, signal };
    const progress = await transport.request("get", "/v1/calls/{call}/progress", request, { forMs: Infinity });
    if (progress.cursor !== undefined && progress.cursor === cursor) {
      await sleep(Math.min(pauseAfter(unchanged++), 250), signal); // a server that is shutting down answers at once
      continue;
    }
    yield progress;
    if (progress.cursor === undefined) return;
    [cursor, unchanged] = [progress.cursor, 0];
  }
}

/** Whether an attempt's failure proves that the server did not accept it. Even a 429 can follow an accepted submit. */
function neverArrived(error: unknown): boolean {
  if (error instanceof APIError) return error.status < 500 && !isTemporary(error);
  const failure = error instanceof ConnectionError && error.cause instanceof Error ? error.cause.cause : undefined;
  return failure instanceof Error && "code" in failure && (failure.code === "ECONNREFUSED" || failure.code === "ENOTFOUND");
}

/** Stops a call that nobody waits for any more, so that a late approval starts nothing. */
async function abandon(steps: Steps): Promise<Progress | undefined> {
  const graceEnds = Date.now() + SUBMIT_GRACE_MS;
  // The Stop can overtake the submit that it is meant for.
  const when = (error: unknown) => isTemporary(error) || (hasCode(error, "not_found") && Date.now() < graceEnds);
  return steps.stop({ forMs: STOP_MS, signal: AbortSignal.timeout(STOP_MS), when }).then(
    (call) => ({ call, chunks: [] }),
    () => undefined,
  );
}
