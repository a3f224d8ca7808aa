import type { ChildProcessByStdio } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { type Ending, type FromApp, type FromDesktop, MAX_LINE_BYTES, type RunMessage, type RunResult } from "./protocol.js";
import { type AppCall, type AppTool, type Ask, type Asker, NotStarted, OutcomeUnknown } from "./tool.js";

/** What the app offers. */
export interface App {
  /** The app's own tools, by name. */
  tools?: Record<string, AppTool>;
  /** The app's approval dialog. Without one, calls wait for an answer from elsewhere. */
  ask?: Asker;
  /** Is told what came of the last answer, in a sentence for the person. */
  onTold?: (text: string) => void;
  /** Also offers the shell, the file tools and local MCP servers. */
  standardTools?: boolean;
}

export type Child = ChildProcessByStdio<Writable, Readable, Readable | null>;

interface Run {
  controller: AbortController;
  stopAt: number;
  ended?: Promise<void>;
}

/** A timer stands still while the computer sleeps, so `stopAt` is compared with the wall clock this often. */
const CLOCK_CHECK_MS = 100;
/** Live output is dropped while this much waits for the child to read it. */
const MAX_UNSENT_BYTES = 4 << 20;
const MAX_PRINT_CHARACTERS = 1 << 20;

/** Serves one child process, for as long as that lives. */
export class Session {
  /** Resolves once the child has exited and every action has ended, with the error that the child gave, if any. */
  readonly ended: Promise<Ending | undefined>;
  readonly #child: Child;
  readonly #app: App;
  readonly #runs = new Map<number, Run>();
  readonly #dialogs = new Map<number, AbortController>();
  #ending: Ending | undefined;
  #closing: Promise<void> | undefined;

  constructor(child: Child, app: App, onReady: (deviceId: string) => void) {
    this.#child = child;
    this.#app = app;
    child.stdin.on("error", () => {}); // the child has gone, which its exit will tell
    const exited = new Promise<void>((resolve) => {
      child.once("exit", () => resolve());
      child.once("error", (error) => {
        this.#ending ??= { code: "failed", message: `the onceward binary did not start: ${error.message}` };
        resolve();
      });
    });
    const clock = setInterval(() => this.#stopOverdue(), CLOCK_CHECK_MS);
    this.ended = this.#read(onReady)
      .then(() => Promise.all([this.close(), exited]))
      .then(() => this.#ending)
      .finally(() => clearInterval(clock));
    const tools = Object.entries(app.tools ?? {}).map(([name, { run, ...tool }]) => ({ ...tool, name }));
    this.#send({ type: "start", version: 1, asks: app.ask !== undefined, standardTools: app.standardTools ?? false, tools });
  }

  /** Stops every action, and only then closes the child's input: the child takes that for proof that nothing runs. */
  close(): Promise<void> {
    this.#closing ??= (async () => {
      for (const dialog of this.#dialogs.values()) dialog.abort();
      for (const run of this.#runs.values()) run.controller.abort(new Error("the desktop is ending"));
      await Promise.all([...this.#runs.values()].map((run) => run.ended));
      this.#child.stdin.end();
    })();
    return this.#closing;
  }

  async #read(onReady: (deviceId: string) => void): Promise<void> {
    for await (const line of linesOf(this.#child.stdout)) {
      const message = parse(line);
      switch (message?.type) {
        case "ready":
          onReady(message.deviceId);
          break;
        case "run":
          this.#start(message);
          break;
        case "extend": {
          const run = this.#runs.get(message.id);
          if (run) run.stopAt = message.stopAt;
          break;
        }
        case "ask":
          void this.#ask(message.id, message);
          break;
        case "told":
          this.#tell(message.text);
          break;
        case "cancel":
          this.#runs.get(message.id)?.controller.abort(new Error(message.reason ?? "the call was stopped"));
          this.#dialogs.get(message.id)?.abort();
          break;
        case "error":
          this.#ending = { code: message.code, message: message.message };
          void this.close();
      }
    }
  }

  #start({ id, callId, chatId, tool: name, args, timeLeftMs, stopAt, traceparent }: RunMessage): void {
    const tool = this.#app.tools?.[name];
    if (!tool || this.#closing || Date.now() >= stopAt) {
      this.#send({ type: "result", id, outcome: "not_started", message: "The app could not start the call in time." });
      return;
    }
    const run: Run = { controller: new AbortController(), stopAt };
    const print: AppCall["print"] = (text, stream = "stdout") => {
      if (!this.#runs.has(id) || this.#child.stdin.writableLength > MAX_UNSENT_BYTES) return;
      this.#send({ type: "output", id, text: text.slice(-MAX_PRINT_CHARACTERS), stream });
    };
    this.#runs.set(id, run);
    run.ended = perform(tool, args, { id: callId, chatId, timeLeftMs, traceparent, print, signal: run.controller.signal }).then(
      (result) => {
        this.#runs.delete(id);
        this.#send({ type: "result", id, ...sendable(result) });
      },
    );
  }

  #stopOverdue(): void {
    for (const run of this.#runs.values()) {
      if (Date.now() >= run.stopAt) run.controller.abort(new Error("the call's budget or its lease has run out"));
    }
  }

  async #ask(id: number, ask: Ask): Promise<void> {
    if (this.#closing) return;
    const dialog = new AbortController();
    this.#dialogs.set(id, dialog);
    try {
      const answer = await this.#app.ask?.(ask, { signal: dialog.signal });
      const { decision, note } = typeof answer === "object" ? answer : { decision: answer, note: undefined };
      if (!dialog.signal.aborted) this.#send({ type: "answer", id, decision, note });
    } catch (error) {
      this.#send({ type: "answer", id }); // a dialog that fails has given no consent
      if (!dialog.signal.aborted) process.emitWarning(`the approval dialog failed: ${String(error)}`);
    } finally {
      this.#dialogs.delete(id);
    }
  }

  #tell(text: string): void {
    try {
      this.#app.onTold?.(text);
    } catch (error) {
      process.emitWarning(`onTold failed: ${String(error)}`); // reading must go on, or no Stop would reach an action
    }
  }

  #send(message: FromApp): void {
    if (this.#child.stdin.writable) this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }
}

/** Yields each whole line. The readline of Node 24 would also split one at U+2028, which JSON leaves unescaped. */
async function* linesOf(input: Readable): AsyncGenerator<string, void> {
  let unfinished = "";
  for await (const text of input.setEncoding("utf8") as AsyncIterable<string>) {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
}

/** Returns undefined for a line that is no message. */
function parse(line: string): FromDesktop | undefined {
  try {
    return JSON.parse(line) as FromDesktop;
  } catch {
    return undefined;
  }
}

async function perform(tool: AppTool, args: Record<string, unknown>, call: AppCall): Promise<RunResult> {
  try {
    return { outcome: "succeeded", data: await tool.run(args, call) };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    if (error instanceof NotStarted) return { outcome: "not_started", message };
    if (error instanceof OutcomeUnknown) return { outcome: "unknown", message };
    return { outcome: call.signal.aborted ? "cut_short" : "failed", message };
  }
}

/** Keeps a result's outcome even if the rest cannot be sent. */
function sendable(result: RunResult): RunResult {
  let why = "it is too large";
  try {
    if (Buffer.byteLength(JSON.stringify(result)) < MAX_LINE_BYTES - 1024) return result;
  } catch {
    why = "it cannot be written as JSON";
  }
  return { outcome: result.outcome, message: `The result is left out, because ${why}.`, data: { resultOmitted: true } };
}
