// Times calls through the SDK, and the same requests made bare, in turns: node bench.js TURN COUNT
import assert from "node:assert/strict";
import { type Call, Onceward, type Progress } from "onceward";

const [turn = "", count = ""] = process.argv.slice(2);
const { ONCEWARD_SERVER: url, ONCEWARD_KEY: key } = process.env;
const onceward = new Onceward();
const args = { text: "x".repeat(200) };

async function bare<T>(path: string, body?: unknown): Promise<T> {
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  return (await (await fetch(url + path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) })).json()) as T;
}

const ways = {
  run: async (key: string) => (await onceward.calls.run(turn, { key, tool: "echo", args })).outcome,
  bareRun: async (key: string) =>
    (await bare<Call>(`/v1/turns/${turn}/calls?waitMs=1000`, { key, tool: "echo", args })).settlement?.outcome,
  model: async (id: string) => (await onceward.calls.runForModel(turn, { id, name: "echo", input: args })).call?.settlement?.outcome,
  async bareModel(id: string) {
    let progress = await bare<Progress>(`/v1/turns/${turn}/tool-calls`, { id, name: "echo", input: args });
    while (progress.cursor) progress = await bare(`/v1/calls/${progress.call?.id}/progress?cursor=${progress.cursor}&waitMs=25000`);
    return progress.call?.settlement?.outcome;
  },
};

const WARM_UP = 50;
const nanoseconds: Record<string, number[]> = {};
for (let i = -WARM_UP; i < Number(count); i++) {
  const inOrder = Object.entries(ways);
  for (const [name, way] of i % 2 ? inOrder : inOrder.reverse()) {
    const began = process.hrtime.bigint();
    assert.equal(await way(`${name}${i}`), "succeeded");
    nanoseconds[name] ??= [];
    if (i >= 0) nanoseconds[name].push(Number(process.hrtime.bigint() - began));
  }
}
console.log(JSON.stringify(nanoseconds));
