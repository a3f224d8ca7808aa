// Real servers and desktops for the tests. Each is a process of the binary that ONCEWARD_BINARY names.
import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Onceward } from "onceward";

export const binary = process.env.ONCEWARD_BINARY ?? assert.fail("run these tests with `go test ./test/typescript`");

const children = new Set<ChildProcess>();
after(() => Promise.all([...children].map(kill)));

export const newFolder = () => mkdtempSync(join(tmpdir(), "onceward-"));

export function start(program: string, args: string[], options: { cwd?: string; env?: Record<string, string> } = {}) {
  const child = spawn(program, args, { cwd: options.cwd, env: { ...process.env, ...options.env }, stdio: ["ignore", "pipe", "pipe"] });
  children.add(child);
  return child;
}

export async function kill(child: ChildProcess): Promise<void> {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

/** Returns the first group of the first line that matches. */
export function awaitLine(stream: Readable, pattern: RegExp): Promise<string> {
  return new Promise((resolve, reject) => {
    const seen: string[] = [];
    const lines = createInterface({ input: stream });
    lines.on("close", () => reject(new Error(`no line matched ${pattern}:\n${seen.join("\n")}`)));
    lines.on("line", (line) => {
      const match = pattern.exec(line);
      if (match) resolve(match[1] ?? line);
      seen.push(line);
    });
  });
}

/** Polls for what gives no signal, such as a file. */
export async function until<T>(look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const giveUp = Date.now() + 60_000; Date.now() < giveUp; await setTimeout(20)) {
    const found = await look();
    if (found) return found;
  }
  return assert.fail(`never true: ${look}`);
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export const shell = (command: string) => ({ tool: "terminal", args: { operation: "run", args: { command } } }) as const;

/** A folder in which commands count their effects, and wait at a gate. */
export class Folder {
  readonly path = newFolder();
  /** Has one effect and prints a line, and then prints another once the gate is open. */
  readonly gatedCommand = "echo ran >> effects; echo first; until [ -e open ]; do sleep 0.02; done; echo second";

  get effects(): number {
    const file = join(this.path, "effects");
    return existsSync(file) ? readFileSync(file, "utf8").split("\n").length - 1 : 0;
  }

  openGate(): void {
    writeFileSync(join(this.path, "open"), "");
  }
}

export class Server {
  url = "http://127.0.0.1:0";
  key = "";
  #data = newFolder();
  #process: ChildProcess | undefined;

  constructor(readonly flags: string[] = []) {}

  get client(): Onceward {
    return new Onceward({ url: this.url, key: this.key });
  }

  get env(): Record<string, string> {
    return { ONCEWARD_SERVER: this.url, ONCEWARD_KEY: this.key };
  }

  /** Starts the server, or kills it and starts it again on the same port. */
  async start(): Promise<this> {
    await this.kill();
    const child = start(binary, ["serve", "--data", this.#data, "--listen", new URL(this.url).host, ...this.flags]);
    this.#process = child;
    this.url = await awaitLine(child.stderr, /"url":"([^"]+)".*"serving"/);
    if (!this.key) {
      const admin = new Onceward({ url: this.url, key: readFileSync(join(this.#data, "admin.key"), "utf8") });
      this.key = (await admin.request("post", "/v1/keys", { body: { role: "backend" } })).key ?? "";
    }
    return this;
  }

  async kill(): Promise<void> {
    if (this.#process) await kill(this.#process);
  }

  /** Makes a backup, and returns a function that puts the server back to it. */
  backUp(): () => Promise<void> {
    const [backup, restored] = [join(newFolder(), "backup"), newFolder()];
    const run = (command: string) => execFileSync(binary, [command, backup, "--data", this.#data], { stdio: "pipe" });
    run("backup");
    return async () => {
      await this.kill();
      for (const name of ["seal.key", "admin.key"]) copyFileSync(join(this.#data, name), join(restored, name));
      this.#data = restored;
      run("restore");
      await this.start();
    };
  }

  /** Starts a desktop, by default of a new user. */
  async desktop(flags: string[] = [], user: string = randomUUID()) {
    const folder = new Folder();
    const { token } = await this.client.sessions.open({ user });
    const child = start(binary, ["desktop", "--server", this.url, "--token", token, "--state", newFolder(), ...flags], {
      cwd: folder.path,
    });
    const id = await awaitLine(child.stderr, /"device":"([^"]+)".*"ready for calls"/);
    return { id, user, folder, kill: () => kill(child), newTurn: () => this.newTurn(user) };
  }

  async newTurn(user: string): Promise<string> {
    const { turn, unavailable } = await this.client.turns.openToolset(randomUUID(), { user });
    assert.equal(unavailable, undefined);
    return turn;
  }
}
