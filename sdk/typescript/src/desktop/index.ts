// Makes a Node or Electron app the user's desktop. The onceward binary runs beside it, and keeps the journal, the leases and the policy.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { OncewardError } from "../errors.js";
import { pauseAfter, sleep } from "../retry.js";
import type { Ending } from "./protocol.js";
import { type App, type Child, Session } from "./session.js";

export { type Answer, type AppCall, type AppTool, type Ask, type Asker, NotStarted, OutcomeUnknown } from "./tool.js";
export type { Ending };

export interface DesktopOptions extends App {
  /** The folder for the device's identity and journal. It must be the app's own, and the same at every start. */
  stateDir: string;
  /** The server. The default is `ONCEWARD_SERVER`, or else the one that this computer is paired with. */
  url?: string | undefined;
  /** The token of the user's session, from your backend. */
  token?: string | undefined;
  /** A pairing code, in place of a token. It is needed once. */
  pairingCode?: string | undefined;
  /** The path of the onceward binary. The default is `onceward` on PATH. */
  binary?: string | undefined;
  /** Variables for the binary, besides this process's own. */
  env?: Record<string, string>;
  /** What to call this computer. The default is its host name. */
  name?: string;
  /** The folders that the standard tools work in. The default is the working folder. */
  roots?: string[];
  /** The tools that run without asking. */
  allow?: string[];
  /** A policy file, in place of policy.toml in `stateDir`. */
  policy?: string;
  /** Takes each line of the binary's log, which otherwise goes to this process's standard error. */
  onLog?: (line: string) => void;
}

export interface RunningDesktop {
  /** Resolves with the device's id once the server knows its tools, however long that takes. It rejects if the desktop ends first. */
  readonly ready: Promise<string>;
  /** Resolves once the desktop and all its actions have ended: with why, unless it was told to. */
  readonly closed: Promise<Ending | undefined>;
  /** The binary's process, which is a new one after each crash. */
  readonly pid: number | undefined;
  /** Stops every action, waits for them, reports them, and ends the binary. */
  close(): Promise<void>;
}

/** Starts the binary, and starts it again whenever it is killed. */
export function startDesktop(options: DesktopOptions): RunningDesktop {
  if (!options.stateDir) throw new OncewardError("give stateDir: a folder of the app's own, for the device's identity and journal");
  const quitting = new AbortController();
  let child: Child | undefined;
  let session: Session | undefined;
  let setReady: (deviceId: string) => void = () => {};

  async function supervise(): Promise<Ending | undefined> {
    let wasReady = false;
    for (let crashes = 0; !quitting.signal.aborted; crashes++) {
      child = spawnBinary(wasReady ? { ...options, pairingCode: undefined } : options);
      session = new Session(child, options, (deviceId) => {
        [wasReady, crashes] = [true, 0];
        setReady(deviceId);
      });
      const ending = await session.ended;
      if (ending || child.exitCode === 0 || quitting.signal.aborted) return ending;
      if (!wasReady)
        return { code: "failed", message: `the onceward binary ended with ${child.signalCode ?? `code ${child.exitCode}`}; see its log` };
      await sleep(pauseAfter(crashes), quitting.signal).catch(() => {});
    }
    return undefined;
  }

  const closed = supervise();
  const ready = new Promise<string>((resolve, reject) => {
    setReady = resolve;
    closed.then((ending) => reject(new OncewardError(ending?.message ?? "the desktop was closed")), reject);
  });
  ready.catch(() => {}); // an app need not wait for it
  return {
    ready,
    closed,
    get pid() {
      return child?.pid;
    },
    async close() {
      quitting.abort();
      await session?.close();
      await closed;
    },
  };
}

function spawnBinary({ binary = "onceward", onLog, ...options }: DesktopOptions): Child {
  const flags = {
    state: options.stateDir,
    server: options.url,
    name: options.name,
    policy: options.policy,
    root: options.roots,
    allow: options.allow,
  };
  const args = Object.entries(flags).flatMap(([flag, values]) => [values ?? []].flat().map((value) => `--${flag}=${value}`));
  // Credentials stay off the command line, which other users can read.
  const env = {
    ...process.env,
    ONCEWARD_KEY: undefined,
    ...options.env,
    ONCEWARD_TOKEN: options.token,
    ONCEWARD_PAIR: options.pairingCode,
  };
  const child = spawn(binary, ["desktop", "--stdio", ...args], {
    env,
    stdio: ["pipe", "pipe", onLog ? "pipe" : "inherit"],
    windowsHide: true,
  });
  if (onLog && child.stderr) createInterface({ input: child.stderr }).on("line", onLog);
  return child as Child;
}
