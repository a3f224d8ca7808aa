// Keeps a form of filters and the page's address in step. The address has times in UTC, and the form in the browser's zone.

const pad = (number, digits = 2) => String(number).padStart(digits, "0");
const momentsOf = (form) => form.querySelectorAll("fieldset[data-moment]");

// A day with no time is the whole day: from its start, or until the start of the next.
const daysAfter = (fieldset) => (fieldset.name === "until" ? 1 : 0);

// fillDates sets the defaults of the dates in a drawing, so that a reset goes back to them.
export function fillDates(drawing) {
  for (const fieldset of momentsOf(drawing)) {
    if (!fieldset.dataset.moment) continue;
    const [day, time] = fieldset.querySelectorAll("input");
    const at = new Date(fieldset.dataset.moment);
    const clock = `${pad(at.getHours())}:${pad(at.getMinutes())}:${pad(at.getSeconds())}.${pad(at.getMilliseconds(), 3)}`.replace(/(:00)?\.000$/, "");
    if (clock === "00:00") at.setDate(at.getDate() - daysAfter(fieldset));
    else time.defaultValue = clock;
    day.defaultValue = `${at.getFullYear()}-${pad(at.getMonth() + 1)}-${pad(at.getDate())}`;
  }
}

function addressOf(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
  for (const fieldset of momentsOf(form)) {
    const [day, time] = fieldset.querySelectorAll("input");
    if (!day.value && !time.value) continue;
    const at = new Date(`${day.value}T${time.value || "00:00"}`);
    if (!time.value) at.setDate(at.getDate() + daysAfter(fieldset));
    query.set(fieldset.name, at.toISOString());
  }
  return form.getAttribute("action") + (query.size ? `?${query}` : "");
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("#filters")) return;
  event.preventDefault();
  for (const fieldset of momentsOf(form)) {
    const [day, time] = fieldset.querySelectorAll("input");
    day.required = Boolean(time.value);
  }
  const isValid = form.reportValidity();
  for (const input of form.querySelectorAll("[required]")) input.required = false;
  if (isValid) location.assign(addressOf(form));
});

// Back can bring a page out of the browser's memory, with what was typed to leave it. The form must say what the page lists.
addEventListener("pageshow", (event) => {
  if (event.persisted) document.querySelectorAll("form[data-keep]").forEach((form) => form.reset());
});
