// Keeps a page up to date, and posts its actions without leaving it. The server draws everything.

import { fillDates } from "./filters.js";
import { guard, isIntruder } from "./guard.js";
import { parse, retire, show } from "./morph.js";
import { Unreachable, request, token } from "./request.js";

const REST_MS = 400; // between two drawings, however busy the log is
const RETRY_MS = 2000;
const STALLED_MS = 15000; // how long a drawing may take to arrive once it has begun to
const TOAST_MS = 5000;
const DOWNLOAD_MS = 60000; // how long a file stays in memory for the browser to save it
const NOTICE = "Onceward-Notice"; // the entry in sessionStorage that the sign-in form shows after a reload

const root = document.documentElement;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const reasonOf = (error) => (error instanceof Unreachable ? error.message : "The connection broke.");

let toastTimer;

// toast says what came of a press. Its tone is "", "bad", or "pending", which stays until the next.
function toast(text, tone = "") {
  const box = document.getElementById("toast");
  box.textContent = text;
  box.className = tone;
  clearTimeout(toastTimer);
  if (tone !== "pending") toastTimer = setTimeout(() => (box.textContent = ""), tone ? 3 * TOAST_MS : TOAST_MS);
}

let leaving = false;

// showSignIn is called by every request that finds the sign-in gone. A second reload would abort the first.
function showSignIn(notice) {
  if (leaving) return;
  leaving = true;
  sessionStorage.setItem(NOTICE, notice);
  location.reload();
}

let drawing = new AbortController();
let pressesInFlight = 0;

// replacePage shows an answer in place of this page, with nothing kept of it.
async function replacePage(response) {
  const wanted = parse(await response.text());
  const leave = wanted.getElementById("leave");
  fillDates(wanted);
  drawing.abort();
  document.title = wanted.title;
  document.body.replaceWith(wanted.body);
  if (leave) location.replace(leave.dataset.to);
}

// redraw asks for this page again, once the log has passed a position. It cancels any earlier request.
async function redraw(after) {
  drawing.abort();
  const attempt = (drawing = new AbortController());
  const markStale = () => root.classList.add("stale");
  let stalled;
  try {
    const response = await request(location.href, { after, signal: attempt.signal, onSlow: markStale });
    // A press that is under way says for itself that it was not done.
    if (response.status === 401 && pressesInFlight === 0) showSignIn("Your sign-in has ended.");
    if (!response.ok) throw new Error(response.statusText);
    stalled = setTimeout(() => (markStale(), attempt.abort()), STALLED_MS);
    const wanted = parse(await response.text());
    if (response.redirected) history.replaceState(null, "", response.url);
    show(wanted);
  } catch {
    if (attempt.signal.aborted) return true;
    markStale();
    return false;
  } finally {
    clearTimeout(stalled);
  }
  root.classList.remove("stale");
  return true;
}

let following = false;

// follow rests while the tab is hidden, since a browser allows a server few connections.
async function follow() {
  if (following) return;
  following = true;
  while (!document.hidden && document.body.dataset.position) {
    await pause((await redraw(document.body.dataset.position)) ? REST_MS : RETRY_MS);
  }
  following = false;
}

async function post(form, submitter) {
  const inPlace = form.hasAttribute("data-action");
  const body = new URLSearchParams(new FormData(form, submitter));
  toast("Sending…", "pending");
  const response = await request(submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.href, {
    method: "POST", body, after: inPlace ? "0" : undefined,
    onSlow: () => toast("The server has not answered yet. Still trying…", "pending"),
  });
  if (form.matches(".who") && (response.ok || response.status === 401)) {
    token.drop();
    return showSignIn("");
  }
  if (response.status === 401) return showSignIn("Your sign-in has ended, so what you pressed was not done. Sign in, and press it again.");
  if (!inPlace) return replacePage(response);
  const answer = await response.text();
  toast(answer, response.ok ? "" : "bad");
  form.closest("details")?.removeAttribute("open");
  const item = form.hasAttribute("data-answers") && form.closest("[data-steady] > li");
  if (item && response.ok) retire(item, answer);
  if (document.body.dataset.position) redraw("0");
}

// The browser would send a form without the token. Only a search and the sign-in form need none.
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if ((submitter?.getAttribute("formmethod") ?? form.method) !== "post" || form.matches("[action='/sign-in']")) return;
  event.preventDefault();
  if (submitter && isIntruder(submitter)) return toast("Nothing was done: that button came under the pointer as the page changed. To press it, move off it and back.", "bad");
  if (submitter?.hasAttribute("aria-disabled") || form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  pressesInFlight++;
  try {
    await post(form, submitter);
  } catch (error) {
    toast(`${reasonOf(error)} Check whether that took effect before you repeat it.`, "bad");
  }
  pressesInFlight--;
  form.removeAttribute("aria-busy");
  if (submitter) guard(submitter); // against the second half of a double press
});

async function download(link) {
  toast("Downloading…", "pending");
  const response = await request(link.href, { after: "0" });
  if (response.status === 401) return showSignIn("Your sign-in has ended. Sign in, and download it again.");
  if (!response.ok) return toast(await response.text(), "bad");
  const file = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: link.download });
  file.click();
  toast("");
  setTimeout(() => URL.revokeObjectURL(file.href), DOWNLOAD_MS);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  download(link).catch((error) => toast(`${reasonOf(error)} Try the download again.`, "bad"));
});

// Stepping through events redraws in place, so that focus and scroll stay.
function step(link) {
  history.replaceState(null, "", link.href);
  redraw("0");
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-step][href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  step(link);
});

document.addEventListener("keydown", (event) => {
  const rel = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const link = rel && document.querySelector(`a[data-step][href][rel=${rel}]`);
  if (!link || event.altKey || event.ctrlKey || event.metaKey || event.target.closest("input, select, textarea")) return;
  event.preventDefault();
  step(link);
});

// admit keeps the token of a new sign-in. Nothing else holds the one that it replaces, so that is ended.
async function admit({ token: fresh, next }) {
  if (token.get()) await request("/sign-out", { method: "POST", after: "0" }).catch(() => {});
  token.set(fresh);
  location.replace(next);
}

// load turns what a navigation brought, which was drawn for nobody, into the page of whoever is signed in.
async function load() {
  const link = document.getElementById("link");
  if (link) return link.submit();
  const admitted = document.getElementById("admitted");
  if (admitted) return admit(admitted.dataset);
  const call = location.pathname.match(/^(\/calls\/[^/]+)\/(download|files\/[^/]+)$/);
  if (call) return location.replace(call[1]); // a download's address, opened by itself
  let notice = sessionStorage.getItem(NOTICE);
  sessionStorage.removeItem(NOTICE);
  if (token.get()) {
    const response = await request(location.href);
    if (response.redirected) history.replaceState(null, "", response.url);
    if (response.status === 401) notice ||= "Your sign-in has ended.";
    await replacePage(response);
  }
  const problem = document.getElementById("problem");
  if (problem && !problem.textContent) problem.textContent = notice;
  root.classList.add("ready");
  if (matchMedia("(hover: hover)").matches) document.querySelector("[autofocus]")?.focus();
  document.addEventListener("visibilitychange", follow);
  follow();
}

// A tab that shows the sign-in form goes on by itself once another has signed in.
token.onSetElsewhere(() => document.getElementById("problem") && location.reload());

async function loadUntilItWorks() {
  try {
    await load();
  } catch (error) {
    root.classList.add("ready");
    if (!(error instanceof Unreachable)) return toast("The page did not load. Check that this site may store data, and reload.", "bad");
    document.getElementById("main").replaceChildren(); // the sign-in form, though the sign-in may be good
    toast(`${error.message} Trying again…`, "pending");
    setTimeout(loadUntilItWorks, RETRY_MS);
  }
}

loadUntilItWorks();
