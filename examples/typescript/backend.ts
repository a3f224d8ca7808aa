// A backend that runs one shell command on a user's desktop: node dist/backend.js USER COMMAND
import { randomUUID } from "node:crypto";
import createClient from "openapi-fetch";
import type { components, paths } from "./onceward.js";

type Problem = components["schemas"]["Problem"];

const [user, command] = process.argv.slice(2);
const { ONCEWARD_SERVER = "http://127.0.0.1:7420", ONCEWARD_KEY } = process.env;
if (!user || !command || !ONCEWARD_KEY) throw new Error("set ONCEWARD_KEY, and give a user and a command");

const onceward = createClient<paths>({ baseUrl: ONCEWARD_SERVER, headers: { Authorization: `Bearer ${ONCEWARD_KEY}` } });

function answer<T>({ data, error, response }: { data?: T; error?: Problem; response: Response }): T {
  if (data === undefined) throw new Error(error?.detail ?? `the server answered ${response.status}`);
  return data;
}

const devices = answer(await onceward.GET("/v1/devices", { params: { query: { user } } })).items;
if (devices.length !== 1) throw new Error(`${user} has ${devices.length} desktops, and this example needs one`);

// The caller picks the turn's id and the call's key. Sent again, they name the same call, which starts at most once.
const path = { turn: randomUUID() };
answer(await onceward.PUT("/v1/turns/{turn}", { params: { path }, body: { user, deviceId: devices[0].id } }));
try {
  let call = answer(await onceward.POST("/v1/turns/{turn}/calls", {
    params: { path },
    body: { key: "step-1", tool: "terminal", args: { operation: "run", args: { command } }, timeoutMs: 60_000 },
  }));
  while (!call.settlement) {
    call = answer(await onceward.GET("/v1/calls/{call}", { params: { path: { call: call.id }, query: { waitMs: 25_000 } } }));
  }
  const { outcome, message, data } = call.settlement;
  // For not_started and outcome_unknown, the message tells a model what to do next.
  console.log(JSON.stringify({ outcome, message, data }, null, 2));
  process.exitCode = outcome === "succeeded" ? 0 : 1;
} finally {
  answer(await onceward.POST("/v1/turns/{turn}/end", { params: { path } }));
}
