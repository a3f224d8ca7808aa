import { OncewardError, WebhookError } from "./errors.js";
import type { LogEvent } from "./schema.js";

/** How far a request's time may be from this computer's. */
const TOLERANCE_MS = 5 * 60_000;

/**
 * Returns the event that a webhook's request carries, or throws a WebhookError if the server did not sign it.
 * `body` must be the exact text or bytes that arrived. An event can arrive twice: drop repeats by its `id`.
 */
export async function verifyWebhook(
  body: string | Uint8Array,
  headers: Headers | Record<string, string | string[] | undefined>,
  secret: string,
): Promise<LogEvent> {
  const keyBytes = fromBase64(secret.trim().replace(/^whsec_/, ""));
  if (keyBytes.length === 0) throw new OncewardError("the webhook's secret must be whsec_ and then base64");
  if (typeof body !== "string" && !(body instanceof Uint8Array)) throw new OncewardError("give the request's raw body, before any parsing");

  const pairs = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  const header = (name: string) => String(pairs.find(([key]) => key.toLowerCase() === name)?.[1] ?? "");
  const timestamp = header("webhook-timestamp");
  if (!(Math.abs(Date.now() - 1000 * Number(timestamp)) <= TOLERANCE_MS)) {
    throw new WebhookError("webhook-timestamp is missing, or more than 5 minutes from now");
  }

  const text = typeof body === "string" ? body : new TextDecoder().decode(body);
  const signed = new TextEncoder().encode(`${header("webhook-id")}.${timestamp}.${text}`);
  const key = await crypto.subtle.importKey("raw", keyBytes, { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
  for (const signature of header("webhook-signature").split(" ")) {
    if (signature.startsWith("v1,") && (await crypto.subtle.verify("HMAC", key, fromBase64(signature.slice(3)), signed))) {
      return JSON.parse(text) as LogEvent;
    }
  }
  throw new WebhookError("webhook-signature does not match the body and the secret");
}

/** Returns no bytes for text that is not base64. */
function fromBase64(text: string) {
  try {
    return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  } catch {
    return new Uint8Array();
  }
}
