// The user drags the bar by any part of it. The app moves the window, since a window that never has the focus
// cannot count on the window manager to.

/** A hand slips less than this many pixels during a click. */
const THRESHOLD = 5;

/**
 * @param {HTMLElement} handle
 * @param {(moved: {x: number, y: number}, done: boolean) => void} move
 */
export function makeDraggable(handle, move) {
  /** @type {{x: number, y: number} | null} */
  let origin = null;
  let isDragging = false;

  /** @param {MouseEvent} event */
  function follow(event) {
    const done = event.type === "mouseup";
    if (!origin) return;
    const moved = { x: event.screenX - origin.x, y: event.screenY - origin.y };
    isDragging ||= Math.hypot(moved.x, moved.y) > THRESHOLD;
    if (isDragging) move(moved, done);
    if (done) origin = null;
  }

  window.addEventListener("mousedown", (event) => {
    const isOnHandle = event.button === 0 && handle.contains(/** @type {Node} */ (event.target));
    origin = isOnHandle ? { x: event.screenX, y: event.screenY } : null;
    isDragging = false;
  });
  window.addEventListener("mousemove", follow);
  window.addEventListener("mouseup", follow);
  // The release that ends a drag must not count as a click.
  window.addEventListener("click", (event) => isDragging && event.stopPropagation(), { capture: true });
}
