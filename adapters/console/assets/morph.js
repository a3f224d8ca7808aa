// Brings the document in line with a newer drawing. It changes nodes in place, which is what keeps focus, typed text and scroll.

import { isMouseInUse, rearrange } from "./guard.js";

const TIME_OF_DAY = { hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3, hourCycle: "h23" };
const DATE_AND_TIME = { dateStyle: "medium", timeStyle: "long" };

// parse reads a drawing, and puts its times of day in this browser's time zone.
export function parse(html) {
  const drawn = new DOMParser().parseFromString(html, "text/html");
  for (const time of drawn.querySelectorAll("time[data-local]")) {
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, time.dataset.local === "time" ? TIME_OF_DAY : DATE_AND_TIME);
  }
  return drawn;
}

export function show(wanted) {
  document.title = wanted.title;
  rearrange(() => morph(document.body, wanted.body));
}

// retire deals with an approval in a list that has just been answered. Under a mouse it keeps its place
// and shows the answer. Otherwise it goes at once, and the start of the next one is brought into view.
export function retire(item, answer) {
  if (isMouseInUse() && item.matches(":hover")) {
    item.dataset.keep = "";
    item.append(Object.assign(document.createElement("p"), { className: "answer", textContent: answer }));
    return freeze(item);
  }
  rearrange(() => {
    const top = item.getBoundingClientRect().top + scrollY;
    item.remove();
    if (top < scrollY) scrollTo(0, top - 8);
  });
}

function freeze(item) {
  item.classList.add("gone");
  for (const button of item.querySelectorAll("button")) button.disabled = true;
}

function morph(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  if (node.hasAttribute("data-keep")) return;
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    if (["open", "aria-disabled", "aria-busy"].includes(name)) continue; // these are the browser's state
    const value = wanted.getAttribute(name);
    if (value === null) node.removeAttribute(name);
    else if (value !== node.getAttribute(name)) node.setAttribute(name, value);
  }
  const steady = node.dataset.steady;
  if (steady && isMouseInUse() && node.querySelector(`${steady}:hover`)) morphSteadily(node, wanted);
  else morphChildren(node, wanted);
}

// A form's id property would be its input that is named "id".
const idOf = (node) => node.getAttribute?.("id");

// A node with an id only ever becomes the node with that id, so that no button changes its call.
function morphChildren(parent, wanted) {
  const ids = new Set([...wanted.children].map(idOf));
  const known = new Map();
  for (const child of [...parent.children].filter(idOf)) {
    if (ids.has(idOf(child))) known.set(idOf(child), child);
    else child.remove();
  }
  let next = parent.firstChild;
  for (const child of [...wanted.childNodes]) {
    const alike = next && !idOf(next) && next.nodeName === child.nodeName ? next : null;
    const match = idOf(child) ? known.get(idOf(child)) : alike;
    if (!match) {
      parent.insertBefore(child, next);
      continue;
    }
    while (next && next !== match && !idOf(next)) next = drop(next);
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
    if (update) morph(item, update);
    else freeze(item);
  }
  list.append(...arrivals);
}
