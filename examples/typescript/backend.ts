// A backend that runs one shell command on a user's desktop: node dist/backend.js USER COMMAND
import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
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

/** Runs one call. From the moment its submit is sent, only the server's settlement or refusal can show that nothing ran. */
async function run(turn: string, body: components["schemas"]["Submit"]) {
  const submitted = await onceward.POST("/v1/turns/{turn}/calls", { params: { path: { turn } }, body }).catch(() => undefined);
  if (submitted && submitted.response.status < 500) answer(submitted); // throws if it was refused

  // Waiting is a read, so it outlasts a restart, and finds out whether a submit whose reply was lost got through.
  const params = { path: { call: `${turn}.${body.key}` }, query: { waitMs: 25_000 } };
  for (;;) {
    const read = await onceward.GET("/v1/calls/{call}", { params }).catch(() => undefined);
    if (read?.data?.settlement) return read.data.settlement;
    // A server that was restored from a backup has no record of a call that may well have run. Never submit it again.
    if (read && [401, 404].includes(read.response.status)) {
      return { outcome: "outcome_unknown", message: "The server has no record of the call. Look at what it was meant to change before repeating it.", data: null };
    }
    await setTimeout(250);
  }
}

// The caller picks the turn's id and the call's key. Sent again, they name the same call, which starts at most once.
const path = { turn: randomUUID() };
answer(await onceward.PUT("/v1/turns/{turn}", { params: { path }, body: { user, deviceId: devices[0].id } }));
try {
  const { outcome, message, data } = await run(path.turn, { key: "step-1", tool: "terminal", args: { operation: "run", args: { command } }, timeoutMs: 60_000 });
  // For not_started and outcome_unknown, the message tells a model what to do next.
  console.log(JSON.stringify({ outcome, message, data }, null, 2));
  process.exitCode = outcome === "succeeded" ? 0 : 1;
} finally {
  await onceward.POST("/v1/turns/{turn}/end", { params: { path } }).catch(() => undefined); // a failure here changes no outcome
}
