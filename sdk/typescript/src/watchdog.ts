import { ConnectionError } from "./errors.js";

/** Aborts one attempt when the caller's signal says so, or when the server has been silent for too long. */
export class Watchdog {
  readonly #controller = new AbortController();
  readonly #caller: AbortSignal | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(ms: number, caller: AbortSignal | undefined) {
    caller?.throwIfAborted();
    caller?.addEventListener("abort", this.abort);
    this.#caller = caller;
    this.reset(ms);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  readonly abort = (): void => {
    this.end();
    this.#controller.abort(new Error("the server was silent for too long"));
  };

  reset(ms: number): void {
    this.pause();
    this.#timer = setTimeout(this.abort, ms);
  }

  pause(): void {
    clearTimeout(this.#timer);
  }

  end(): void {
    this.pause();
    this.#caller?.removeEventListener("abort", this.abort);
  }

  /** Turns a step's failure into the caller's own reason to abort, or else a ConnectionError. */
  async guard<T>(step: Promise<T>): Promise<T> {
    try {
      return await step;
    } catch (cause) {
      this.#caller?.throwIfAborted();
      const innermost = cause instanceof Error && cause.cause instanceof Error ? cause.cause : cause;
      throw new ConnectionError(`no answer from the Onceward server: ${String(innermost)}`, { cause });
    }
  }
}
