// Makes calls with the official client, to a server's entry as a configuration has it, and prints the tools and the answers.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ResultSchema } from "@modelcontextprotocol/sdk/types.js";

const [entry, calls] = process.argv.slice(2).map((text) => JSON.parse(text));
const client = new Client({ name: "direct", version: "1" });
await client.connect(entry.url ? new StreamableHTTPClientTransport(new URL(entry.url)) : new StdioClientTransport({ ...entry, stderr: "ignore" }));

// ResultSchema takes each answer as it was sent.
const answers = [];
for (const params of calls) {
  answers.push(await client.request({ method: "tools/call", params }, ResultSchema));
}
const { tools } = await client.request({ method: "tools/list" }, ResultSchema);
console.log(JSON.stringify({ tools, answers }));
await client.close();
