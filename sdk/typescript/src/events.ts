import { isTemporary } from "./errors.js";
import { pauseAfter, sleep } from "./retry.js";
import type { RequestOptions } from "./routes.js";
import type { LogEvent, PresenceHint } from "./schema.js";
import type { Transport } from "./transport.js";

export interface FollowOptions extends RequestOptions {
  /** Follows only this user's events. */
  user?: string | undefined;
  /** The position to start after: 0 for the whole log. The default is its present end. */
  after?: number | undefined;
  /** With `user`, is told how each of their devices stands, and of each change. */
  onPresence?: ((hint: PresenceHint) => void) | undefined;
}

export class Events {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Yields events in commit order, each once, across lost connections and restarts of the server. */
  async *follow({ user, after, onPresence, signal }: FollowOptions = {}): AsyncGenerator<LogEvent, never> {
    let position = String(after ?? "now");
    for (let failures = 0; ; failures++) {
      let failure: unknown;
      try {
        for await (const { id, event, data } of messagesOf(
          this.#transport.stream("/v1/events", { query: { user, after: position }, signal }),
        )) {
          [position, failures] = [id ?? position, 0];
          if (data && event === "message") yield JSON.parse(data) as LogEvent;
          if (data && event === "presence") onPresence?.(JSON.parse(data) as PresenceHint);
        }
      } catch (error) {
        if (!isTemporary(error)) throw error;
        failure = error;
      }
      await sleep(pauseAfter(failures, failure), signal);
    }
  }
}

/** Reads server-sent events as Onceward writes them: each field on one line. One that is cut off is dropped. */
async function* messagesOf(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Partial<Record<"id" | "event" | "data", string>>, void> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of bytes) {
    const messages = (unfinished + decoder.decode(chunk, { stream: true })).split("\n\n");
    unfinished = messages.pop() ?? "";
    for (const message of messages) {
      yield Object.fromEntries(message.split("\n").map((line) => [line.slice(0, line.indexOf(": ")), line.slice(line.indexOf(": ") + 2)]));
    }
  }
}
