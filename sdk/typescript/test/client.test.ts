import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { APIError, ConnectionError, type LogEvent, Onceward, type Progress, type Result, verifyWebhook, WebhookError } from "onceward";
import { collect, Server, shell, until } from "./world.js";

const server = await new Server().start();
const onceward = server.client;
const trusting = ["--allow", "terminal", "--allow", "import_local_files"];
const ending = (result: Result) => [result.outcome, "reason" in result ? result.reason : undefined];

test("the same key runs once, and its data is typed by its tool and outcome", async () => {
  const { folder, newTurn } = await server.desktop(trusting);
  const [turn, call] = [await newTurn(), { key: "k", ...shell("echo ran >> effects; echo $((6*7))") }];
  for (const repeat of [false, true]) {
    const result = await onceward.calls.run(turn, call);
    assert.ok(result.outcome === "succeeded");
    assert.deepEqual([result.data?.stdout.trim(), result.repeat], ["42", repeat]);
  }
  assert.equal(folder.effects, 1);
  await assert.rejects(onceward.calls.run(turn, { key: "k", ...shell("true") }), { name: "APIError", code: "mismatch", status: 409 });
  // @ts-expect-error The terminal takes no such arguments.
  assert.equal((await onceward.calls.run(turn, { tool: "terminal", args: { command: "true" } })).outcome, "not_started");
  // @ts-expect-error There is no such outcome.
  assert.ok((await onceward.calls.run(turn, shell("false"))).outcome !== "error");
});

test("lost replies and a restart of the server run nothing twice, and lose no output", async () => {
  const own = await new Server().start();
  const { folder, newTurn } = await own.desktop(trusting);
  let requests = 0;
  const lossy: typeof fetch = async (...args) => {
    const response = await fetch(...args);
    if (requests++ % 2 === 1) return response;
    await response.body?.cancel();
    throw new TypeError("the reply was lost");
  };
  let printed = "";
  const onProgress = async ({ chunks }: Progress) => {
    printed += chunks.map((chunk) => chunk.text).join("");
    if (chunks.length > 0 && printed === "first\n") void own.start().then(() => folder.openGate());
  };
  const client = new Onceward({ url: own.url, key: own.key, fetch: lossy });
  const result = await client.calls.run(await newTurn(), shell(folder.gatedCommand), { onProgress });
  assert.deepEqual([result.outcome, printed, folder.effects], ["succeeded", "first\nsecond\n", 1]);
  assert.equal((await collect(client.calls.output(result.id))).map((chunk) => chunk.text).join(""), printed);
});

for (const answered of [true, false]) {
  test(`a call that a restore forgets is unknown, and not submitted again (its submit ${answered ? "was" : "was not"} answered)`, async () => {
    const own = await new Server().start();
    const { folder, newTurn } = await own.desktop(trusting);
    const turn = await newTurn();
    const restore = own.backUp();
    const restored = Promise.resolve().then(async () => {
      await until(() => folder.effects);
      await restore();
    });
    let first = true;
    const unanswered: typeof fetch = async (...args) => {
      if (!first) return fetch(...args);
      first = false;
      await Promise.allSettled([fetch(...args), restored]);
      throw new TypeError("the reply was lost");
    };
    const client = new Onceward({ url: own.url, key: own.key, fetch: answered ? fetch : unanswered });
    const result = await client.calls.run(turn, shell(folder.gatedCommand), { onProgress() {} });
    assert.deepEqual([...ending(result), folder.effects], ["outcome_unknown", "lost", 1]);
    await restored;
  });
}

test("a signal, a deadline and a listener that throws each stop the call", async () => {
  const { folder, newTurn } = await server.desktop();
  const [turn, call, stop] = [await newTurn(), shell(folder.gatedCommand), new AbortController()];
  const whenAsked = (act: () => void) => (progress: Progress) => (progress.call?.state === "awaiting_approval" ? act() : undefined);
  const stopped = await onceward.calls.run(turn, call, { signal: stop.signal, onProgress: whenAsked(() => stop.abort()) });
  assert.deepEqual(ending(stopped), ["not_started", "stopped"]);
  await assert.rejects(onceward.calls.run(turn, call, { signal: stop.signal }), { name: "AbortError" });

  const late = await onceward.calls.run(turn, { ...call, approval: true }, { deadline: Date.now() + 1500 });
  assert.deepEqual(ending(late), ["not_started", "stopped"]);

  await assert.rejects(onceward.calls.run(turn, { ...call, key: "k" }, { onProgress: whenAsked(() => assert.fail("my bug")) }), /my bug/);
  assert.equal((await onceward.approvals.decide(`${turn}.k`, { decision: "allow" })).applied, false);
  assert.equal(folder.effects, 0);
});

test("a deadline becomes the budget", async () => {
  const { newTurn } = await server.desktop(trusting);
  const { id } = await onceward.calls.run(await newTurn(), shell("true"), { deadline: new Date(Date.now() + 600_000) });
  const { events } = await onceward.request("get", "/v1/calls/{call}/history", { path: { call: id } });
  const [budget = 0] = events.flatMap(({ data }) => ("budgetMs" in data ? Number(data.budgetMs) : []));
  assert.ok(budget > 540_000 && budget <= 600_000, String(budget));
});

test("lists are paged, and files downloaded", async () => {
  const { user, folder, newTurn } = await server.desktop(trusting);
  const [turn, bytes] = [await newTurn(), randomBytes(3 << 20)];
  writeFileSync(join(folder.path, "größe.bin"), bytes);
  const { id } = await onceward.calls.run(turn, { key: "0", tool: "import_local_files", args: { path: "größe.bin" } });
  const [file] = await collect(onceward.files.list(id));
  assert.equal(file?.name, "größe.bin");
  assert.ok(bytes.equals(await buffer(onceward.files.download(id, file.id))));

  for (const key of "1234") await onceward.calls.run(turn, { key, ...shell("true") });
  assert.equal((await collect(onceward.calls.list({ user, limit: 2 }))).map((call) => call.key).join(""), "43210");
});

test("a user's events are followed across a restart, each once", async () => {
  const own = await new Server().start();
  await own.desktop([], "ada & co/é");
  const [client, seen, stop] = [own.client, [] as LogEvent[], new AbortController()];
  let connected = false;
  const following = (async () => {
    for await (const event of client.events.follow({ user: "ada & co/é", signal: stop.signal, onPresence: () => (connected = true) }))
      seen.push(event);
  })();
  await until(() => connected);
  for (const turn of ["one", "two"]) {
    await own.start();
    await client.turns.open(`other-${turn}`, { user: "bob" });
    await client.turns.open(turn, { user: "ada & co/é" });
  }
  const chats = () => seen.flatMap((event) => (event.type === "turn.opened" ? event.data.chat : []));
  await until(() => chats().includes("two"));
  stop.abort();
  await assert.rejects(following, { name: "AbortError" });
  assert.deepEqual(chats(), ["one", "two"]);
});

test("a webhook of the server is verified, and a changed or old one is not", async (t) => {
  const secret = `whsec_${randomBytes(32).toString("base64")}`;
  const received: { body: Buffer; headers: IncomingHttpHeaders }[] = [];
  const receiver = createServer(async (request, response) => {
    received.push({ body: await buffer(request), headers: request.headers });
    response.end();
  });
  await once(receiver.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  const own = await new Server(["--webhook-url", url, "--webhook-secret", secret]).start();
  const { body, headers } = await until(() => received[0]);
  await own.kill();

  assert.equal((await verifyWebhook(body, headers, secret)).type, "key.created");
  assert.equal((await verifyWebhook(String(body), new Headers(headers as Record<string, string>), secret)).type, "key.created");
  await assert.rejects(verifyWebhook(`${body} `, headers, secret), WebhookError);
  await assert.rejects(verifyWebhook(body, { ...headers, "webhook-id": "other" }, secret), WebhookError);
  await assert.rejects(verifyWebhook(body, {}, secret), WebhookError);
  await assert.rejects(verifyWebhook(body, headers, "whsec_b3RoZXI="), WebhookError);
  await assert.rejects(verifyWebhook(body, headers, ""), /secret must be/);
  const later = Date.now() + 6 * 60_000;
  t.mock.method(Date, "now", () => later);
  await assert.rejects(verifyWebhook(body, headers, secret), /more than 5 minutes/);
});

test("mistakes get clear errors", async () => {
  assert.throws(() => new Onceward({ key: "" }), /set ONCEWARD_KEY/);
  assert.throws(() => new Onceward({ key: "k", url: "localhost:7420" }), /must start with/);
  await assert.rejects(onceward.turns.get(".."), /turn must be an id/);
  await assert.rejects(
    onceward.calls.run("never-opened", shell("true")),
    (error) => error instanceof APIError && error.code === "not_found",
  );
  const gone = await new Server().start();
  await gone.kill();
  await assert.rejects(new Onceward({ url: gone.url, key: "k", retryForMs: 100 }).calls.run("t", shell("true")), ConnectionError);
});
