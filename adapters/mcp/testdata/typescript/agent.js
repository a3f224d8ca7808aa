// Uses Onceward through the official TypeScript SDK, over HTTP and then over stdio.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [binary, server] = process.argv.slice(2);
const key = process.env.AGENT_KEY;
const transports = [
  new StreamableHTTPClientTransport(new URL(`${server}/mcp`), { requestInit: { headers: { Authorization: `Bearer ${key}` } } }),
  new StdioClientTransport({ command: binary, args: ["mcp"], env: { ONCEWARD_SERVER: server, ONCEWARD_KEY: key } }),
];

for (const [i, transport] of transports.entries()) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  const { tools } = await client.listTools();
  assert.deepEqual(tools.find((tool) => tool.name === "terminal").inputSchema.required, ["args", "idempotencyKey", "operation"]);

  const run = (idempotencyKey, command, options) =>
    client.callTool({ name: "terminal", arguments: { idempotencyKey, parallel: true, operation: "run", args: { command } } }, undefined, options);

  const result = await run("once", "echo ran >> effects; echo hello");
  assert.equal(result.structuredContent.settlement.data.stdout, "hello\n");
  assert.equal(result.structuredContent.repeat, i > 0);

  // The command ends only after its progress has arrived.
  let released;
  const onprogress = () => (released ??= run(`release-${i}`, `touch go-${i}`));
  const slow = await run(`slow-${i}`, `until [ -e go-${i} ]; do sleep 0.05; done; exit 3`, { onprogress });
  await released;
  assert.equal(slow.isError, true);
  assert.equal(slow.structuredContent.settlement.data.exitCode, 3);

  // The client gives up once the command has printed, and the model retries under a new key after it has finished.
  const command = `echo ${i} >> retried; echo started; until [ -e end-${i} ]; do sleep 0.05; done`;
  const giveUp = new AbortController();
  await assert.rejects(run(`first-${i}`, command, { signal: giveUp.signal, onprogress: ({ message }) => message === "started\n" && giveUp.abort() }));
  await run(`end-${i}`, `touch end-${i}; sleep 0.5`);
  assert.equal((await run(`second-${i}`, command)).structuredContent.repeat, true);
  await client.close();
}
