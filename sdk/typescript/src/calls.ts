import { drive, followProgress, type RunOptions, type Steps } from "./drive.js";
import { LOST, type Result, type Run, resultOf, type ToolName } from "./result.js";
import { sleep } from "./retry.js";
import type { Filter, RequestOptions } from "./routes.js";
import type { Call, CallSummary, Content, OutputChunk, Progress, Submit, ToolCall } from "./schema.js";
import { LONG_POLL_MS, type Transport } from "./transport.js";

/** How a model's tool call ended: what the model should read, and the call, unless the request was refused or the call is lost. */
export interface ToolResult extends Pick<Content, "content" | "isError"> {
  call: Call | undefined;
}

/** The wait of a submit is short, so that the client soon knows that a slow call was accepted. */
const SUBMIT_WAIT_MS = 1_000;

export class Calls {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /**
   * Runs a call, and returns how it ended. The same key in the same turn is the same call, so running it again runs nothing.
   * It throws only if the call was not submitted, or if `onProgress` throws.
   */
  async run<T extends ToolName>(turn: string, call: Run<T>, options: RunOptions = {}): Promise<Result<T>> {
    const transport = this.#transport;
    const body = { ...call, key: call.key ?? crypto.randomUUID() } as Submit;
    const id = `${turn}.${body.key}`;
    let repeat = false;
    const steps: Steps = {
      async submit(timeoutMs, policy) {
        const query = { waitMs: options.onProgress ? undefined : SUBMIT_WAIT_MS };
        const call = await transport.request(
          "post",
          "/v1/turns/{turn}/calls",
          { path: { turn }, query, body: { ...body, timeoutMs } },
          policy,
        );
        repeat = call.repeat ?? false;
        return { call, chunks: [] };
      },
      follow: (first, signal) => (options.onProgress ? this.follow(id, { signal }) : this.#awaitSettlement(id, first, signal)),
      stop: (policy) => transport.request("post", "/v1/calls/{call}/stop", { path: { call: id } }, policy),
    };
    return resultOf(id, (await drive(steps, call.timeoutMs, options))?.call, repeat);
  }

  /** Runs a call as a model made it, of a tool that `turns.openToolset` listed. The model's id is the key. */
  async runForModel(turn: string, toolCall: ToolCall, options: RunOptions = {}): Promise<ToolResult> {
    const transport = this.#transport;
    const path = { turn };
    const steps: Steps = {
      submit: (timeoutMs, policy) =>
        transport.request("post", "/v1/turns/{turn}/tool-calls", { path, body: { ...toolCall, timeoutMs } }, policy),
      async *follow({ call, cursor }, signal) {
        if (call && cursor) yield* followProgress(transport, call.id, cursor, { signal });
      },
      stop: (policy) => transport.request("post", "/v1/turns/{turn}/tool-calls/stop", { path, body: { id: toolCall.id } }, policy),
    };
    const { call, result } = (await drive(steps, toolCall.timeoutMs, options)) ?? {};
    const rendered = result ?? (call && (await this.content(call.id).catch(() => undefined))); // a Stop's answer is not rendered
    return { call, isError: rendered?.isError ?? true, content: rendered?.content ?? [{ type: "text", text: LOST }] };
  }

  /** Submits a call and returns it as it stands, at once or after `waitMs` at most. Aborting does not affect the call. */
  submit(turn: string, body: Submit, { waitMs, signal }: RequestOptions & { waitMs?: number } = {}): Promise<Call> {
    return this.#transport.request("post", "/v1/turns/{turn}/calls", { path: { turn }, query: { waitMs }, body, signal });
  }

  /** Returns a call as it stands: at once, or when it is settled or `waitMs` has passed. */
  get(call: string, { waitMs, signal }: RequestOptions & { waitMs?: number } = {}): Promise<Call> {
    return this.#transport.request("get", "/v1/calls/{call}", { path: { call }, query: { waitMs }, signal });
  }

  /** Stops one call, and leaves its turn open. */
  stop(call: string, options?: RequestOptions): Promise<Call> {
    return this.#transport.request("post", "/v1/calls/{call}/stop", { path: { call }, ...options });
  }

  /** Reads a page of a call as a model should. */
  content(call: string, { page, signal }: RequestOptions & { page?: number } = {}): Promise<Content> {
    return this.#transport.request("get", "/v1/calls/{call}/content", { path: { call }, query: { page }, signal });
  }

  /** Yields a call's changes of state and its output, from the beginning until it is settled. Aborting does not affect the call. */
  follow(call: string, options: RequestOptions = {}): AsyncGenerator<Progress, void> {
    return followProgress(this.#transport, call, undefined, options);
  }

  /** Is `follow`, for the output alone. */
  async *output(call: string, options?: RequestOptions): AsyncGenerator<OutputChunk, void> {
    for await (const progress of this.follow(call, options)) yield* progress.chunks;
  }

  /** Yields the matching calls, newest first. */
  list(query: Filter<"/v1/calls"> = {}, options?: RequestOptions): AsyncGenerator<CallSummary, void> {
    return this.#transport.list("/v1/calls", { query, ...options });
  }

  async *#awaitSettlement(id: string, { call }: Progress, signal: AbortSignal | undefined): AsyncGenerator<Progress, void> {
    const request = { path: { call: id }, query: { waitMs: LONG_POLL_MS }, signal };
    while (!call?.settlement) {
      call = await this.#transport.request("get", "/v1/calls/{call}", request, { forMs: Infinity });
      yield { call, chunks: [] };
      if (!call.settlement) await sleep(100, signal); // a server that is shutting down answers at once
    }
  }
}
