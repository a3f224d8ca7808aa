import { APIError, OncewardError } from "./errors.js";
import { type RetryPolicy, retry } from "./retry.js";
import type { Answer, Item, ListPath, Method, PathOf, Request } from "./routes.js";
import type { Problem } from "./schema.js";
import { Watchdog } from "./watchdog.js";

export interface ClientOptions {
  /** The server. The default is `ONCEWARD_SERVER`, or else `http://127.0.0.1:7420`. */
  url?: string | undefined;
  /** A key, or a session's token. The default is `ONCEWARD_KEY`. */
  key?: string | undefined;
  /** For how long a request that fails is repeated. The default is 30 s. */
  retryForMs?: number | undefined;
  /** Replaces the global `fetch`, as to add a `traceparent` header. */
  fetch?: typeof fetch | undefined;
}

/** How long the server may hold a request. It is under the idle timeout of common proxies. */
export const LONG_POLL_MS = 25_000;

/** How long the server may be silent, beyond any wait that it was asked for. A quiet stream has a heartbeat every 15 s. */
const SILENCE_MS = 45_000;

/** Each of these makes something new each time, so it is repeated only if the server has turned it away. */
const UNREPEATABLE = new Set<string>(["/v1/keys", "/v1/sessions", "/v1/pairings", "/v1/sign-ins"]);

/** Any route's request, once the compiler has checked it. */
interface AnyRequest {
  path?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
  signal?: AbortSignal | undefined;
}

/** Sends requests that are typed by the OpenAPI document, and repeats those that fail for the moment. */
export class Transport {
  readonly retryForMs: number;
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #fetch: typeof fetch;

  constructor(options: ClientOptions) {
    const env = globalThis.process?.env ?? {};
    const url = options.url ?? (env.ONCEWARD_SERVER || "http://127.0.0.1:7420");
    const key = (options.key ?? env.ONCEWARD_KEY)?.trim();
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new OncewardError("the server's URL must start with https:// or http://");
    if (!key) throw new OncewardError("give a key, or set ONCEWARD_KEY; `onceward keys create --role backend` makes one");
    if (!/^[ -~]+$/.test(key)) throw new OncewardError("the key holds a character that no key has");
    this.#url = url.replace(/\/+$/, "");
    this.#headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
    this.#fetch = options.fetch ?? ((...args) => fetch(...args));
    this.retryForMs = options.retryForMs ?? 30_000;
  }

  async request<M extends Method, P extends PathOf<M>>(
    method: M,
    path: P,
    request: Request<M, P>,
    policy?: Partial<RetryPolicy>,
  ): Promise<Answer<M, P>> {
    const { body, query } = request as AnyRequest;
    const signal = policy?.signal ?? request.signal;
    const url = this.#locate(path, request as AnyRequest);
    const text = body === undefined ? null : JSON.stringify(body);
    const attempt = async () => {
      const watchdog = new Watchdog(SILENCE_MS + Number(query?.waitMs ?? 0), signal);
      try {
        const response = await this.#send(method, url, text, watchdog);
        watchdog.reset(SILENCE_MS + Number(response.headers.get("Content-Length")) / 50); // 50 kB/s
        return (await watchdog.guard(response.json())) as Answer<M, P>;
      } finally {
        watchdog.end();
      }
    };
    const when = method === "post" && UNREPEATABLE.has(path) ? (e: unknown) => e instanceof APIError && e.status === 429 : undefined;
    return retry(attempt, { forMs: this.retryForMs, when, ...policy, signal });
  }

  async *list<P extends ListPath>(path: P, request: Request<"get", P>): AsyncGenerator<Item<P>, void> {
    let cursor: string | undefined;
    do {
      const query = { ...(request as AnyRequest).query, cursor };
      const page = (await this.request("get", path, { ...request, query })) as { items: Item<P>[]; nextCursor?: string };
      yield* page.items;
      cursor = page.nextCursor;
    } while (cursor);
  }

  /** Makes one attempt, and yields the answer's bytes as they arrive. */
  async *stream<P extends PathOf<"get">>(path: P, request: Request<"get", P>): AsyncGenerator<Uint8Array, void> {
    const url = this.#locate(path, request as AnyRequest);
    const watchdog = new Watchdog(SILENCE_MS, request.signal);
    try {
      const reader = (await this.#send("get", url, null, watchdog)).body?.getReader();
      while (reader) {
        watchdog.reset(SILENCE_MS);
        const { done, value } = await watchdog.guard(reader.read());
        if (done) return;
        watchdog.pause(); // a slow consumer is not a silent server
        yield value;
      }
    } finally {
      watchdog.abort();
    }
  }

  async #send(method: Method, url: string, body: string | null, watchdog: Watchdog): Promise<Response> {
    const init = { method: method.toUpperCase(), headers: this.#headers, body, redirect: "manual", signal: watchdog.signal } as const;
    const response = await watchdog.guard(this.#fetch.call(undefined, url, init));
    if (response.ok) return response;
    const problem = (await response.json().catch(() => undefined)) as Partial<Problem> | undefined;
    const retryAfterMs = 1000 * (Number(response.headers.get("Retry-After")) || 0);
    throw new APIError(
      problem?.detail ?? `${this.#url} answered with status ${response.status}`,
      response.status,
      problem?.code,
      retryAfterMs,
    );
  }

  #locate(template: string, { path, query = {} }: AnyRequest): string {
    const filled = template.replace(/\{(\w+)\}/g, (_, name: string) => {
      const id = path?.[name];
      if (!id || id === "." || id === "..") throw new OncewardError(`${name} must be an id, and is ${JSON.stringify(id)}`);
      return encodeURIComponent(id);
    });
    const pairs = Object.entries(query).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${encodeURIComponent(String(value))}`,
    );
    return this.#url + filled + (pairs.length > 0 ? `?${pairs.join("&")}` : "");
  }
}
