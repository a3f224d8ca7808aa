// Stands in for a real model: it runs a message that starts with $, or else a countdown, and then says how that went.
import { randomUUID } from "node:crypto";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";

const COUNTDOWN = 'for n in 5 4 3 2 1; do echo "$n"; sleep 1; done; echo "Lift-off from $(uname -s)"';
const usage = { inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 }, outputTokens: { total: 0, text: 0, reasoning: 0 } };

const say = (delta: string) =>
  [
    { type: "text-start", id: "text" },
    { type: "text-delta", id: "text", delta },
    { type: "text-end", id: "text" },
  ] as const;

export const scriptedModel = new MockLanguageModelV4({
  async doStream({ prompt }) {
    const last = prompt.at(-1)?.content.at(-1);
    if (typeof last === "object" && last.type === "tool-result") {
      const [verdict] = String("value" in last.output ? last.output.value : "").split("\n");
      const finish = { type: "finish", finishReason: { unified: "stop", raw: undefined }, usage } as const;
      return { stream: convertArrayToReadableStream([...say(`I was told: ${verdict}`), finish]) };
    }
    const text = typeof last === "object" && last.type === "text" ? last.text : "";
    const input = JSON.stringify({ operation: "run", args: { command: text.startsWith("$") ? text.slice(1).trim() : COUNTDOWN } });
    const call = { type: "tool-call", toolCallId: randomUUID(), toolName: "terminal", input } as const;
    const finish = { type: "finish", finishReason: { unified: "tool-calls", raw: undefined }, usage } as const;
    return { stream: convertArrayToReadableStream([...say("I will run this on your computer."), call, finish]) };
  },
});
