import { Calls } from "./calls.js";
import { Events } from "./events.js";
import { Approvals, Devices, Files, Grants, Sessions, Turns } from "./resources.js";
import type { Answer, Item, ListPath, Method, PathOf, Request } from "./routes.js";
import { type ClientOptions, Transport } from "./transport.js";

/** A client of the backend API. It holds no connection of its own, and is safe to share. */
export class Onceward {
  readonly turns: Turns;
  readonly calls: Calls;
  readonly approvals: Approvals;
  readonly grants: Grants;
  readonly sessions: Sessions;
  readonly devices: Devices;
  readonly files: Files;
  readonly events: Events;
  readonly #transport: Transport;

  constructor(options: ClientOptions = {}) {
    const transport = new Transport(options);
    this.#transport = transport;
    this.turns = new Turns(transport);
    this.calls = new Calls(transport);
    this.approvals = new Approvals(transport);
    this.grants = new Grants(transport);
    this.sessions = new Sessions(transport);
    this.devices = new Devices(transport);
    this.files = new Files(transport);
    this.events = new Events(transport);
  }

  /** Calls any route that answers with JSON, by its path in the OpenAPI document. */
  request<M extends Method, P extends PathOf<M>>(method: M, path: P, request: Request<M, P>): Promise<Answer<M, P>> {
    return this.#transport.request(method, path, request);
  }

  /** Yields every item of any list, reading its pages as they are needed. */
  list<P extends ListPath>(path: P, request: Request<"get", P>): AsyncGenerator<Item<P>, void> {
    return this.#transport.list(path, request);
  }
}
