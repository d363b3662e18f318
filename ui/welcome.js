// What the Connect window says once it has worked.

import { element, paragraph, section } from "./dom.js";
import { drawDot } from "./dot.js";
import { counted } from "./logic/format.js";

/** @import { BoundShortcuts, Mark, Welcome } from "./types" */

/** @type {Partial<Record<Mark, string>>} */
const MEANINGS = {
  attention: "Wants your permission",
  question: "Asks a question",
  done: "Finished, and not yet seen",
  working: "Working",
  idle: "Idle",
};

/** @param {Welcome["legend"][0]} look */
function legendLine([mark, color, ink]) {
  const dot = element("span", "");
  drawDot(dot, { mark, color, ink, stopped: false, urgent: false });
  return element("p", "", dot, MEANINGS[mark]);
}

/** @type {(welcome: Welcome, shortcuts: BoundShortcuts) => import("./dom.js").Child[]} */
export function welcomeParts({ sessions, to_restart, to_do, legend }, { next, find, problems }) {
  /** @type {(keys: string, words: string) => HTMLElement | ""} */
  const keyLine = (keys, words) => keys && element("p", "", element("kbd", "", keys), words);
  const gist = sessions ? `The bar has a dot for ${counted(sessions, "running session")}.` : "";
  const restart = "Restart these sessions, which began before the hooks were there:";
  return [
    element("p", "", `${gist} Each session that you start from now on gets its own.`),
    ...section("Still to do", [
      ...to_do.map(paragraph),
      to_restart.length && element("p", "dim", restart),
      to_restart.length && element("p", "", to_restart.join(", ")),
    ]),
    ...section("Shortcuts", [
      keyLine(next, "Go to the next session that needs you"),
      keyLine(find, "Open the Inbox, to read and answer them all"),
      ...problems.map(paragraph),
    ]),
    ...section("The dots", [element("div", { id: "legend" }, ...legend.map(legendLine))]),
  ];
}
