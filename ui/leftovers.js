// What each session has left in its working tree. It is read only while a list shows.

import { invoke } from "./backend.js";
import { element } from "./dom.js";
import { Polls } from "./poll.js";

/** @import { Badge, Leftovers } from "./types" */

const PAUSE_MS = 15e3;
/** A list that shows for less asks for no pull requests. */
const GLANCE_MS = 1000;

const polls = new Polls();
/** @type {Record<string, Leftovers | undefined>} */
let known = {};

/** @param {string} key */
export const badgesOf = (key) => known[key]?.badges ?? [];

/** @param {Badge} badge */
export const badgeElement = ({ text, tone }) => element("span", `badge ${tone}`, text);

/** @param {(() => void) | null} onChange With none, it stops asking. */
export function follow(onChange) {
  polls.stop();
  if (!onChange) return;
  const take = (/** @type {typeof known | null} */ latest) => {
    if (!latest || JSON.stringify(latest) === JSON.stringify(known)) return;
    known = latest;
    onChange();
  };
  // Pull requests take seconds, and what git knows should not wait for them.
  for (const with_pulls of [false, true]) {
    const ask = () => invoke("leftovers", { with_pulls });
    polls.start(PAUSE_MS, ask, take, () => take({}), with_pulls ? GLANCE_MS : 0);
  }
}
