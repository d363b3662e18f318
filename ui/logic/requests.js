// Which request a card holds, and how far the user is with its questions.

/** @import { Question, ShownRequest } from "../types" */
/** @typedef {{ request: ShownRequest, goneAtMs?: number }} Held */

/** A request that was settled elsewhere keeps its place for this long, so that the next cannot slip into it. */
const SETTLED_MS = 2500;

/**
 * What the user may be about to answer is never swapped for another request. They have to ask for the next one.
 * @param {Held | null} held
 * @param {ShownRequest[]} open
 * @param {boolean} hasKeyboard Without it, no hand is over the card.
 * @returns {Held | null}
 */
export function hold(held, open, hasKeyboard, nowMs = Date.now()) {
  const same = open.find(({ id }) => id === held?.request.id);
  if (same) return { request: same };
  const first = open[0] ? { request: open[0] } : null;
  if (!held || !hasKeyboard || (first && !held.request.answerable)) return first;
  const goneAtMs = held.goneAtMs ?? nowMs;
  return first || nowMs - goneAtMs < SETTLED_MS ? { request: held.request, goneAtMs } : null;
}

/** @type {(open: ShownRequest[], id: string) => ShownRequest | undefined} After the last comes the first. */
export const following = (open, id) => open[(open.findIndex((request) => request.id === id) + 1) % open.length];

/** Questions are asked one at a time, and answered all at once. A method that says `true` has completed the answer. */
export class Picks {
  index = 0;

  /** @param {Question[]} questions */
  constructor(questions) {
    this.questions = questions;
    this.chosen = questions.map(() => /** @type {string[]} */ ([]));
  }

  get asked() {
    return this.questions[this.index];
  }

  get isLast() {
    return this.index === this.questions.length - 1;
  }

  /** @param {string} label Where several may be picked, it is ticked or unticked. */
  pick(label) {
    if (!this.asked.multiple) return this.write(label);
    const now = this.chosen[this.index];
    this.chosen[this.index] = this.asked.options.filter((option) => now.includes(option) !== (option === label));
    return false;
  }

  /** @param {string} text It joins the options that are ticked. */
  write(text) {
    const { multiple, options } = this.asked;
    const ticked = this.chosen[this.index].filter((label) => multiple && label !== text && options.includes(label));
    this.chosen[this.index] = [...ticked, text];
    return this.goOn();
  }

  goOn() {
    if (!this.chosen[this.index].length) return false;
    if (this.isLast) return true;
    this.index++;
    return false;
  }

  goBack() {
    this.index = Math.max(0, this.index - 1);
    return false;
  }
}
