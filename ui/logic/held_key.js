// A key that is still down repeats into whichever window has the keyboard next. There Esc rejects an agent's
// request and Enter allows it, so a page gives the keyboard away only once the key is up.

export class HeldKey {
  /** @type {string | null} */
  #code = null;
  /** @type {(() => unknown) | null} */
  #waiting = null;

  /** @param {() => unknown} leave It runs at once if no key is down, and only once however often a key repeats. */
  whenUp(leave) {
    if (this.#code === null) leave();
    else this.#waiting = leave;
  }

  /** @param {{ key: string, code: string }} event */
  press({ key, code }) {
    if (key.length === 1 || key === "Enter" || key === "Escape") this.#code = code;
  }

  /** @param {{ key: string, code: string }} event */
  release({ key, code }) {
    // macOS tells of no other release while ⌘ is down.
    if (code !== this.#code && key !== "Meta") return;
    const leave = this.#waiting;
    this.forget();
    leave?.();
  }

  forget() {
    this.#code = this.#waiting = null;
  }
}
