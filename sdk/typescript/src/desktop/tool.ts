import { OncewardError } from "../errors.js";
import type { Assessment, Decide, Decision, Fallback, Question } from "../schema.js";

/** One of the app's own tools. */
export interface AppTool {
  description: string;
  title?: string;
  /** A JSON Schema, for the model. Nothing holds a call to it: check `args` in `run`. */
  inputSchema?: Record<string, unknown>;
  annotations?: Record<string, unknown>;
  /** The tool changes nothing, so it runs unasked and beside other reads. */
  readOnly?: boolean;
  /**
   * Does the call's work, and returns its `data`. If it throws, the call has failed, or was cut short if the signal is aborted.
   * It must not return or throw before the work has ended: the server then takes it that nothing is running.
   */
  run(args: Record<string, unknown>, call: AppCall): unknown;
}

export interface AppCall {
  id: string;
  chatId: string;
  /** Is aborted by Stop, at the end of the budget or the lease, and when the desktop ends. */
  signal: AbortSignal;
  timeLeftMs: number;
  traceparent: string | undefined;
  /** Sends live output. It may be lost, so put what matters in the data. */
  print(text: string, stream?: "stdout" | "stderr"): void;
}

/** Throw it from `run` to say that the call had no effect at all, as when its arguments are wrong. */
export class NotStarted extends OncewardError {
  override name = "NotStarted";
}

/** Throw it from `run` to say that the call may or may not have taken effect. */
export class OutcomeUnknown extends OncewardError {
  override name = "OutcomeUnknown";
}

/** A call that the person is asked about. Show every member as text, never as HTML. */
export interface Ask extends Pick<Assessment, "why" | "covers" | "folder" | "change" | "sandbox"> {
  callId: string;
  tool: string;
  args: Record<string, unknown>;
  /** The whole question, with invisible characters escaped. */
  text: string;
  /** The answers on offer. */
  decisions: Decision[];
  fallback?: Fallback;
  question?: Question;
}

/** The person's answer. With `skip`, a note tells the model why. With none, the call waits for an answer from elsewhere. */
export type Answer = Decision | Decide | undefined;

/** Shows a dialog, which it closes when the signal is aborted. */
export type Asker = (ask: Ask, options: { signal: AbortSignal }) => Promise<Answer>;
