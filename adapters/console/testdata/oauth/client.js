// Connects to Onceward by OAuth through the official TypeScript SDK. It prints each step for the test that plays the person.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [server] = process.argv.slice(2);
const callback = createServer((_, response) => response.end("Back in the app")).listen(0, "127.0.0.1");
await once(callback, "listening");
const redirectUrl = `http://127.0.0.1:${callback.address().port}/back`;

const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "Test client", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  state: () => "the state",
  clientInformation: () => kept.client,
  saveClientInformation: (client) => (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => (kept.verifier = verifier),
  invalidateCredentials: (what) => delete kept[what],
  redirectToAuthorization: (url) => (kept.consent = url),
};
const newTransport = () => new StreamableHTTPClientTransport(new URL(`${server}/mcp`), { authProvider });
const newClient = () => new Client({ name: "test", version: "1" });

const first = newTransport();
await assert.rejects(newClient().connect(first), UnauthorizedError);
console.log(kept.consent.href);
const [request] = await once(callback, "request");
const answer = new URL(request.url, redirectUrl).searchParams;
assert.equal(answer.get("state"), "the state");
await first.finishAuth(answer.get("code"));

const client = newClient();
await client.connect(newTransport());
const run = () => client.callTool({ name: "terminal", arguments: { idempotencyKey: "once", operation: "run", args: { command: "echo ran >> effects" } } });
assert.ok(!(await run()).isError);

// The SDK refreshes a token that is refused. The same request under the new token is the same call.
const before = kept.tokens.refresh_token;
kept.tokens.access_token = "expired";
assert.ok(!(await run()).isError);
assert.notEqual(kept.tokens.refresh_token, before);
console.log("connected");

await once(process.stdin, "data");
await assert.rejects(client.listTools(), UnauthorizedError);
console.log("disconnected");
process.exit(0);
