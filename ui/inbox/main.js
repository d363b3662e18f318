// The list and the card, with their keys. It is the whole of the Inbox, and the panel's Live page.

import { followBoard } from "../board.js";
import * as dialog from "../confirm.js";
import { byId, drawIfChanged, say, setText } from "../dom.js";
import { IS_MAC, isComposing } from "../keys.js";
import * as leftovers from "../leftovers.js";
import { listedKeys } from "../list.js";
import { chordOf } from "../logic/chords.js";
import { withIncidents } from "../logic/incidents.js";
import { STEPS } from "../logic/lists.js";
import { nextInQueue } from "../logic/sessions.js";
import { Card } from "./card.js";
import { choicesFor, goLabel, goTo } from "./choices.js";
import { drawFoot } from "./foot.js";
import { drawIncident } from "./incident.js";
import { IN_PANEL, keyedButton, root, search } from "./layout.js";
import * as menu from "./menu.js";
import { Picker } from "./picker.js";
import * as reading from "./reading.js";
import * as receipts from "./receipt.js";
import * as views from "./views.js";
import * as writing from "./writing.js";

/** @import { Entry } from "../logic/sessions.js" */
/** @import { Board } from "../types" */

/**
 * @typedef {object} Host What differs between the two windows.
 * @property {() => void} leave Esc does this when nothing is open on the card.
 * @property {(key: string) => void} checkNetwork
 */

/** In a text field these may be meant to edit. */
const NOT_WHILE_WRITING = ["y", "d", "u", "z"];

/** @type {Host} */
let host;
/** @type {Board | null} */
let board = null;
let isShown = false;
/** @type {string[]} These rows were below the selected one when it was selected, before an answer moved it. */
let below = [];
let shownKey = "";

export const picker = new Picker(draw);
const jump = () => picker.selected && goTo(picker.selected, picker);
const checkNetwork = () => host.checkNetwork(shownKey);
const card = new Card({ jump, checkNetwork, onSent });
const choices = () => (picker.selected ? choicesFor(picker.selected, picker, checkNetwork) : []);
/** @param {string} chord */
const choiceWith = (chord) =>
  choices()
    .flat()
    .find((choice) => choice.chord === chord);

/** @type {(entry: Entry, receipt: string, isDone: boolean) => void} */
function onSent({ key, name }, receipt, isDone) {
  receipts.showReceipt(`${receipt}: ${name}`);
  const next =
    isDone &&
    nextInQueue(
      withIncidents(picker.board, () => false),
      below,
      key,
    );
  if (next) picker.startOver(next, false);
}

function draw() {
  const entry = isShown ? picker.selected : undefined;
  if ((entry?.key ?? "") !== shownKey) {
    const keys = listedKeys();
    shownKey = entry?.key ?? "";
    below = keys.slice(keys.indexOf(shownKey) + 1);
    menu.close();
  }
  card.show(entry?.incident ? undefined : entry, picker.isChosen);
  drawIncident(entry, picker);
  byId("nothing").hidden = Boolean(entry);
  if (!isShown) return;
  drawFoot(board);
  setText("nothing", board?.problem ?? (search.value ? "" : "What an agent says and asks shows here."));
  const hints = entry ? [goLabel(entry, picker), choiceWith("s")?.label.split(" ")[0]] : [];
  drawIfChanged("hints", hints, ([go, snooze]) => [
    go && keyedButton(go, "↵", jump, ""),
    snooze && keyedButton(snooze, "s", () => choiceWith("s")?.run(), ""),
    go && keyedButton("More", "k", () => menu.open(choices()), ""),
  ]);
}

/** @type {(chord: string, event: KeyboardEvent) => void} */
function pressChord(chord, event) {
  const isWriting = event.target !== search && /** @type {Element} */ (event.target).matches("input, textarea");
  if (isWriting && (chord === "Enter" || NOT_WHILE_WRITING.includes(chord))) return;
  const direction = chord.startsWith("Arrow") && STEPS[chord];
  const own = [...root.querySelectorAll("button")].find(
    ({ dataset, offsetParent }) => dataset.chord === chord && offsetParent,
  );
  // Even where it is not wanted yet, the text that follows this key must not go to the search.
  const write = chord === "r" && (!own || own.disabled) && writing.focus;
  const run = (direction && (() => card.turnPage(direction))) || write || (own && (() => own.click()));
  const action = run || choiceWith(chord)?.run || (chord === "Enter" && jump);
  if (!action) return;
  event.preventDefault();
  if (direction || !event.repeat) action();
}

/** @param {KeyboardEvent} event */
function press(event) {
  const [{ key, repeat }, target] = [event, /** @type {HTMLElement} */ (event.target)];
  const [chord, isField] = [chordOf(event, IS_MAC), target.matches("input, textarea")];
  // A key that is held presses a button once, and does not go on to press whatever has the focus next.
  if (repeat && !(isField && target !== search) && ["Enter", "Escape"].includes(key)) return event.preventDefault();
  if (isComposing(event) || root.hidden) return;
  if (document.querySelector("dialog[open]")) return void (chord === "k" && !repeat && menu.close());
  // On macOS the first keys can come before the page is told that its window is open.
  if (!picker.selected && !isShown) picker.draw();
  if (chord) return pressChord(chord, event);
  if (isField && target !== search) return void (key === "Escape" && search.focus());
  if (key === "Escape") return void (views.close() || host.leave());
  if (key === "Enter" && !target.matches("button, a, summary")) return void jump();
  if (STEPS[key]) {
    event.preventDefault();
    reading.touch();
    search.focus();
    picker.move(STEPS[key], true);
  } else if (key.length === 1 && key !== " " && !event.ctrlKey && !event.metaKey) search.focus();
}

/** @param {boolean} shown A page that is not shown asks for nothing and draws nothing. */
export function setShown(shown) {
  isShown = shown;
  leftovers.follow(shown ? () => picker.draw() : null);
  if (!shown) return draw();
  if (!root.contains(document.activeElement)) search.focus();
  writing.loadDrafts();
  picker.draw(true);
}

/** Leaves all as the next opening should find it, apart from what the user has half typed to a session. */
export function reset() {
  views.close();
  dialog.cancel();
  receipts.forget();
  picker.reset();
  picker.isChosen = false;
  byId("list").scrollTop = 0;
}

/** @param {Board} latest */
function take(latest) {
  picker.board = board = latest;
  // Only the panel follows the tab in front.
  picker.followed = IN_PANEL ? board.front : null;
  if (isShown) picker.draw();
}

/** @param {Host} given */
export async function start(given) {
  host = given;
  document.addEventListener("keydown", press);
  byId("list").addEventListener("dblclick", ({ target }) => /** @type {Element} */ (target).closest(".row") && jump());
  // What the user is writing to stays selected, whichever tab comes to the front.
  writing.field.addEventListener("focus", () => (picker.picked = shownKey));
  window.addEventListener("focus", () => isShown && writing.loadDrafts());
  // A failure that nothing else handles shows at the foot of the window.
  window.addEventListener("unhandledrejection", ({ reason }) => say(String(reason)));
  await followBoard(take);
}
