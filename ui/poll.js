// Asks the app again and again, but only while someone can see the answer.

/** @type {Set<() => void>} These fell due while the window was hidden. */
const overdue = new Set();
document.addEventListener("visibilitychange", () => [...overdue].forEach((run) => overdue.delete(run) && run()));

/** A group of polls that stop together. */
export class Polls {
  #round = 0;

  /** Ends the polls that have been started. An answer that is still on its way is not drawn. */
  stop() {
    this.#round++;
  }

  /**
   * Asks now or after `firstMs`, and again `pauseMs` after each answer.
   * @type {<Answer>(pauseMs: number, ask: () => Promise<Answer>, draw: (answer: Answer) => void, fail: (why: string) => void, firstMs?: number) => void}
   */
  start = (pauseMs, ask, draw, fail, firstMs = 0) => {
    const round = this.#round;
    const isStopped = () => round !== this.#round;
    async function run() {
      if (isStopped()) return;
      if (document.hidden) return void overdue.add(run);
      await ask().then(
        (answer) => isStopped() || draw(answer),
        (why) => isStopped() || fail(String(why)),
      );
      setTimeout(run, pauseMs);
    }
    if (firstMs) setTimeout(run, firstMs);
    else run();
  };
}
