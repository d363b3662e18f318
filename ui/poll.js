// Asking the app again and again, but only while someone can see the answer.

/** @type {Set<() => void>} What fell due while the window was hidden. */
const overdue = new Set();
document.addEventListener("visibilitychange", () => [...overdue].forEach((run) => overdue.delete(run) && run()));

/**
 * Asks now, and again this long after each answer. Nothing is drawn once `signal` is aborted.
 * @template Answer
 * @param {AbortSignal} signal
 * @param {number} pauseMs
 * @param {() => Promise<Answer>} ask
 * @param {(answer: Answer) => void} draw
 * @param {(why: string) => void} fail
 */
export function poll(signal, pauseMs, ask, draw, fail) {
  async function run() {
    if (signal.aborted) return;
    if (document.hidden) return void overdue.add(run);
    await ask().then(
      (answer) => signal.aborted || draw(answer),
      (why) => signal.aborted || fail(String(why)),
    );
    setTimeout(run, pauseMs);
  }
  run();
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Rebuilds a part only when its data has changed, so that selection, focus and a click in progress survive.
 * @template Data
 * @param {Element} part
 * @param {Data} data
 * @param {(data: Data) => (Node | string)[]} make
 */
export function drawIfChanged(part, data, make) {
  const text = JSON.stringify(data);
  if (drawn.get(part) === text) return;
  drawn.set(part, text);
  part.replaceChildren(...make(data));
}
