import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type TestContext, test } from "node:test";
import { fileURLToPath } from "node:url";
import type { Progress } from "onceward";
import { type AppTool, type DesktopOptions, NotStarted, OutcomeUnknown, startDesktop } from "onceward/desktop";
import { awaitLine, binary, Folder, kill, newFolder, Server, start, until } from "./world.js";

const server = await new Server().start();
const onceward = server.client;

async function host(t: TestContext, options: Partial<DesktopOptions>, on = server) {
  const user = randomUUID();
  const { code } = await on.client.devices.pair(user);
  const desktop = startDesktop({ binary, url: on.url, pairingCode: code, stateDir: newFolder(), onLog() {}, ...options });
  t.after(() => desktop.close());
  const id = await desktop.ready;
  return { desktop, id, user, turn: await on.newTurn(user) };
}

/** A tool that works until it is stopped, and counts. */
function endless() {
  const count = { started: 0, ended: 0 };
  const work: AppTool = {
    description: "Work.",
    async run(_, { signal }) {
      count.started++;
      await once(signal, "abort");
      count.ended++;
      throw signal.reason;
    },
  };
  return { count, options: { tools: { work }, allow: ["work"] } };
}

const work = { key: "k", tool: "work", args: {} };

test("the app's dialog decides, and its tool runs and prints", async (t) => {
  const saved: unknown[] = [];
  const save: AppTool = {
    description: "Save.",
    inputSchema: { type: "object", required: ["name"], properties: { name: { type: "string" }, copies: { type: "integer" } } },
    run(args, call) {
      call.print("saving\n");
      return { count: saved.push(args) };
    },
  };
  const { user, turn } = await host(t, {
    tools: { "notes/save": save },
    ask: async ({ args }) => (args.name === "good" ? "allow" : { decision: "skip", note: "Not that." }),
  });
  const [tool, ...others] = (await onceward.turns.openToolset(turn, { user })).tools.filter((tool) => tool.description === "Save.");
  assert.ok(tool?.strict && others.length === 0);
  assert.match(tool.name, /^[\w-]{1,64}$/);

  const printed: unknown[] = [];
  const onProgress = ({ chunks }: Progress) => void printed.push(...chunks.map((chunk) => chunk.text));
  const call = (name: string) =>
    onceward.calls.runForModel(turn, { id: name, name: tool.name, input: { name, copies: null } }, { onProgress });
  assert.deepEqual((await call("good")).call?.settlement?.data, { count: 1 });
  assert.match((await call("bad")).content[0]?.text ?? "", /^Nothing ran.*Not that/s);
  assert.deepEqual([saved, printed], [[{ name: "good" }], ["saving\n"]]);
});

test("what a tool throws decides its outcome", async (t) => {
  const errors: Record<string, Error> = {
    failed: new Error("no"),
    not_started: new NotStarted("no"),
    outcome_unknown: new OutcomeUnknown("no"),
  };
  const run: AppTool["run"] = ({ outcome }) => (errors[String(outcome)] ? Promise.reject(errors[String(outcome)]) : { notJSON: 1n });
  const { turn } = await host(t, { tools: { end: { description: "End.", readOnly: true, run } } });
  for (const outcome of ["succeeded", ...Object.keys(errors)]) {
    assert.equal((await onceward.calls.run(turn, { tool: "end", args: { outcome } })).outcome, outcome);
  }
});

test("Stop closes the dialog, and ends the action", async (t) => {
  const { count, options } = endless();
  const dialogs: AbortSignal[] = [];
  const ask: DesktopOptions["ask"] = async (_, { signal }) => {
    if (dialogs.push(signal) === 1) await once(signal, "abort");
    return "allow";
  };
  const { turn } = await host(t, { tools: options.tools, ask });
  await onceward.calls.submit(turn, { ...work, key: "asked" });
  await until(() => dialogs[0]);
  await onceward.calls.stop(`${turn}.asked`);
  await until(() => dialogs[0]?.aborted);

  await onceward.calls.submit(turn, work);
  await until(() => count.started);
  await onceward.turns.stop(turn);
  await until(async () => (await onceward.turns.get(turn)).unconfirmed.length === 0);
  assert.deepEqual(count, { started: 1, ended: 1 });
});

test("when the binary is killed mid-call, the action ends, and the next binary does not run it again", async (t) => {
  const { count, options } = endless();
  const { desktop, turn } = await host(t, {
    ...options,
    tools: { ...options.tools, look: { description: "Look.", readOnly: true, run() {} } },
  });
  const result = onceward.calls.run(turn, work);
  await until(() => count.started);
  process.kill(desktop.pid ?? assert.fail(), "SIGKILL");
  assert.equal((await result).outcome, "outcome_unknown");
  assert.equal((await onceward.calls.run(turn, { tool: "look", args: {} })).outcome, "succeeded");
  assert.deepEqual(count, { started: 1, ended: 1 });
});

test("when the binary is frozen mid-call, the app ends the action by itself", async (t) => {
  const { count, options } = endless();
  const { desktop, turn } = await host(t, options);
  const result = onceward.calls.run(turn, { ...work, leaseMs: 3000 });
  await until(() => count.started);
  const pid = desktop.pid ?? assert.fail();
  process.kill(pid, "SIGSTOP");
  await until(() => count.ended).finally(() => process.kill(pid, "SIGCONT"));
  assert.equal((await result).outcome, "outcome_unknown");
});

test("when the app is killed mid-call, the call is unknown, and the next app does not run it again", async () => {
  const [user, folder, state] = [randomUUID(), new Folder(), newFolder()];
  const env = { ONCEWARD_SERVER: server.url, ONCEWARD_TOKEN: (await onceward.sessions.open({ user })).token };
  const startApp = async () => {
    const app = start(process.execPath, [fileURLToPath(new URL("app.js", import.meta.url)), state], { cwd: folder.path, env });
    // The binary shares the app's standard error, so that ends when both have.
    return { app, gone: once(app.stderr.resume(), "end"), id: await awaitLine(app.stdout, /^ready (.*)/) };
  };
  const first = await startApp();
  const turn = await server.newTurn(user);
  const result = onceward.calls.run(turn, work);
  await until(() => folder.effects);
  await Promise.all([kill(first.app), first.gone]);
  assert.equal((await result).outcome, "outcome_unknown");

  assert.equal((await startApp()).id, first.id);
  assert.deepEqual([(await onceward.calls.run(turn, work)).outcome, folder.effects], ["outcome_unknown", 1]);
});

test("a desktop says why it has ended", async (t) => {
  const { desktop, id } = await host(t, endless().options);
  await onceward.devices.revoke(id);
  assert.match((await desktop.closed)?.code ?? "", /revoked|signed_out/);
  await assert.rejects(startDesktop({ binary: `${binary}-missing`, stateDir: newFolder() }).ready, /did not start.*ENOENT/);
});

test("any text reaches a tool, and a listener that throws ends nothing", async (t) => {
  const { turn } = await host(t, {
    tools: { echo: { description: "Echo.", run: (args) => args } },
    ask: async () => "allow",
    onTold: () => assert.fail("my bug"),
  });
  for (const text of ["one\u2028two\u2029three\r\n\ud83d", "語".repeat(100_000)]) {
    assert.deepEqual((await onceward.calls.run(turn, { tool: "echo", args: { text } }, { deadline: Date.now() + 30_000 })).data, { text });
  }
});
