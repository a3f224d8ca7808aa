// Draws the AI SDK's stream of UI messages. Whatever comes from the model or the computer is set as text, never as HTML.
/** @import { UIMessageChunk } from "ai" */
/** @import { DesktopToolOutput } from "onceward/ai" */

/** @type {Record<string, string>} */
const WORDS = {
  awaiting_approval: "May this run?",
  running: "Running",
  succeeded: "Done",
  failed: "Failed",
  not_started: "Nothing ran",
  outcome_unknown: "Cut short: it may have taken effect",
};

const find = (/** @type {string} */ selector, /** @type {ParentNode} */ within = document) =>
  /** @type {HTMLElement} */ (within.querySelector(selector));
const form = /** @type {HTMLFormElement} */ (find("form"));
const template = /** @type {HTMLTemplateElement} */ (find("template"));

/** Escapes the characters that could hide or reorder what a person approves. */
const visible = (/** @type {string} */ text) =>
  text.replace(/[^\n ]/gu, (c) => (/[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/u.test(c) ? `\\u{${c.codePointAt(0)?.toString(16)}}` : c));

async function post(/** @type {string} */ path, body = {}) {
  const response = await fetch(path, {
    method: "POST",
    headers: { Authorization: `Bearer ${location.hash.slice(1)}` },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function addLine(/** @type {string} */ className, textContent = "") {
  return find("main").appendChild(Object.assign(document.createElement("p"), { className, textContent }));
}

const showError = (/** @type {unknown} */ error) => addLine("error", String(error));

function addCard(/** @type {string} */ tool, /** @type {unknown} */ input) {
  const card = find("main").appendChild(find("section", document.importNode(template.content, true)));
  showCall(card, tool, input);
  for (const button of card.querySelectorAll("button")) {
    button.onclick = () =>
      post("/answer", { call: card.dataset.call, questionId: card.dataset.question, decision: button.value }).catch(showError);
  }
  return card;
}

/** Shows a call that is nothing but a command as that, and any other in full. */
function showCall(/** @type {HTMLElement} */ card, /** @type {string} */ tool, /** @type {unknown} */ input) {
  const whole = JSON.stringify(input, (_, value) => value ?? undefined, 2);
  const command = JSON.parse(whole).args?.command;
  const isPlain = tool === "terminal" && whole === JSON.stringify({ operation: "run", args: { command } }, null, 2);
  find(".args", card).textContent = visible(isPlain ? `$ ${command}` : `${tool} ${whole}`);
}

function showState(/** @type {HTMLElement} */ card, state = "") {
  card.dataset.state = state;
  find(".state", card).textContent = WORDS[state] ?? "Waiting for your computer";
  find(".approval", card).hidden = state !== "awaiting_approval";
}

function update(/** @type {HTMLElement} */ card, /** @type {DesktopToolOutput} */ { call, state, outcome, approval, printed, result }) {
  card.dataset.call = call ?? "";
  showState(card, outcome ?? state);
  if (!call) find(".state", card).textContent = result?.content[0]?.text ?? "";
  const output = find(".printed", card);
  output.textContent = printed;
  output.scrollTop = output.scrollHeight;
  if (!approval) return;

  const { tool, args, assessment, question, questionId } = approval;
  card.dataset.question = questionId;
  showCall(card, tool, args);
  const where = `On ${question?.deviceName ?? "your computer"}${assessment?.folder ? `, in ${assessment.folder}` : ""}.`;
  find(".where", card).textContent = visible([where, assessment?.why, question?.identical?.warning].filter(Boolean).join(" "));
  find(".diff", card).textContent = visible(assessment?.change?.diff ?? "");
  const [sandboxed, folder] = [find("[value=allow_sandboxed]", card), assessment?.sandbox?.folder];
  sandboxed.hidden = !folder;
  sandboxed.textContent = "Let this chat work there, in a sandbox";
  sandboxed.title = visible(folder ?? "");
}

/** @returns {AsyncGenerator<UIMessageChunk>} */
async function* chunksOf(/** @type {Response} */ response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: {")) yield JSON.parse(line.slice("data: ".length));
  }
}

async function send(/** @type {string} */ text) {
  /** @type {Map<string, HTMLElement>} */
  const cards = new Map();
  let line = addLine("user", text);
  for await (const chunk of chunksOf(await post("/chat", { text }))) {
    const card = "toolCallId" in chunk ? cards.get(chunk.toolCallId) : undefined;
    if (chunk.type === "text-start") line = addLine("assistant");
    if (chunk.type === "text-delta") line.append(chunk.delta);
    if (chunk.type === "tool-input-available") cards.set(chunk.toolCallId, addCard(chunk.toolName, chunk.input));
    if (chunk.type === "tool-output-available" && card) update(card, /** @type {DesktopToolOutput} */ (chunk.output));
    if (chunk.type === "error" || chunk.type === "tool-output-error") showError(chunk.errorText);
    scrollTo(0, document.body.scrollHeight);
  }
  // Stop ends the stream early, so the page asks how each call ended.
  for (const card of cards.values()) {
    const outcome = card.dataset.call && (await (await post("/outcome", { call: card.dataset.call })).text());
    if (outcome) showState(card, outcome);
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = String(new FormData(form).get("text"));
  form.reset();
  find("#send").toggleAttribute("disabled", true);
  await send(text).catch(showError);
  find("#send").toggleAttribute("disabled", false);
});
find("#stop").onclick = () => post("/stop").catch(showError);
find("#send").toggleAttribute("disabled", false);
