// The messages between the app and `onceward desktop --stdio`.
import type { Decision } from "../schema.js";
import type { AppTool, Ask } from "./tool.js";

/** Why a desktop ended by itself. */
export interface Ending {
  code: "signed_out" | "revoked" | "disabled" | "protocol" | "failed";
  message: string;
}

export interface RunMessage {
  type: "run";
  id: number;
  callId: string;
  chatId: string;
  tool: string;
  args: Record<string, unknown>;
  timeLeftMs: number;
  stopAt: number;
  traceparent?: string;
}

export type FromDesktop =
  | RunMessage
  | { type: "ready"; deviceId: string }
  | { type: "extend"; id: number; stopAt: number }
  | ({ type: "ask"; id: number } & Ask)
  | { type: "told"; text: string }
  | { type: "cancel"; id: number; reason?: string }
  | ({ type: "error" } & Ending);

export interface RunResult {
  outcome: "succeeded" | "failed" | "not_started" | "cut_short" | "unknown";
  message?: string;
  data?: unknown;
}

export type FromApp =
  | { type: "start"; version: 1; asks: boolean; standardTools: boolean; tools: ({ name: string } & Omit<AppTool, "run">)[] }
  | { type: "output"; id: number; text: string; stream: "stdout" | "stderr" }
  | ({ type: "result"; id: number } & RunResult)
  | { type: "answer"; id: number; decision?: Decision; note?: string };

/** The longest line that the desktop reads. */
export const MAX_LINE_BYTES = 64 << 20;
