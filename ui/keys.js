// A key that is still down repeats into whichever window has the keyboard next. There Esc rejects an agent's
// request and Enter allows it, so a page gives the keyboard away only once the key is up.

/** @type {string | null} The code of the key that is down. */
let held = null;
/** @type {(() => unknown) | null} */
let waiting = null;

/** @param {() => unknown} leave Runs at once if no key is down. A key's repeats make it run only once. */
export function whenKeyIsUp(leave) {
  if (held === null) leave();
  else waiting = leave;
}

/** @param {KeyboardEvent} event */
function press({ key, code }) {
  if (key.length === 1 || key === "Enter" || key === "Escape") held = code;
}

/** @param {KeyboardEvent} event */
function release({ key, code }) {
  // macOS tells of no other release while ⌘ is down.
  if (code !== held && key !== "Meta") return;
  const leave = waiting;
  held = waiting = null;
  leave?.();
}

window.addEventListener("keydown", press, { capture: true });
window.addEventListener("keyup", release, { capture: true });
window.addEventListener("blur", () => (held = waiting = null));
