import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { type ModelMessage, stepCountIs, streamText } from "ai";
import { NoDesktopError } from "onceward";
import { type DesktopToolOutput, type DesktopToolsOptions, desktopTools, finishToolCalls } from "onceward/ai";
import { resultsIn, type ScriptedCall, scriptedModel, terminal } from "./model.js";
import { awaitLine, collect, kill, newFolder, Server, start, until } from "./world.js";

const server = await new Server().start();
const onceward = server.client;
const trusting = ["--allow", "terminal", "--allow", "write_local_file"];

interface Chat extends Partial<DesktopToolsOptions> {
  user: string;
  abortSignal?: AbortSignal;
  onOutput?: (output: DesktopToolOutput) => unknown;
}

/** Runs the real framework on a script, and returns what the model said and the final output of each call. */
async function chat({ abortSignal, onOutput, ...options }: Chat, ...steps: ScriptedCall[][]) {
  const tools = await desktopTools(onceward, { turn: randomUUID(), ...options });
  const model = scriptedModel(...steps);
  const outputs: DesktopToolOutput[] = [];
  let said = "";
  for await (const part of streamText({ model, tools, abortSignal, prompt: "Go.", stopWhen: stepCountIs(9) }).fullStream) {
    if (part.type === "error" || part.type === "tool-error") throw part.error;
    if (part.type === "text-delta") said += part.text;
    if (part.type === "tool-result") {
      if (!part.preliminary) outputs.push(part.output as DesktopToolOutput);
      await onOutput?.(part.output as DesktopToolOutput);
    }
  }
  return { said, outputs, model };
}

test("a call waits for approval, and a refusal's note reaches the model", async () => {
  const { user, folder } = await server.desktop();
  const onOutput = async ({ call = "", approval }: DesktopToolOutput) => {
    if (!approval?.assessment) return;
    const wanted = JSON.stringify(approval.args).includes("echo ran");
    assert.equal(folder.effects, wanted ? 0 : 1);
    await assert.rejects(onceward.approvals.decide(call, { decision: "allow", questionId: "older" }), { code: "out_of_date" });
    const { questionId } = approval;
    await onceward.approvals.decide(call, wanted ? { decision: "allow", questionId } : { decision: "skip", note: "Keep that file." });
  };
  const { said } = await chat({ user, onOutput }, [terminal("a", "echo ran >> effects; echo done")], [terminal("b", "rm effects")]);
  assert.match(said, /The call succeeded\..*done.*Nothing ran\..*Keep that file\./s);
  assert.equal(folder.effects, 1);
});

test("output is streamed while the command runs", async () => {
  const { user, folder } = await server.desktop(trusting);
  const onOutput = ({ state, printed }: DesktopToolOutput) => state === "running" && printed === "first\n" && folder.openGate();
  const { said, outputs } = await chat({ user, onOutput }, [terminal("a", folder.gatedCommand)]);
  assert.match(said, /first\nsecond/);
  assert.deepEqual([outputs.at(-1)?.printed, outputs.at(-1)?.outcome], ["first\nsecond\n", "succeeded"]);
});

test("aborting the generation stops the command", async () => {
  const { user, folder } = await server.desktop(trusting);
  const [turn, stop] = [randomUUID(), new AbortController()];
  await chat({ user, turn, abortSignal: stop.signal, onOutput: ({ printed }) => printed && stop.abort() }, [
    terminal("a", folder.gatedCommand),
  ]);
  const call = await until(async () => {
    const call = await onceward.calls.get(`${turn}.a`);
    return call.resolution && call;
  });
  assert.deepEqual([call.settlement?.outcome, call.resolution?.finding, folder.effects], ["outcome_unknown", "interrupted", 1]);
});

test("the model is told that nothing ran on a laptop that is offline", async () => {
  const impatient = await new Server(["--offline-after", "1s"]).start();
  const { user, folder, kill } = await impatient.desktop(trusting);
  await kill();
  await until(async () => (await collect(impatient.client.devices.list({ user })))[0]?.presence === "offline");
  const tools = await desktopTools(impatient.client, { user, turn: "t" });
  const result = streamText({ model: scriptedModel([terminal("a", folder.gatedCommand)]), tools, prompt: "Go.", stopWhen: stepCountIs(2) });
  assert.match(await result.text, /^Nothing ran\..*offline/);
  assert.equal(folder.effects, 0);
});

for (const saved of ["its chat is saved", "its step is replayed"]) {
  test(`a backend that is killed mid-call runs nothing twice when ${saved}`, async () => {
    const { user, folder } = await server.desktop(trusting);
    const file = join(newFolder(), "chat.json");
    const args = [fileURLToPath(new URL("backend.js", import.meta.url)), user, randomUUID(), file, folder.gatedCommand];
    const first = start(process.execPath, args, { env: server.env });
    await until(() => folder.effects);
    await kill(first);
    if (saved === "its step is replayed") rmSync(file);

    const { stdout } = start(process.execPath, args, { env: server.env });
    const said = awaitLine(stdout, /^said (.*)/);
    await awaitLine(stdout, /resuming/);
    folder.openGate();
    assert.match(JSON.parse(await said), /The call succeeded\..*first\nsecond/s);
    assert.equal(folder.effects, 1);
  });
}

test("a saved call is not run in a later turn, in a stopped one, or past the AI SDK's own approval", async () => {
  const { user, folder } = await server.desktop(trusting);
  const turn = randomUUID();
  const tools = await desktopTools(onceward, { user, turn });
  const go: ModelMessage = { role: "user", content: "Go." };
  const call = { type: "tool-call", toolCallId: "a", toolName: "terminal", input: terminal("a", "echo ran >> effects").input } as const;
  const saved: ModelMessage[] = [go, { role: "assistant", content: [call] }];

  const later = await finishToolCalls(tools, [...saved, go]);
  assert.equal(later.map(({ role }) => role).join(), "user,assistant,tool,user");
  assert.match(JSON.stringify(later[2]), /not known whether/);

  const request = { type: "tool-approval-request", approvalId: "x", toolCallId: "a" } as const;
  const asking: ModelMessage[] = [go, { role: "assistant", content: [call, request] }];
  assert.deepEqual(await finishToolCalls(tools, asking), asking);

  await onceward.turns.stop(turn);
  assert.match(JSON.stringify((await finishToolCalls(tools, saved))[2]), /not known whether/);
  assert.equal(folder.effects, 0);
});

test("a step's calls run in the model's order, and an image reaches the model as one", async () => {
  const { user, folder } = await server.desktop(trusting);
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  writeFileSync(join(folder.path, "dot.png"), png, "base64");
  const read = (path: string) => ({ id: `read ${path}`, name: "read_local_file", input: { path, line: null } });
  const write = { id: "w", name: "write_local_file", input: { path: "note", content: `${"x".repeat(500_000)}\nlast line` } };
  const { said, model } = await chat({ user }, [write, terminal("t", "tail -n 1 note > end"), read("end"), read("dot.png")]);
  assert.match(said, /last line/);
  assert.match(JSON.stringify(model.doStreamCalls.flatMap(resultsIn).at(-1)), /"mediaType":"image\/png"/);
});

test("the model pages a long result, and stops a background command", async () => {
  const { user } = await server.desktop(trusting);
  const turn = randomUUID();
  const { outputs } = await chat(
    { user, turn },
    [terminal("long", "seq 20000"), terminal("server", "echo listening; sleep 600", true)],
    [{ id: "page", name: "wait_for_call", input: { call: `${turn}.long`, page: 2 } }],
    [{ id: "stop", name: "stop_call", input: { call: `${turn}.server` } }],
  );
  const read = (key: string) => outputs.flatMap((o) => (o.result && o.call === `${turn}.${key}` ? JSON.stringify(o.result.content) : []));
  assert.match(read("long")[0] ?? "", /wait_for_call.*page 2/);
  assert.match(read("long")[1] ?? "", /\\n4000\\n/);
  assert.match(read("server")[0] ?? "", /has not finished.*listening/);
  assert.match(read("server")[1] ?? "", /not known whether/);
});

test("a user with no desktop, or with two, is not guessed at", async () => {
  await assert.rejects(desktopTools(onceward, { user: "nobody", turn: "none" }), NoDesktopError);
  assert.deepEqual(await desktopTools(onceward, { user: "nobody", turn: "none", optional: true }), {});
  const { user } = await server.desktop();
  const second = await server.desktop(trusting, user);
  await assert.rejects(chat({ user }), (error) => error instanceof NoDesktopError && error.desktops.length === 2);
  await chat({ user, deviceId: second.id }, [terminal("a", "echo ran >> effects")]);
  assert.equal(second.folder.effects, 1);
});

test("every built-in tool can be called strictly", async () => {
  const { user } = await server.desktop();
  const tools = await desktopTools(onceward, { user, turn: randomUUID(), strict: true });
  assert.ok(tools.terminal && tools.wait_for_call);
  for (const [name, tool] of Object.entries(tools)) assert.ok(tool.strict, name);
});
