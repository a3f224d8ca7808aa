// Holds the sign-in, keeps a page up to date, and posts its actions without leaving it. The
// server draws everything; this only brings the document in line with the newest drawing.
"use strict";

const AFTER = "Onceward-After";
const TOKEN = "Onceward-Sign-In"; // the name of the header, and of the entry in localStorage
const REST_MS = 400; // between two drawings, however busy the log is
const RETRY_MS = 2000;
const GUARD_MS = 700; // how long a button ignores presses after it appears or moves
const TOAST_MS = 5000;
const DOWNLOAD_MS = 60000; // how long a file stays in memory for the browser to save it

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// request is fetch with the sign-in's token. A token that the server refuses is dropped.
async function request(url, { headers, ...options } = {}) {
  const token = localStorage.getItem(TOKEN) ?? "";
  const response = await fetch(url, { ...options, mode: "same-origin", headers: { ...headers, [TOKEN]: token } });
  if (response.status === 401 && localStorage.getItem(TOKEN) === token) localStorage.removeItem(TOKEN);
  return response;
}

let reloading = false;

// reload is called by every request that finds the sign-in gone. A second reload would abort the first.
function reload() {
  if (!reloading) location.reload();
  reloading = true;
}

// Morphing changes nodes in place, which is what keeps focus, typed text and scroll.

function morph(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  if (node.hasAttribute("data-keep")) return;
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    if (name === "open" || name === "aria-disabled") continue; // these are the browser's state
    const value = wanted.getAttribute(name);
    if (value === null) node.removeAttribute(name);
    else if (value !== node.getAttribute(name)) node.setAttribute(name, value);
  }
  const steady = node.dataset.steady;
  if (steady && node.querySelector(`${steady}:hover`)) morphSteadily(node, wanted);
  else morphChildren(node, wanted);
}

// A node with an id only ever becomes the node with that id, so that no button changes its call.
function morphChildren(parent, wanted) {
  const ids = new Set([...wanted.children].map((child) => child.id));
  const known = new Map();
  for (const child of [...parent.children].filter((child) => child.id)) {
    if (ids.has(child.id)) known.set(child.id, child);
    else child.remove();
  }
  let next = parent.firstChild;
  for (const child of [...wanted.childNodes]) {
    const alike = next && !next.id && next.nodeName === child.nodeName ? next : null;
    const match = child.id ? known.get(child.id) : alike;
    if (!match) {
      parent.insertBefore(child, next);
      continue;
    }
    while (next && next !== match && !next.id) next = drop(next);
    if (match === next) next = next.nextSibling;
    else parent.insertBefore(match, next);
    morph(match, child);
  }
  while (next) next = drop(next);
}

function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

// Under the pointer a list holds still: an item that is gone keeps its place, and new ones join only at the end.
function morphSteadily(list, wanted) {
  const items = [...wanted.children];
  const present = new Set([...list.children].map((item) => item.id));
  const arrivals = items.slice(items.findLastIndex((item) => present.has(item.id)) + 1);
  for (const item of list.children) {
    const update = items.find((other) => other.id === item.id);
    if (update) {
      morph(item, update);
    } else {
      item.classList.add("gone");
      for (const button of item.querySelectorAll("button")) button.disabled = true;
    }
  }
  list.append(...arrivals);
}

const guards = new WeakMap();

// guard makes a button ignore presses for a moment: they were aimed at whatever was there before.
function guard(button) {
  button.setAttribute("aria-disabled", "true");
  clearTimeout(guards.get(button));
  guards.set(button, setTimeout(() => button.removeAttribute("aria-disabled"), GUARD_MS));
}

function placesOfGuarded() {
  return new Map([...document.querySelectorAll("[data-guard]")].map((button) => {
    const { x, y } = button.getBoundingClientRect();
    return [button, `${Math.round(x)},${Math.round(y)}`];
  }));
}

function show(html) {
  const wanted = new DOMParser().parseFromString(html, "text/html");
  const before = placesOfGuarded();
  document.title = wanted.title;
  morph(document.body, wanted.body);
  for (const [button, place] of placesOfGuarded()) {
    if (before.get(button) !== place) guard(button);
  }
}

let drawing = new AbortController();

// replacePage shows an answer in place of this page, with nothing kept of it.
async function replacePage(response) {
  const wanted = new DOMParser().parseFromString(await response.text(), "text/html");
  drawing.abort();
  document.title = wanted.title;
  document.body.replaceWith(wanted.body);
}

// redraw asks for this page again, once the log has passed a position. It cancels any earlier request.
async function redraw(after) {
  drawing.abort();
  const { signal } = (drawing = new AbortController());
  try {
    const response = await request(location.href, { headers: { [AFTER]: after }, signal });
    if (response.status === 401) reload();
    if (!response.ok) throw new Error(response.statusText);
    show(await response.text());
  } catch {
    if (signal.aborted) return true;
    document.documentElement.classList.add("stale");
    return false;
  }
  document.documentElement.classList.remove("stale");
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

let toastTimer;

function toast(text, ok) {
  const box = document.getElementById("toast");
  box.textContent = text;
  box.className = ok ? "" : "bad";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), ok ? TOAST_MS : 3 * TOAST_MS);
}

async function post(form, submitter) {
  const url = submitter?.getAttribute("formaction") ?? form.action;
  const body = new URLSearchParams(new FormData(form, submitter));
  const inPlace = form.hasAttribute("data-action");
  const response = await request(url, { method: "POST", headers: inPlace ? { [AFTER]: "0" } : {}, body });
  if (response.ok && form.matches(".who")) localStorage.removeItem(TOKEN);
  if (!localStorage.getItem(TOKEN)) reload();
  else if (inPlace) toast(await response.text(), response.ok);
  else await replacePage(response);
  form.closest("details")?.removeAttribute("open");
}

// The browser would send a form without the token. Only a search and the sign-in form need none.
document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if ((submitter?.getAttribute("formmethod") ?? form.method) !== "post" || form.matches("[action='/sign-in']")) return;
  event.preventDefault();
  if (submitter?.hasAttribute("aria-disabled")) return;
  post(form, submitter).catch(() => toast("The server did not answer. Check whether that took effect before you repeat it.", false));
});

async function download(link) {
  const response = await request(link.href, { headers: { [AFTER]: "0" } });
  if (response.status === 401) return reload();
  if (!response.ok) return toast(await response.text(), false);
  const file = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: link.download });
  file.click();
  setTimeout(() => URL.revokeObjectURL(file.href), DOWNLOAD_MS);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  download(link).catch(() => toast("The download failed. Try again.", false));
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
  if (!link || event.altKey || event.ctrlKey || event.metaKey || event.target.closest("input, select")) return;
  event.preventDefault();
  step(link);
});

// load turns what a navigation brought, which was drawn for nobody, into the page of whoever is signed in.
async function load() {
  const admitted = document.getElementById("admitted");
  if (admitted) {
    localStorage.setItem(TOKEN, admitted.dataset.token);
    return location.replace(admitted.dataset.next);
  }
  if (localStorage.getItem(TOKEN)) {
    const response = await request(location.href);
    if (response.redirected) history.replaceState(null, "", response.url);
    if (response.headers.get("Content-Type").startsWith("text/html")) await replacePage(response);
    else return location.replace(location.pathname.replace(/\/download$/, "")); // a download's address, opened by itself: go to its call
  }
  document.documentElement.classList.add("ready");
  document.querySelector("[autofocus]")?.focus();
  document.addEventListener("visibilitychange", follow);
  follow();
}

load().catch(() => {
  document.documentElement.classList.add("ready");
  toast("The page did not load. Check that the server runs and that this site may store data, and reload.", false);
});
