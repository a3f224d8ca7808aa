// The routes that need nothing but a name. `Onceward.request` reaches the rest.
import { retry } from "./retry.js";
import type { Filter, RequestOptions } from "./routes.js";
import type {
  Call,
  CallFile,
  Decide,
  Decided,
  Device,
  Grant,
  OpenSession,
  OpenTurn,
  Pairing,
  Session,
  SignInLink,
  Stopped,
  Toolset,
  Turn,
} from "./schema.js";
import type { Transport } from "./transport.js";

abstract class Resource {
  constructor(protected readonly transport: Transport) {}
}

export class Turns extends Resource {
  /** Opens a turn on the device that it names. Without one, the backend is its runner. */
  open(turn: string, body: OpenTurn, options?: RequestOptions): Promise<Turn> {
    return this.transport.request("put", "/v1/turns/{turn}", { path: { turn }, body, ...options });
  }

  /** Opens a turn on the user's desktop, and lists its tools for a model. If `desktop` is absent, `unavailable` says why. */
  openToolset(turn: string, body: OpenTurn, options?: RequestOptions): Promise<Toolset> {
    return this.transport.request("put", "/v1/turns/{turn}/tools", { path: { turn }, body, ...options });
  }

  get(turn: string, options?: RequestOptions): Promise<Turn> {
    return this.transport.request("get", "/v1/turns/{turn}", { path: { turn }, ...options });
  }

  /** Settles every open call of a turn, ends what its calls left running, and refuses new ones. */
  stop(turn: string, options?: RequestOptions): Promise<Turn> {
    return this.transport.request("post", "/v1/turns/{turn}/stop", { path: { turn }, ...options });
  }

  /** Stops every turn of a chat. */
  stopChat(user: string, chat: string, options?: RequestOptions): Promise<Stopped> {
    return this.transport.request("post", "/v1/chats/{chat}/stop", { path: { chat }, query: { user }, ...options });
  }

  /** Closes a turn that is done, settling any call that is still open. */
  end(turn: string, options?: RequestOptions): Promise<Turn> {
    return this.transport.request("post", "/v1/turns/{turn}/end", { path: { turn }, ...options });
  }
}

export class Approvals extends Resource {
  /** Yields the calls that await approval. With `waitMs`, it waits that long for one. */
  list(query: Filter<"/v1/approvals"> = {}, options?: RequestOptions): AsyncGenerator<Call, void> {
    return this.transport.list("/v1/approvals", { query, ...options });
  }

  /** Gives a person's answer. The first answer stands. */
  decide(call: string, body: Decide, options?: RequestOptions): Promise<Decided> {
    return this.transport.request("post", "/v1/calls/{call}/decision", { path: { call }, body, ...options });
  }
}

export class Grants extends Resource {
  list(query: Filter<"/v1/grants"> = {}, options?: RequestOptions): AsyncGenerator<Grant, void> {
    return this.transport.list("/v1/grants", { query, ...options });
  }

  async withdraw(grant: string, options?: RequestOptions): Promise<void> {
    await this.transport.request("delete", "/v1/grants/{grant}", { path: { grant }, ...options });
  }
}

export class Sessions extends Resource {
  /** Signs a user in. The token is their desktop's credential. */
  open(body: OpenSession, options?: RequestOptions): Promise<Session> {
    return this.transport.request("post", "/v1/sessions", { body, ...options });
  }

  async end(session: string, options?: RequestOptions): Promise<void> {
    await this.transport.request("delete", "/v1/sessions/{session}", { path: { session }, ...options });
  }

  /** Makes a link that signs one browser in to the user's own page. */
  link(user: string, options?: RequestOptions): Promise<SignInLink> {
    return this.transport.request("post", "/v1/sign-ins", { body: { user }, ...options });
  }
}

export class Devices extends Resource {
  list(query: Filter<"/v1/devices"> = {}, options?: RequestOptions): AsyncGenerator<Device, void> {
    return this.transport.list("/v1/devices", { query, ...options });
  }

  /** Makes a code for `onceward desktop --pair`. */
  pair(user: string, options?: RequestOptions): Promise<Pairing> {
    return this.transport.request("post", "/v1/pairings", { body: { user }, ...options });
  }

  async revoke(device: string, options?: RequestOptions): Promise<void> {
    await this.transport.request("delete", "/v1/devices/{device}", { path: { device }, ...options });
  }
}

export class Files extends Resource {
  /** Yields the files and folders that a call has uploaded. */
  list(call: string, options?: RequestOptions): AsyncGenerator<CallFile, void> {
    return this.transport.list("/v1/calls/{call}/files", { path: { call }, ...options });
  }

  /** Yields a file's bytes, as `fs.writeFile` and `pipeline` take them. A download that is cut short throws. */
  async *download(call: string, file: string, { signal }: RequestOptions = {}): AsyncGenerator<Uint8Array, void> {
    const begin = async () => {
      const rest = this.transport.stream("/v1/calls/{call}/files/{file}", { path: { call, file }, signal });
      return { first: await rest.next(), rest };
    };
    const { first, rest } = await retry(begin, { forMs: this.transport.retryForMs, signal });
    try {
      if (!first.done) yield first.value;
      yield* rest;
    } finally {
      await rest.return();
    }
  }
}
