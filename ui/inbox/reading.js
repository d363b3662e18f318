// Marks a finished turn seen once the user has read it.

import { invoke } from "../backend.js";
import { byId } from "../dom.js";
import { isAtEnd } from "./layout.js";

/** @import { Entry } from "../logic/sessions.js" */

/** A card that shows for less was only passed over. */
const READING_MS = 1500;

/** @type {{ entry: Entry, isChosen: boolean, hasShown: boolean, isMarked: boolean, timer: number } | null} */
let turn = null;

function markIfRead() {
  const said = byId("said");
  if (!turn?.isChosen || !turn.hasShown || turn.isMarked || said.hidden || !isAtEnd(said)) return;
  turn.isMarked = true;
  // It fails only for a session that has ended, which the card says.
  invoke("mark_seen", { key: turn.entry.key, since_ms: turn.entry.since_ms }).catch(() => {});
}

/**
 * @param {Entry | undefined} entry Its card has loaded.
 * @param {boolean} isChosen A card that the user was only put on counts once they touch it or step on from it.
 */
export function watch(entry, isChosen) {
  const unread = entry?.mark === "done" && document.hasFocus() ? entry : undefined;
  if (unread?.key !== turn?.entry.key || unread?.since_ms !== turn?.entry.since_ms) {
    clearTimeout(turn?.timer);
    const elapse = () => {
      if (turn) turn.hasShown = true;
      markIfRead();
    };
    const fresh = { isChosen: false, hasShown: false, isMarked: false };
    turn = unread ? { ...fresh, entry: unread, timer: setTimeout(elapse, READING_MS) } : null;
  }
  if (isChosen) touch();
}

export function touch() {
  if (turn) turn.isChosen = true;
  markIfRead();
}

byId("said").addEventListener("scroll", () => (byId("said").matches(":hover") ? touch() : markIfRead()));
for (const name of ["pointerdown", "focusin"]) byId("card").addEventListener(name, touch);
