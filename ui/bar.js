// The bar. The app pushes each new board; the page never asks again.

import { invoke, listen } from "./backend.js";
import { followBoard } from "./board.js";
import { byId, element, onClicks, setText, turnWheel } from "./dom.js";
import { makeDraggable } from "./drag.js";
import { whenKeyIsUp } from "./keys.js";
import * as leftovers from "./leftovers.js";
import { drawList, toggleGroup } from "./list.js";
import { counted, dotted, listed } from "./logic/format.js";
import { withIncidents } from "./logic/incidents.js";
import { parkToggle, snoozeToggle } from "./logic/sessions.js";
import { drawStrip } from "./strip.js";

/** @import { Board, BoundShortcuts, Offer, AutosaveStatus } from "./types" */

const NOTICE_MS = 8000;
const AGES_MS = 20000;
const OFFER_BUTTONS = { connect: "Connect…", repair: "Repair…", update: "Update…", consent: "Allow" };
const [snooze, park, card] = ["", "", "Open card"].map((text) => element("button", "button", text));
/** There is one set of buttons, which goes to the row under the pointer. */
const actions = element("span", { id: "row-actions" }, snooze, park, card);

/** @type {Board | null} */
let board = null;
/** @type {Element | null} The pointer is over this. */
let hovered = null;
/** @type {AutosaveStatus} Autosave has this to say. */
let autosave = { offer: null, problem: null };
let consentTerminal = "";
let isOpen = false;
/** The user said "not now" to this offer. */
let declined = "";
let notice = "";
/** @type {{ key: string, receipt: string } | null} The last action, which can be undone while the list stays open. */
let done = null;
let noticeTimer = 0;
let agesTimer = 0;
let fitted = "";
/** @type {Promise<unknown> | undefined} */
let fitting;

/** @param {EventTarget | null} target */
function sessionAt(target) {
  return target instanceof Element ? /** @type {HTMLElement | null} */ (target.closest("[data-key]")) : null;
}

/** @type {(id: string, text: string, textId?: string) => void} The text goes into the part itself, or into `textId`. */
function showIfAny(id, text, textId = id) {
  byId(id).hidden = !text;
  setText(textId, text);
}

/** @returns {import("./logic/sessions.js").Entry[]} */
const rows = () => (board ? withIncidents(board, () => false) : []);

/** @param {Offer} offer */
function offerText({ kind, agents }) {
  if (kind === "connect") return `${listed(agents)} found`.trim();
  if (kind === "repair") return `${listed(agents)} lost Dotbar's hooks`;
  if (kind === "update") return `${listed(agents)}: Dotbar's setup is outdated`;
  return `May Dotbar ask ${consentTerminal} which tab is in front? Then a visit marks a turn seen, that tab does not notify, and autosave keeps your splits. macOS will ask you too.`;
}

/** @param {boolean} [reorder] It moves the rows even if the pointer is over the list. */
function draw(reorder = false) {
  if (!board) return;
  const { tiles, problem } = board;
  const offer = JSON.stringify(board.offer) === declined ? null : board.offer;
  byId("strip").hidden = offer !== null && tiles.length === 0;
  drawStrip(board);
  byId("count").setAttribute("aria-expanded", String(isOpen));
  showIfAny("offer", offer ? offerText(offer) : "", "offer-text");
  setText("connect", OFFER_BUTTONS[offer?.kind ?? "connect"]);
  byId("offer").classList.toggle("explained", offer?.kind === "consent" || offer?.kind === "update");
  document.body.classList.toggle("still", !board.pulses);
  showIfAny("notice", notice || (problem ?? autosave.problem ?? ""));
  showIfAny("desk", autosave.offer ? `Restore ${counted(autosave.offer.sessions, "session")}` : "", "restore");
  byId("card").classList.toggle("wide", isOpen || !byId("notice").hidden);
  byId("list").hidden = byId("footer").hidden = !isOpen;
  showIfAny("done", done?.receipt ?? "", "done-text");
  if (isOpen) drawList(rows(), !reorder && byId("list").contains(hovered));
  const isPointed = (/** @type {{ key: string }} */ { key }) => key === sessionAt(hovered)?.dataset.key;
  const row = hovered?.matches(".row") ? rows().find(isPointed) : undefined;
  setText(snooze, snoozeToggle(row).label);
  setText(park, parkToggle(row).label);
  snooze.hidden = park.hidden = !(row?.tty || row?.incident);
  if (!row) actions.remove();
  else if (actions.parentElement !== hovered) hovered?.append(actions);

  const named = byId("dots").contains(hovered) ? tiles.find(isPointed) : undefined;
  showIfAny("caption", named ? dotted(named.remote, named.name, named.project, named.ticket) : "", "caption-name");
  setText("caption-reason", named ? named.reason || named.state : "");
  fit();
}

/** Tells the app what size the window needs, when that has changed. */
function fit() {
  const { width, height } = byId("card").getBoundingClientRect();
  const strip = byId(byId("strip").hidden ? "offer" : "strip").offsetHeight + 2;
  const content = { width: Math.ceil(width), height: Math.ceil(height), strip, is_open: isOpen };
  if (fitted !== JSON.stringify(content)) fitting = invoke("fit", { content });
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
  [isOpen, done] = [open, null];
  leftovers.follow(open ? draw : null);
  clearInterval(agesTimer);
  if (open) agesTimer = setInterval(() => draw(), AGES_MS);
  draw(true);
  // The arrow keys then scroll it.
  if (open) byId("list").focus();
}

/** @param {() => unknown} [next] It opens what takes the list's place. */
function close(next) {
  whenKeyIsUp(async () => {
    setOpen(false);
    // A bar that gave up the keyboard later would be the window to get it back when that one closes.
    await fitting?.catch(() => {});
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

/** @type {(key: string, toggle: typeof parkToggle) => Promise<void>} */
async function act(key, toggle) {
  const row = rows().find((its) => its.key === key);
  const { action, receipt } = toggle(row);
  await invoke("act", { key, action });
  if (isOpen) done = { key, receipt: `${receipt}: ${row?.name}` };
  draw();
}

/** @param {"yes" | "no"} value It is saved only if the bar is asking for consent, and the result says so. */
function answerConsent(value) {
  const isAsked = board?.offer?.kind === "consent";
  if (isAsked) invoke("save_setting", { name: "front.ask_iterm", value }).catch(tell);
  return isAsked;
}

/** @param {BoundShortcuts} shortcuts */
function showShortcuts({ next, find, problems }) {
  setText("next", next ? `${next} next` : "Next");
  setText("find", find ? `${find} Inbox` : "Inbox");
  if (problems.length) tell(problems.join(" "));
}

onClicks({
  count: () => (isOpen ? close() : setOpen(true)),
  notice: () => tell(""),
  next: () => close(() => invoke("next")),
  find: () => close(() => invoke("open_inbox", { key: null })),
  panel: () => close(() => invoke("open_panel", { page: null, key: null })),
  connect: () => answerConsent("yes") || invoke("open_connect"),
  restore: () => invoke("open_panel", { page: "snapshots", key: autosave.offer?.name ?? null }),
  dismiss: () => invoke("dismiss_desk").catch(tell),
  undo() {
    if (done) invoke("undo", { key: done.key }).catch(tell);
    done = null;
    draw();
  },
  later() {
    answerConsent("no");
    declined = JSON.stringify(board?.offer);
    draw();
  },
});
byId("card").addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const heading = target.closest(".group");
  const key = sessionAt(target)?.dataset.key;
  if (heading instanceof HTMLElement) {
    toggleGroup(heading);
    draw(true);
  } else if (key && (target === snooze || target === park)) {
    act(key, target === park ? parkToggle : snoozeToggle).catch(tell);
  } else if (key) {
    tell("");
    if (target === card) close(() => invoke("open_inbox", { key }));
    else if (target.matches(".to-network")) close(() => invoke("open_panel", { page: "network", key }));
    else close(() => invoke(target.closest("[data-link]") ? "open_ticket" : "jump", { key }));
  }
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && close());
// A list that has lost the keyboard would invite an Esc that goes to an agent.
window.addEventListener("blur", () => setOpen(false));
document.addEventListener("mousemove", (event) => event.buttons || pointAt(/** @type {Element} */ (event.target)));
document.documentElement.addEventListener("mouseleave", () => pointAt(null));
document.addEventListener("contextmenu", (event) => event.preventDefault());
for (const id of ["strip", "offer"]) makeDraggable(byId(id), (moved, done) => invoke("drag", { moved, done }));
new ResizeObserver(() => board && fit()).observe(byId("card"));

await listen({
  autosave(latest) {
    autosave = latest;
    draw();
  },
  notice: tell,
  shortcuts: showShortcuts,
  bar_visible: (isVisible) => document.body.classList.toggle("hidden", !isVisible),
  room([upward, room]) {
    byId("card").classList.toggle("upward", upward);
    byId("card").style.setProperty("--room", `${room}px`);
  },
  wheel: turnWheel,
  pointer: (at) => pointAt(at && document.elementFromPoint(at[0], innerHeight - at[1])),
});
const first = await followBoard((latest) => {
  board = latest;
  draw();
});
document.body.classList.toggle("hidden", !first.shows_bar);
consentTerminal = first.consent_terminal;
autosave = await invoke("autosave_status");
draw();
showShortcuts(await invoke("shortcuts"));
