// A backend that saves its chat in a file, and resumes from it: node backend.js USER TURN FILE COMMAND
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { type ModelMessage, stepCountIs, streamText } from "ai";
import { Onceward } from "onceward";
import { desktopTools, finishToolCalls } from "onceward/ai";
import { scriptedModel, terminal } from "./model.js";

const [user = "", turn = "", file = "", command = ""] = process.argv.slice(2);
const tools = await desktopTools(new Onceward(), { user, turn });
const saved: ModelMessage[] = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [{ role: "user", content: "Go." }];
console.log("resuming");
const result = streamText({
  model: scriptedModel([terminal("functions.terminal:0/é", command)]),
  messages: await finishToolCalls(tools, saved),
  tools,
  stopWhen: stepCountIs(3),
  onToolExecutionStart: ({ toolCall: { toolCallId, toolName, input }, messages }) =>
    writeFileSync(
      file,
      JSON.stringify([...messages, { role: "assistant", content: [{ type: "tool-call", toolCallId, toolName, input }] }]),
    ),
});
console.log("said", JSON.stringify(await result.text));
