// The user's desktop as tools of the Vercel AI SDK.
import { type JSONSchema7, jsonSchema, type ModelMessage, type Tool, type ToolCallPart, type ToolResultPart } from "ai";
import type { ToolResult } from "./calls.js";
import type { Onceward } from "./client.js";
import { hasCode, NoDesktopError } from "./errors.js";
import { LOST } from "./result.js";
import type { Block, Call, ModelTool, OpenTurn, Outcome, Progress, State, ToolCall } from "./schema.js";

export interface DesktopToolsOptions extends OpenTurn {
  /** Names this run of the agent, as by the id of the user's message. Give the same again to resume it. */
  turn: string;
  /** Applies to every call, or is asked for each. */
  calls?: CallTerms | ((name: string, input: Input) => CallTerms);
  /** Gives no tools, in place of a NoDesktopError, if there is no desktop to use. */
  optional?: boolean;
  /** Asks the model's API to hold its arguments to the schema, for the tools whose schema allows that. */
  strict?: boolean;
}

/** The budget, the slot and the other terms of a call that are not the model's to choose. */
export type CallTerms = Omit<ToolCall, "id" | "name" | "input">;

type Input = Record<string, unknown>;

/** A tool's output. While the call is open, the AI SDK streams it as a preliminary result. */
export interface DesktopToolOutput {
  /** The call's id, to approve it or stop it by. */
  call?: string;
  state?: State;
  /** While the call awaits approval: all that the person should see. Send `questionId` back with their answer. */
  approval?: Pick<Call, "tool" | "args" | "assessment" | "question" | "questionId">;
  /** The last 16,000 characters of what the call has printed. */
  printed: string;
  outcome?: Outcome;
  /** What the model reads. Only the final output has it. */
  result?: Omit<ToolResult, "call">;
}

export type DesktopTools = Record<string, Tool<Input, DesktopToolOutput>>;

const PRINTED_CHARACTERS = 16_000;

/** Opens a turn on the user's desktop, and returns its tools. Aborting the generation stops the calls that are under way. */
export async function desktopTools(onceward: Onceward, options: DesktopToolsOptions): Promise<DesktopTools> {
  const { turn, calls, optional, strict, ...terms } = options;
  const toolset = await onceward.turns.openToolset(turn, terms);
  if (!toolset.desktop && !optional) throw new NoDesktopError(toolset.unavailable ?? "There is no desktop.", toolset.desktops);

  // The AI SDK starts a step's calls at once. Each is submitted after the one before, so that the server sees the model's order.
  let lastSubmitted = Promise.resolve();
  const execute = (name: string, id: string, input: Input, signal: AbortSignal | undefined) => {
    const before = lastSubmitted;
    let submitted = () => {};
    if (name !== "wait_for_call") lastSubmitted = new Promise((resolve) => (submitted = resolve));
    return outputsOf(async (show) => {
      try {
        await before;
        const toolCall = { ...(typeof calls === "function" ? calls(name, input) : calls), id, name, input };
        const onProgress = (progress: Progress) => {
          submitted();
          show(progress);
        };
        return await onceward.calls.runForModel(turn, toolCall, { signal, onProgress });
      } finally {
        submitted();
      }
    });
  };
  const toolOf = (tool: ModelTool): Tool<Input, DesktopToolOutput> => ({
    description: tool.description,
    inputSchema: jsonSchema<Input>(tool.inputSchema as JSONSchema7),
    ...(strict && { strict: tool.strict }),
    replay: "safe", // run again under the same id, it waits for the same call
    execute: (input, { toolCallId, abortSignal }) => execute(tool.name, toolCallId, input, abortSignal),
    toModelOutput: ({ output }) => toModelOutput(output),
  });
  return Object.fromEntries(toolset.tools.map((tool) => [tool.name, toolOf(tool)]));
}

/**
 * Returns the messages with a result for each desktop tool call that has none, as after the backend was killed.
 * With the tools of the same turn, a call that was submitted is waited for, and does not run again.
 * A call from before the user's last message is another turn's, so it is not submitted: the model reads that its outcome is unknown.
 */
export async function finishToolCalls(
  tools: DesktopTools,
  messages: ModelMessage[],
  { abortSignal }: { abortSignal?: AbortSignal } = {},
): Promise<ModelMessage[]> {
  const finish = async ({ toolCallId, toolName, input }: ToolCallPart, ofThisTurn: boolean): Promise<ToolResultPart> => {
    let last: DesktopToolOutput = { printed: "" };
    try {
      const outputs = ofThisTurn
        ? tools[toolName]?.execute?.(input as Input, { toolCallId, messages, abortSignal, context: undefined })
        : [];
      for await (last of outputs as AsyncIterable<DesktopToolOutput>);
    } catch (error) {
      if (!hasCode(error, "turn_closed")) throw error; // it never arrived, or else a restore has forgotten it
    }
    return { type: "tool-result", toolCallId, toolName, output: toModelOutput(last) };
  };
  const finished = exchangesOf(messages).map(async (exchange, at, all): Promise<ModelMessage[]> => {
    const open = unansweredIn(exchange).filter(({ toolName }) => Object.hasOwn(tools, toolName));
    const content = await Promise.all(open.map((call) => finish(call, at === all.length - 1)));
    return content.length === 0 ? exchange : [...exchange, { role: "tool", content }];
  });
  return (await Promise.all(finished)).flat();
}

/** Splits a chat before each message of the user. */
function exchangesOf(messages: ModelMessage[]): ModelMessage[][] {
  const starts = messages.flatMap(({ role }, at) => (at === 0 || role === "user" ? at : []));
  return starts.map((start, at) => messages.slice(start, starts[at + 1]));
}

/** Returns the tool calls that have no result, but for those that the AI SDK's own approval is to run or refuse. */
function unansweredIn(messages: ModelMessage[]): ToolCallPart[] {
  const open = new Map<string, ToolCallPart>();
  for (const { content } of messages) {
    for (const part of typeof content === "string" ? [] : content) {
      if (part.type === "tool-call") open.set(part.toolCallId, part);
      if (part.type === "tool-result" || part.type === "tool-approval-request") open.delete(part.toolCallId);
    }
  }
  return [...open.values()];
}

/** Starts a run at once, and yields its newest output each time that the reader asks, so that a slow reader delays no Stop. */
function outputsOf(run: (show: (progress: Progress) => void) => Promise<ToolResult>): AsyncIterable<DesktopToolOutput> {
  let newest: DesktopToolOutput = { printed: "" };
  let [fresh, ended, wake] = [false, false, () => {}];
  const finished = run(({ call, chunks, cursor }) => {
    const printed = newest.printed + chunks.map((chunk) => chunk.text ?? "").join("");
    newest = { ...standingOf(call), printed: printed.slice(-PRINTED_CHARACTERS) };
    fresh = cursor !== undefined;
    wake();
  });
  const end = () => {
    ended = true;
    wake();
  };
  finished.then(end, end);
  return (async function* () {
    while (!ended) {
      if (fresh) {
        fresh = false;
        yield newest;
      } else {
        await new Promise<void>((resolve) => (wake = resolve));
      }
    }
    const { call, ...result } = await finished;
    yield { ...standingOf(call), printed: newest.printed, result };
  })();
}

function standingOf(call: Call | undefined): Omit<DesktopToolOutput, "printed"> {
  if (!call) return {};
  const { id, state, tool, args, assessment, question, questionId, settlement } = call;
  return {
    call: id,
    state,
    ...(state === "awaiting_approval" && { approval: { tool, args, assessment, question, questionId } }),
    ...(settlement && { outcome: settlement.outcome }),
  };
}

function toModelOutput({ call, result }: DesktopToolOutput): ToolResultPart["output"] {
  if (!result) {
    // A chat that was saved in the middle of a call holds a preliminary output.
    const pending = `The call had not finished when this was saved. Do not submit it again. Use wait_for_call with call "${call}".`;
    return { type: "text", value: call ? pending : LOST };
  }
  const parts = result.content.map(partOf);
  if (!parts.every((part) => part.type === "text")) return { type: "content", value: parts };
  return { type: result.isError ? "error-text" : "text", value: parts.map((part) => part.text).join("\n") };
}

function partOf(block: Block) {
  return block.data && block.mimeType
    ? ({ type: "file", mediaType: block.mimeType, data: { type: "data", data: block.data } } as const)
    : ({ type: "text", text: block.text ?? JSON.stringify(block) } as const);
}
