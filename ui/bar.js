// The bar. The app pushes each new board; the page never asks again.

import { byId, counted, dotted, element, listed, setText } from "./dom.js";
import { makeDraggable } from "./drag.js";
import { whenKeyIsUp } from "./keys.js";
import { drawList, snoozeToggle, toggleGroup } from "./list.js";
import { drawStrip } from "./strip.js";

/** @import { Board, OfferKind, Standing } from "./types" */
/** @import { Shortcuts } from "./tauri" */

const { invoke } = window.__TAURI__.core;
const { listen } = window.__TAURI__.event;
const NOTICE_MS = 8000;
const AGES_MS = 20000;
const NOTCH_PIXELS = 70;
/** @type {Record<OfferKind, [string, string]>} What follows the agents' names, and the button. */
const OFFERS = {
  connect: ["found", "Connect…"],
  repair: ["lost Dotbar's hooks", "Repair…"],
  ask_iterm: ["May Dotbar ask iTerm2 which tab is in front? Then a visit marks a turn seen, that tab does not notify, and autosave keeps your splits. macOS will ask you too.", "Allow"],
};
const [snooze, park, more] = ["", "Park", "More…"].map((text) => element("button", "button", text));
/** One set of buttons, which goes to the row under the pointer. */
const actions = Object.assign(element("span", "", snooze, park, more), { id: "row-actions" });

/** @type {Board | null} */
let board = null;
/** @type {Element | null} What the pointer is over. */
let hovered = null;
/** @type {Standing} What autosave has to say. */
let standing = { offer: null, problem: null };
let isOpen = false;
/** The offer that the user said "not now" to. */
let declined = "";
let notice = "";
let noticeTimer = 0;
let agesTimer = 0;
let fitted = "";

/** @param {EventTarget | null} target */
function sessionAt(target) {
  return target instanceof Element ? /** @type {HTMLElement | null} */ (target.closest("[data-key]")) : null;
}

/**
 * @param {string} id
 * @param {string} text
 * @param {string} [textId] Where the text goes, if that is not the part itself.
 */
function showIfAny(id, text, textId = id) {
  byId(id).hidden = !text;
  setText(byId(textId), text);
}

/** @param {boolean} [reorder] Even if the pointer is over the list. */
function draw(reorder = false) {
  if (!board) return;
  const { tiles, problem } = board;
  const offer = JSON.stringify(board.offer) === declined ? null : board.offer;
  drawStrip(board);
  byId("count").setAttribute("aria-expanded", String(isOpen));
  byId("strip").hidden = offer !== null && tiles.length === 0;
  showIfAny("offer", offer ? `${listed(offer.agents)} ${OFFERS[offer.kind][0]}`.trim() : "", "offer-text");
  setText(byId("connect"), OFFERS[offer?.kind ?? "connect"][1]);
  byId("offer").classList.toggle("explained", offer?.kind === "ask_iterm");
  document.body.classList.toggle("still", !board.pulses);
  showIfAny("notice", notice || (problem ?? standing.problem ?? ""));
  showIfAny("desk", standing.offer ? `Restore ${counted(standing.offer.sessions, "session")}` : "", "restore");
  byId("card").classList.toggle("wide", isOpen || !byId("notice").hidden);
  byId("list").hidden = byId("footer").hidden = !isOpen;
  if (isOpen) drawList(tiles, !reorder && byId("list").contains(hovered));
  const row = hovered?.matches(".row") ? tiles.find((tile) => tile.key === sessionAt(hovered)?.dataset.key) : undefined;
  setText(snooze, snoozeToggle(row).label);
  if (!row?.tty) actions.remove();
  else if (actions.parentElement !== hovered) hovered?.append(actions);

  const key = byId("dots").contains(hovered) ? sessionAt(hovered)?.dataset.key : undefined;
  const named = tiles.find((tile) => tile.key === key);
  showIfAny("caption", named ? dotted(named.remote ?? "", named.name, named.ticket) : "", "caption-name");
  setText(byId("caption-reason"), named ? named.reason || named.state : "");
  fit();
}

function fit() {
  const { width, height } = byId("card").getBoundingClientRect();
  const strip = byId(byId("strip").hidden ? "offer" : "strip").offsetHeight + 2;
  const content = { width: Math.ceil(width), height: Math.ceil(height), strip, is_open: isOpen };
  if (fitted !== JSON.stringify(content)) invoke("fit", { content });
  fitted = JSON.stringify(content);
}

/** @param {Element | null} target */
function pointAt(target) {
  const over = sessionAt(target) ?? target?.closest("#list") ?? null;
  if (over === hovered) return;
  hovered?.classList.remove("pointed");
  over?.classList.add("pointed");
  hovered = over;
  draw();
}

/** @param {boolean} open */
function setOpen(open) {
  isOpen = open;
  clearInterval(agesTimer);
  if (open) agesTimer = setInterval(() => draw(), AGES_MS);
  draw(true);
  // The arrow keys then scroll it.
  if (open) byId("list").focus();
}

/** @param {() => unknown} [next] What takes the list's place. */
function close(next) {
  whenKeyIsUp(() => {
    setOpen(false);
    next?.();
  });
}

/** @param {string} message */
function tell(message) {
  notice = message;
  clearTimeout(noticeTimer);
  if (message) noticeTimer = setTimeout(() => tell(""), NOTICE_MS);
  draw();
}

/**
 * @param {"yes" | "no"} value
 * @returns {boolean} Whether that is what the bar was asking.
 */
function answerIterm(value) {
  const isAsked = board?.offer?.kind === "ask_iterm";
  if (isAsked) invoke("save_setting", { name: "front.ask_iterm", value }).catch(tell);
  return isAsked;
}

/** @param {Shortcuts} shortcuts */
function showShortcuts({ next, find, problems }) {
  setText(byId("next"), next ? `${next} next` : "Next");
  setText(byId("find"), find ? `${find} find` : "Find");
  if (problems.length) tell(problems.join(" "));
}

byId("count").addEventListener("click", () => (isOpen ? close() : setOpen(true)));
byId("notice").addEventListener("click", () => tell(""));
byId("next").addEventListener("click", () => close(() => invoke("next")));
byId("find").addEventListener("click", () => close(() => invoke("open_finder")));
byId("panel").addEventListener("click", () => close(() => invoke("open_panel", { key: null })));
byId("connect").addEventListener("click", () => answerIterm("yes") || invoke("open_connect"));
byId("restore").addEventListener("click", () => invoke("open_panel", { page: "snapshots", key: standing.offer?.name ?? null }));
byId("dismiss").addEventListener("click", () => invoke("dismiss_desk").catch(tell));
byId("later").addEventListener("click", () => {
  answerIterm("no");
  declined = JSON.stringify(board?.offer);
  draw();
});
byId("card").addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const heading = target.closest(".group");
  const key = sessionAt(target)?.dataset.key;
  if (heading instanceof HTMLElement) {
    toggleGroup(heading);
    draw(true);
  } else if (key && (target === snooze || target === park)) {
    const { action } = snoozeToggle(board?.tiles.find((tile) => tile.key === key));
    invoke("act", { key, action: target === park ? "park" : action }).catch(tell);
  } else if (key) {
    const command = target === more ? "open_panel" : target.closest("[data-link]") ? "open_ticket" : "jump";
    tell("");
    close(() => (target.matches(".to-network") ? invoke("open_panel", { page: "network", key }) : invoke(command, { key })));
  }
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && close());
// A list that has lost the keyboard would invite an Esc that goes to an agent.
window.addEventListener("blur", () => setOpen(false));
document.addEventListener("mousemove", (event) => pointAt(event.buttons ? hovered : /** @type {Element} */ (event.target)));
document.documentElement.addEventListener("mouseleave", () => pointAt(null));
document.addEventListener("contextmenu", (event) => event.preventDefault());
for (const id of ["strip", "offer"]) makeDraggable(byId(id), (moved, done) => invoke("drag", { moved, done }));
new ResizeObserver(() => board && fit()).observe(byId("card"));

await Promise.all([
  listen("board", ({ payload }) => {
    board = payload;
    draw();
  }),
  listen("standing", ({ payload }) => {
    standing = payload;
    draw();
  }),
  listen("notice", ({ payload }) => tell(payload)),
  listen("shortcuts", ({ payload }) => showShortcuts(payload)),
  listen("visible", ({ payload }) => document.body.classList.toggle("hidden", !payload)),
  listen("room", ({ payload: [upward, room] }) => {
    byId("card").classList.toggle("upward", upward);
    byId("card").style.setProperty("--room", `${room}px`);
  }),
  listen("wheel", ({ payload }) => byId("list").scrollBy(0, payload * NOTCH_PIXELS)),
  listen("pointer", ({ payload }) => pointAt(payload && document.elementFromPoint(payload[0], innerHeight - payload[1]))),
]);
const [first, isVisible] = await invoke("board");
document.body.classList.toggle("hidden", !isVisible);
board ??= first;
standing = await invoke("standing");
draw();
showShortcuts(await invoke("shortcuts"));
