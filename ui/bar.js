// The bar. The app pushes each new board; the page never asks again.

import { byId, dotted, listed, setText } from "./dom.js";
import { makeDraggable } from "./drag.js";
import { drawList, toggleGroup } from "./list.js";
import { drawStrip } from "./strip.js";

/** @import { Board } from "./types" */

const { invoke } = window.__TAURI__.core;
const { listen } = window.__TAURI__.event;
const NOTICE_MS = 8000;
const AGES_MS = 20000;

/** @type {Board | null} */
let board = null;
/** @type {Element | null} What the pointer is over. */
let hovered = null;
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
  showIfAny("offer", offer ? `${listed(offer.agents)} ${offer.is_repair ? "lost Dotbar's hooks" : "found"}` : "", "offer-text");
  setText(byId("connect"), offer?.is_repair ? "Repair…" : "Connect…");
  showIfAny("notice", notice || (problem ?? ""));
  byId("card").classList.toggle("wide", isOpen || !byId("notice").hidden);
  byId("list").hidden = !isOpen;
  if (isOpen) drawList(tiles, !reorder && byId("list").contains(hovered));

  const key = byId("dots").contains(hovered) ? sessionAt(hovered)?.dataset.key : undefined;
  const named = tiles.find((tile) => tile.key === key);
  showIfAny("caption", named ? dotted(named.name, named.ticket) : "", "caption-name");
  setText(byId("caption-reason"), named ? named.reason || named.state : "");
  fit();
}

function fit() {
  const { width, height } = byId("card").getBoundingClientRect();
  const strip = byId(byId("strip").hidden ? "offer" : "strip").offsetHeight + 2;
  const content = { width: Math.ceil(width), height: Math.ceil(height), strip };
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
}

/** @param {string} message */
function tell(message) {
  notice = message;
  clearTimeout(noticeTimer);
  if (message) noticeTimer = setTimeout(() => tell(""), NOTICE_MS);
  draw();
}

byId("count").addEventListener("click", () => setOpen(!isOpen));
byId("notice").addEventListener("click", () => tell(""));
byId("connect").addEventListener("click", () => invoke("open_connect"));
byId("later").addEventListener("click", () => {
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
  } else if (key) {
    invoke(target.closest("[data-link]") ? "open_ticket" : "jump", { key });
    tell("");
    setOpen(false);
  }
});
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
  listen("notice", ({ payload }) => tell(payload)),
  listen("visible", ({ payload }) => document.body.classList.toggle("hidden", !payload)),
  listen("room", ({ payload: [upward, room] }) => {
    byId("card").classList.toggle("upward", upward);
    byId("card").style.setProperty("--room", `${room}px`);
  }),
  listen("pointer", ({ payload }) => pointAt(payload && document.elementFromPoint(payload[0], innerHeight - payload[1]))),
]);
const [first, isVisible] = await invoke("board");
document.body.classList.toggle("hidden", !isVisible);
board ??= first;
draw();
