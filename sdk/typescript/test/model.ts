import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";

type Options = Parameters<MockLanguageModelV4["doStream"]>[0];
type Part = Awaited<ReturnType<MockLanguageModelV4["doStream"]>>["stream"] extends ReadableStream<infer P> ? P : never;

export interface ScriptedCall {
  id: string;
  name: string;
  input: unknown;
}

export const terminal = (id: string, command: string, background: boolean | null = null): ScriptedCall => ({
  id,
  name: "terminal",
  input: { operation: "run", args: { command, background, tty: null, call: null, text: null, cwd: null } },
});

/** Returns the outputs of the tool results in a model's prompt. */
export function resultsIn({ prompt }: Options) {
  return prompt
    .flatMap((message) => (message.role === "tool" ? message.content : []))
    .flatMap((part) => ("output" in part ? part.output : []));
}

/** A model that makes the calls of each step in turn, and then says all that it has read. */
export function scriptedModel(...steps: ScriptedCall[][]): MockLanguageModelV4 {
  return new MockLanguageModelV4({
    async doStream(options) {
      const calls = steps[options.prompt.filter((message) => message.role === "assistant").length];
      const read = resultsIn(options).map((output) => ("value" in output && typeof output.value === "string" ? output.value : output.type));
      const parts: Part[] = calls?.map(({ id, name, input }) => ({
        type: "tool-call",
        toolCallId: id,
        toolName: name,
        input: JSON.stringify(input),
      })) ?? [
        { type: "text-start", id: "text" },
        { type: "text-delta", id: "text", delta: read.join("\n") },
        { type: "text-end", id: "text" },
      ];
      const finishReason = { unified: calls ? "tool-calls" : "stop", raw: undefined } as const;
      const usage = {
        inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: 0, text: 0, reasoning: 0 },
      };
      return { stream: convertArrayToReadableStream([...parts, { type: "finish", finishReason, usage }]) };
    },
  });
}
