// The product's backend: one chat of one user.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { type LanguageModel, type ModelMessage, stepCountIs, streamText, type ToolCallPart } from "ai";
import type { Onceward } from "onceward";
import { desktopTools, finishToolCalls } from "onceward/ai";
import { z } from "zod";

interface Config {
  onceward: Onceward;
  model: LanguageModel;
  user: string;
  /** Stands for your own sign-in. Whoever has it can approve commands. */
  secret: string;
}

const FILES = new Map([
  ["/", { name: "page.html", type: "text/html" }],
  ["/page.js", { name: "page.js", type: "text/javascript" }],
  ["/page.css", { name: "page.css", type: "text/css" }],
]);

const Message = z.object({ text: z.string().min(1).max(10_000) });
const OfCall = z.object({ call: z.string() });
const Answer = OfCall.extend({ decision: z.enum(["allow", "allow_sandboxed", "skip"]), questionId: z.string() });

export function chatServer({ onceward, model, user, secret }: Config) {
  const chatId = randomUUID();
  const messages: ModelMessage[] = [];
  /** The calls of a step that has not ended. If Stop cuts it short, the model must still learn that they were made. */
  let started: ToolCallPart[] = [];
  let generation = new AbortController();

  async function chat(text: string, response: ServerResponse) {
    const current = new AbortController();
    generation = current;
    response.on("close", () => current.abort()); // a page that has gone leaves nothing waiting for approval
    if (started.length > 0) messages.push({ role: "assistant", content: started.splice(0) });
    messages.push({ role: "user", content: text });
    const tools = await desktopTools(onceward, { user, chatId, turn: randomUUID() });
    const result = streamText({
      model,
      tools,
      messages: await finishToolCalls(tools, messages),
      abortSignal: current.signal,
      stopWhen: stepCountIs(20),
      onToolExecutionStart({ toolCall: { toolCallId, toolName, input } }) {
        started.push({ type: "tool-call", toolCallId, toolName, input });
      },
      onStepEnd(step) {
        started = [];
        messages.push(...step.response.messages);
      },
    });
    await result.pipeUIMessageStreamToResponse(response);
  }

  /** The backend's key reaches every user's calls, so an id from the page is checked. */
  async function ownCall(id: string, waitMs = 0) {
    const call = await onceward.calls.get(id, { waitMs });
    if (call.user !== user) throw new Error("that is not your call");
    return call;
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const file = FILES.get(request.url ?? "");
    if (file) {
      const headers = {
        "Content-Type": `${file.type}; charset=utf-8`,
        "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
      };
      return response.writeHead(200, headers).end(await readFile(new URL(`../${file.name}`, import.meta.url)));
    }
    if (request.headers.authorization !== `Bearer ${secret}`)
      return response.writeHead(401).end("Open the link that was printed at the start.");
    const body = await json(request);
    switch (request.url) {
      case "/chat":
        return chat(Message.parse(body).text, response);
      case "/answer": {
        const { call, ...answer } = Answer.parse(body);
        await onceward.approvals.decide((await ownCall(call)).id, answer);
        return response.end();
      }
      case "/outcome":
        return response.end((await ownCall(OfCall.parse(body).call, 5000)).settlement?.outcome);
      case "/stop":
        generation.abort();
        await onceward.turns.stopChat(user, chatId); // it also ends what earlier turns left running
        return response.end();
      default:
        return response.writeHead(404).end();
    }
  }

  return createServer((request, response) => {
    route(request, response).catch((error) => (response.headersSent ? response.destroy() : response.writeHead(400).end(String(error))));
  });
}
