// The panel's History page: past sessions by project, and the last exchange of one.

import { VIEWER, invoke, listen } from "./backend.js";
import { button, byId, copy, drawIfChanged, element, fill, input, onClicks, setText, setTexts } from "./dom.js";
import { isComposing, whenKeyIsUp } from "./keys.js";
import { prose } from "./inbox/prose.js";
import { UNTITLED, age, counted, dateAndTime, dotted, lastName, listed, withTilde } from "./logic/format.js";
import { byProject, keyOf, matching, searchText } from "./logic/history.js";
import { STEPS, nearest } from "./logic/lists.js";
import { resume } from "./resume.js";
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
/** @type {Listing["agent_names"]} */
let agentNames = {};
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
    const path = element("span", "reason", item.hasNamesake && withTilde(item.project, home));
    return element("div", "project", element("b", "", lastName(item.project)), path, `${item.count}`);
  }
  if ("unfold" in item) {
    return button(`${item.count} older…`, () => unfolded.add(item.unfold) && draw(), { className: "more dim" });
  }
  const { past } = item;
  const running = past.live && element("span", "ticket added", "running");
  const title = element("span", "title", element("span", "name", past.title || UNTITLED), running);
  const about = element("span", "reason", dotted(agentNames[past.agent], past.match));
  const row = element("div", "entry", title, element("span", "age", age(past.updated_ms)), about);
  Object.assign(row, { id: `past-${index}`, role: "option", ariaSelected: String(keyOf(past) === keyOf(selected)) });
  row.addEventListener("click", () => select(past));
  row.addEventListener("dblclick", () => open(null));
  return row;
}

function draw() {
  // What still runs is on the Live page, unless it is looked for.
  const found = matching(sessions, query.value, searched).filter(({ live }) => query.value || !live);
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
  setTexts({ "past-title": past.title || UNTITLED, "past-match": past.match });
  setText("past-where", dotted(lastName(past.cwd), agentNames[past.agent], dateAndTime(past.updated_ms)));
  byId("past-where").title = withTilde(past.cwd, home);
  setText("past-resume", past.live ? "Jump to tab" : "Resume");
  byId("past-found").hidden = !past.match;
  if (isShown) return;
  setTexts({ "past-user": "", "past-agent": "" });
  const drawn = await invoke("past_card", { id: past.id }).catch(String);
  if (keyOf(selected) !== keyOf(past)) return;
  if (typeof drawn === "string") return setText("past-agent", drawn);
  setText("past-user", drawn.card.prompt);
  fill("past-agent", drawn.card.problem ?? prose(drawn.answer));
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
  [agentNames, isListStale] = [listing.agent_names, false];
  const option = (/** @type {string} */ agent) => new Option(agentNames[agent] ?? agent, agent);
  drawIfChanged("past-agents", listing.startable, (all) => all.map(option));
  byId("past-new").hidden = byId("past-agents").hidden = !listing.startable.length;
  drawRoutes(listing.proxies);
  draw();
}

/** Asks for one thing at a time, since the app gives up a listing when it is asked for another. */
async function search() {
  const [ours, words] = [++searches, query.value.trim()];
  isSearching = true;
  try {
    const all = isListStale && (await invoke("history", { query: "", viewer: VIEWER }));
    if (ours !== searches) return;
    if (all) showAll(all);
    const found = words ? (await invoke("history", { query: words, viewer: VIEWER })).found : [];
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
  if (id) whenKeyIsUp(() => resume(id, { agent, proxy: route.value || null }));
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
  if (isComposing(event)) return;
  if (event.key === "Enter") open(null);
  if (!STEPS[event.key]) return;
  event.preventDefault();
  move(STEPS[event.key]);
});
list.frame.addEventListener("mousedown", (event) => event.preventDefault());
onClicks({
  "past-resume": () => open(null),
  "past-new": () => open(input("past-agents").value),
  "past-copy": async () => selected && copy(invoke("resume_command", { id: selected.id })),
});
window.addEventListener("focus", () => byId("history").hidden || query.value || load());
listen({ searched: ([done, total]) => isSearching && setText("past-count", `Read ${done} of ${total}…`) });
