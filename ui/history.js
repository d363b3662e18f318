// The panel's History page: past sessions by project, and the last exchange of one.

import { invoke, listen } from "./backend.js";
import { button, byId, copy, element, fill, input, onClicks, say, setText, setTexts } from "./dom.js";
import { whenKeyIsUp } from "./keys.js";
import { age, counted, dotted, listed, withTilde } from "./logic/format.js";
import { byProject, keyOf, matching, searchText } from "./logic/history.js";
import { STEPS, nearest } from "./logic/lists.js";
import { Scroller } from "./scroller.js";

/** @import { Item } from "./logic/history.js" */
/** @import { Listing, Past } from "./types" */

const ROW_HEIGHT = 40;
const TYPING_PAUSE_MS = 250;

const query = input("past-query");
const route = /** @type {HTMLSelectElement} */ (byId("past-route"));
/** @type {Scroller<Item>} */
const list = new Scroller(byId("past-list"), ROW_HEIGHT, makeRow);
/** @type {{ past: Past, text: string }[]} A query looks in the text. */
let sessions = [];
/** @type {Past[]} What the app has found for the query. */
let searched = [];
/** @type {Past | undefined} */
let selected;
/** @type {Set<string>} */
const unfolded = new Set();
let home = "";
let introduction = "";
let searches = 0;
let isSearching = false;
let isListStale = true;
let typingTimer = 0;

/**
 * @param {Item} item
 * @param {number} index
 */
function makeRow(item, index) {
  if ("project" in item) {
    const name = element("b", "", item.project.split("/").pop() || item.project);
    return element("div", "project", name, element("span", "reason", withTilde(item.project, home)), `${item.count}`);
  }
  if ("unfold" in item) {
    return button(`${item.count} older…`, () => unfolded.add(item.unfold) && draw(), { className: "more dim" });
  }
  const { past } = item;
  const running = past.live && element("span", "ticket added", "running");
  const title = element("span", "title", element("span", "name", past.title || past.id), running);
  const about = element("span", "reason", dotted(past.agent, past.match));
  const row = element("div", "entry", title, element("span", "age", age(past.updated_ms)), about);
  Object.assign(row, { id: `past-${index}`, role: "option", ariaSelected: String(keyOf(past) === keyOf(selected)) });
  row.addEventListener("click", () => select(past));
  row.addEventListener("dblclick", () => open(null));
  return row;
}

function draw() {
  const found = matching(sessions, query.value, searched);
  list.show(byProject(found, (project) => query.value !== "" || unfolded.has(project)));
  setText("past-count", isSearching ? "Searching…" : counted(found.length, "session"));
  setText("past-nothing", isSearching ? "" : query.value ? "No session matches." : introduction);
  select(found.find((past) => keyOf(past) === keyOf(selected)) ?? found[0]);
}

/** @param {Past | undefined} past */
async function select(past) {
  const isShown = keyOf(past) === keyOf(selected) && past?.updated_ms === selected?.updated_ms;
  selected = past;
  for (const [index, row] of list.rows) {
    const item = list.items[index];
    if ("past" in item) row.ariaSelected = String(item.past === past);
    if ("past" in item && item.past === past) query.setAttribute("aria-activedescendant", row.id);
  }
  [byId("past").hidden, byId("past-nothing").hidden] = [!past, Boolean(past)];
  if (!past) return;
  const updated = new Date(past.updated_ms).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  setTexts({ "past-title": past.title || past.id, "past-id": past.id, "past-match": past.match });
  setText("past-where", dotted(past.agent, withTilde(past.cwd, home), updated));
  setText("past-resume", past.live ? "Jump to tab" : "Resume");
  byId("past-found").hidden = !past.match;
  if (isShown) return;
  setTexts({ "past-user": "", "past-agent": "" });
  const { user, agent } = await invoke("exchange", { id: past.id }).catch((why) => ({ user: "", agent: String(why) }));
  if (keyOf(selected) === keyOf(past)) setTexts({ "past-user": user || "—", "past-agent": agent || "—" });
}

/** @param {string[]} proxies */
function drawRoutes(proxies) {
  const [chosen, names] = [route.value, proxies.length ? ["best", "direct", ...proxies] : []];
  fill(route, new Option("Its usual route", ""), ...names.map((name) => new Option(`Through ${name}`, name)));
  Object.assign(route, { hidden: !names.length, value: names.includes(chosen) ? chosen : "" });
}

/** @param {Listing} listing */
function showAll(listing) {
  [home, introduction] = [listing.home, `Past sessions of ${listed(listing.with_history)} show here.`];
  sessions = listing.found.map((past) => ({ past, text: searchText(past, home) }));
  isListStale = false;
  fill("past-new", ...listing.startable.map((agent) => button(`New ${agent} here`, () => open(agent))));
  drawRoutes(listing.proxies);
  draw();
}

/** Asks for one thing at a time, since the app gives up a listing when it is asked for another. */
async function search() {
  const [ours, words] = [++searches, query.value.trim()];
  isSearching = true;
  try {
    const all = isListStale && (await invoke("history", { query: "" }));
    if (ours !== searches) return;
    if (all) showAll(all);
    const found = words ? (await invoke("history", { query: words })).found : [];
    if (ours === searches) searched = found;
  } finally {
    // The page stays in its search if a newer one has begun meanwhile.
    isSearching &&= ours !== searches;
    if (!isSearching) draw();
  }
}

function load() {
  isListStale = true;
  search();
}

/** @param {string | null} agent With one, a new session starts in the selected one's folder. */
function open(agent) {
  const id = selected?.id;
  if (id) whenKeyIsUp(async () => say(await invoke("resume", { id, agent, proxy: route.value || null })));
}

/** @param {number} step */
function move(step) {
  const places = list.items.flatMap((item, index) => ("past" in item ? [{ index, past: item.past }] : []));
  const next = nearest(places, places.findIndex(({ past }) => past === selected) + step);
  if (!next) return;
  list.reveal(next.index);
  select(next.past);
}

/** @param {boolean} isShown */
export function setShown(isShown) {
  if (!isShown) return;
  query.focus();
  load();
}

query.addEventListener("input", () => {
  clearTimeout(typingTimer);
  list.frame.scrollTop = 0;
  // What is found for the old query no longer counts.
  [searched, searches, isSearching] = [[], searches + 1, true];
  typingTimer = setTimeout(search, query.value.trim() ? TYPING_PAUSE_MS : 0);
  draw();
});
query.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter") open(null);
  if (!STEPS[event.key]) return;
  event.preventDefault();
  move(STEPS[event.key]);
});
list.frame.addEventListener("mousedown", (event) => event.preventDefault());
onClicks({
  "past-resume": () => open(null),
  "past-copy": async () => selected && copy(invoke("resume_command", { id: selected.id })),
});
window.addEventListener("focus", () => byId("history").hidden || query.value || load());
listen({ searched: ([done, total]) => isSearching && setText("past-count", `Read ${done} of ${total}…`) });
