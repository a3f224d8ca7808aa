// Keeps a press from landing on a button that it was not aimed at.

const GUARD_MS = 700; // how long a button ignores presses after it appears, moves or changes
const GUARDED = "[data-guard], main form[data-action] button";

// pointer is where the mouse is. It is null on a touch screen, where the last touch says nothing of the next.
let pointer = null;
let hasMouse = matchMedia("(hover: hover)").matches;

// intruder is a button that came under the pointer while that stood still. Whoever rests
// there was aiming at something else, so it ignores presses until the pointer has left it.
let intruder = null;

const timers = new WeakMap();

export const isMouseInUse = () => hasMouse;
export const isIntruder = (button) => button === intruder;

for (const type of ["pointerdown", "pointermove", "pointerover"]) {
  addEventListener(type, (event) => {
    hasMouse = event.pointerType === "mouse";
    pointer = hasMouse ? [event.clientX, event.clientY] : null;
    if (intruder && underPointer() !== intruder) setIntruder(null);
  }, true);
}

function underPointer() {
  return (pointer && document.elementFromPoint(...pointer)?.closest(GUARDED)) ?? null;
}

function setIntruder(button) {
  if (intruder && !timers.has(intruder)) intruder.removeAttribute("aria-disabled");
  intruder = button;
  intruder?.setAttribute("aria-disabled", "true");
}

// guard makes a button ignore presses for a moment: they were aimed at whatever was there before.
export function guard(button) {
  button.setAttribute("aria-disabled", "true");
  clearTimeout(timers.get(button));
  timers.set(button, setTimeout(() => {
    timers.delete(button);
    if (button !== intruder) button.removeAttribute("aria-disabled");
  }, GUARD_MS));
}

// rearrange makes a change to the page, and guards each button that it brings, moves or alters.
export function rearrange(change) {
  const before = placesOfGuarded();
  const aimedAt = underPointer();
  change();
  for (const [button, place] of placesOfGuarded()) {
    if (before.get(button) !== place) guard(button);
  }
  if (underPointer() !== aimedAt) setIntruder(underPointer());
}

function placesOfGuarded() {
  return new Map([...document.querySelectorAll(GUARDED)].map((button) => {
    const { x, y } = button.getBoundingClientRect();
    return [button, `${Math.round(x)},${Math.round(y)},${button.value},${button.textContent},${button.form.elements.seen?.value}`];
  }));
}
