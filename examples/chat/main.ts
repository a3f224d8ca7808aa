// Starts all three parts on this computer: an Onceward server, the user's desktop, and the product.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Onceward } from "onceward";
import { startDesktop } from "onceward/desktop";
import { scriptedModel } from "./model.js";
import { chatServer } from "./server.js";

const { ONCEWARD_BINARY: binary = "onceward", MODEL, PORT = "0" } = process.env;
const folder = mkdtempSync(join(tmpdir(), "onceward-chat-"));
const [data, stateDir, root] = [join(folder, "server"), join(folder, "desktop"), join(folder, "work")];
mkdirSync(root);

const server = spawn(binary, ["serve", "--data", data, "--listen", "127.0.0.1:0"], { stdio: ["ignore", "ignore", "pipe"] });
process.on("exit", () => server.kill());
const url = await new Promise<string>((resolve, reject) => {
  const log: string[] = [];
  server.on("close", () => reject(new Error(`the Onceward server has ended:\n${log.join("\n")}`)));
  createInterface({ input: server.stderr }).on("line", (line) => {
    const address = /"url":"([^"]+)".*"serving"/.exec(line)?.[1];
    return address ? resolve(address) : log.push(line);
  });
});
const admin = new Onceward({ url, key: readFileSync(join(data, "admin.key"), "utf8") });
const onceward = new Onceward({ url, key: (await admin.request("post", "/v1/keys", { body: { role: "backend" } })).key });

// In a real product, your desktop app gets this token when its user signs in.
const user = "ada";
const { token } = await onceward.sessions.open({ user });
const desktop = startDesktop({
  binary,
  url,
  token,
  stateDir,
  roots: [root],
  standardTools: true,
  env: { ONCEWARD_DATA: data },
  onLog() {},
});
await desktop.ready;

const secret = randomUUID();
const product = chatServer({ onceward, model: MODEL ?? scriptedModel, user, secret }).listen(Number(PORT), "127.0.0.1");
await once(product, "listening");
console.log(`Commands run in ${root}. Ctrl-C quits, and deletes it.`);
console.log(`Open http://127.0.0.1:${(product.address() as AddressInfo).port}/#${secret}`);

await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
await desktop.close();
if (server.kill()) await once(server, "exit");
rmSync(folder, { recursive: true, force: true });
process.exit();
