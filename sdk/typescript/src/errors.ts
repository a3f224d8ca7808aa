import type { Code, Desktop } from "./schema.js";

/** The base of every error that this package throws. */
export class OncewardError extends Error {
  override name = "OncewardError";
}

/** The server, or a proxy before it, answered with an error. Match on `code`. */
export class APIError extends OncewardError {
  override name = "APIError";

  constructor(
    message: string,
    readonly status: number,
    /** Absent if the answer was not Onceward's. */
    readonly code: Code | undefined,
    readonly retryAfterMs: number,
  ) {
    super(message);
  }
}

/** No whole answer came. The request may or may not have been carried out. */
export class ConnectionError extends OncewardError {
  override name = "ConnectionError";
}

/** There is no desktop to use. If `desktops` has several, ask the user which, and give its id as `deviceId`. */
export class NoDesktopError extends OncewardError {
  override name = "NoDesktopError";

  constructor(
    message: string,
    readonly desktops: Desktop[],
  ) {
    super(message);
  }
}

/** A webhook's request was not signed with the secret, or is too old. */
export class WebhookError extends OncewardError {
  override name = "WebhookError";
}

/** Whether the same request may succeed later. */
export function isTemporary(error: unknown): boolean {
  return error instanceof ConnectionError || (error instanceof APIError && [408, 429, 502, 503, 504].includes(error.status));
}

export function hasCode(error: unknown, ...codes: Code[]): boolean {
  return error instanceof APIError && error.code !== undefined && codes.includes(error.code);
}
