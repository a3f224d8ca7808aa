// Holds the sign-in, and makes every request of the page with it.

const AFTER = "Onceward-After";
const TOKEN = "Onceward-Sign-In"; // the name of the header, and of the entry in localStorage
const OWN = "Onceward-Console"; // a header that no proxy's answer has
const SLOW_MS = 5000; // the server holds a request for 3 s at most
const GIVE_UP_MS = 20000;

export const token = {
  get: () => localStorage.getItem(TOKEN),
  set: (value) => localStorage.setItem(TOKEN, value),
  onSetElsewhere: (listener) => addEventListener("storage", (event) => event.key === TOKEN && event.newValue && listener()),
  drop: () => localStorage.removeItem(TOKEN),
};

// Unreachable says that the server itself did not answer.
export class Unreachable extends Error {}

// request is fetch with the sign-in's token. A token that the server refuses is dropped. after is
// the log position that the page shows, and onSlow is called if the answer is overdue.
export async function request(url, { after, onSlow, signal, ...options } = {}) {
  const sent = token.get() ?? "";
  const headers = { [TOKEN]: sent, ...(after !== undefined && { [AFTER]: after }) };
  const attempt = new AbortController();
  signal?.addEventListener("abort", () => attempt.abort());
  const timers = [setTimeout(() => onSlow?.(), SLOW_MS), setTimeout(() => attempt.abort(), GIVE_UP_MS)];
  let response;
  try {
    response = await fetch(url, { ...options, headers, mode: "same-origin", signal: attempt.signal });
  } catch {
    throw new Unreachable("The server did not answer.");
  } finally {
    timers.forEach(clearTimeout);
  }
  if (!response.headers.has(OWN)) throw new Unreachable(`The server could not be reached (status ${response.status}).`);
  if (response.status === 401 && token.get() === sent) token.drop();
  return response;
}
