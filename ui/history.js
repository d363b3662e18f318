// The panel's History page: past sessions by project, and the last exchange of one.

import { button, byId, copy, counted, dotted, element, input, plain, say, setText } from "./dom.js";
import { whenKeyIsUp } from "./keys.js";
import { age } from "./list.js";
import { STEPS, Scroller } from "./scroller.js";

/** @import { Past } from "./types" */
/** @typedef {{ past: Past } | { project: string, count: number } | { unfold: string, count: number }} Item */

const { invoke } = window.__TAURI__.core;
const ROW_HEIGHT = 40;
/** Of each project, until the user searches or asks for more. */
const NEWEST_SHOWN = 5;
const TYPING_PAUSE_MS = 250;

const [query, inText] = [input("past-query"), input("past-in-text")];
const route = /** @type {HTMLSelectElement} */ (byId("past-route"));
/** @type {Scroller<Item>} */
const list = new Scroller(byId("past-list"), ROW_HEIGHT, makeRow);
/** @type {{ past: Past, text: string }[]} Each with the text that a query looks in. */
let sessions = [];
/** @type {Past | undefined} */
let selected;
/** @type {Set<string>} */
const unfolded = new Set();
/** Writes the home folder as `~`. */
let short = (/** @type {string} */ folder) => folder;
let searches = 0;
let isSearching = false;
let typingTimer = 0;

/**
 * @param {Item} item
 * @param {number} index
 */
function makeRow(item, index) {
  if ("project" in item) {
    const name = element("b", "", item.project.split("/").pop() || item.project);
    return element("div", "project", name, element("span", "reason", short(item.project)), String(item.count));
  }
  if ("unfold" in item) {
    const more = element("button", "more dim", `${item.count} older…`);
    more.addEventListener("click", () => unfolded.add(item.unfold) && draw());
    return more;
  }
  const { past } = item;
  const title = element("span", "title", element("span", "name", past.title || past.id), ...(past.live ? [element("span", "ticket running", "running")] : []));
  const row = element("div", "entry", title, element("span", "age", age(past.updated_ms)), element("span", "reason", dotted(past.agent, past.match ?? "")));
  Object.assign(row, { id: `past-${index}`, role: "option", ariaSelected: String(past.path === selected?.path) });
  row.addEventListener("click", () => select(past));
  row.addEventListener("dblclick", () => open(null));
  return row;
}

function draw() {
  const words = inText.checked ? [] : plain(query.value).split(/\s+/).filter(Boolean);
  const found = sessions.filter(({ text }) => words.every((word) => text.includes(word))).map(({ past }) => past);
  /** @type {Map<string, Past[]>} */
  const projects = new Map();
  for (const past of found) (projects.get(past.cwd) ?? projects.set(past.cwd, []).get(past.cwd))?.push(past);
  list.show(
    [...projects].flatMap(([project, all]) => {
      const shown = query.value || unfolded.has(project) || all.length <= NEWEST_SHOWN + 1 ? all : all.slice(0, NEWEST_SHOWN);
      const rest = shown === all ? [] : [{ unfold: project, count: all.length - shown.length }];
      return [{ project, count: all.length }, ...shown.map((past) => ({ past })), ...rest];
    }),
  );
  if (!isSearching) setText(byId("past-count"), counted(found.length, "session"));
  setText(byId("past-nothing"), query.value ? "No session matches." : "Past sessions of Claude Code, Codex, pi, omp and Gemini CLI show here.");
  select(found.find((past) => past.path === selected?.path) ?? found[0]);
}

/** @param {Past | undefined} past */
async function select(past) {
  const isShown = past?.path === selected?.path && past?.updated_ms === selected?.updated_ms;
  selected = past;
  for (const [index, row] of list.rows) {
    const item = list.items[index];
    if ("past" in item) row.ariaSelected = String(item.past === past);
    if ("past" in item && item.past === past) query.setAttribute("aria-activedescendant", row.id);
  }
  [byId("past").hidden, byId("past-nothing").hidden] = [!past, Boolean(past)];
  if (!past) return;
  setText(byId("past-title"), past.title || past.id);
  setText(byId("past-where"), dotted(past.agent, short(past.cwd), new Date(past.updated_ms).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" })));
  setText(byId("past-id"), past.id);
  setText(byId("past-resume"), past.live ? "Jump to tab" : "Resume");
  byId("past-found").hidden = !past.match;
  setText(byId("past-match"), past.match ?? "");
  if (isShown) return;
  for (const id of ["past-user", "past-agent"]) setText(byId(id), "");
  const { user, agent } = await invoke("exchange", { id: past.id }).catch((why) => ({ user: "", agent: String(why) }));
  if (selected?.path !== past.path) return;
  setText(byId("past-user"), user || "—");
  setText(byId("past-agent"), agent || "—");
}

async function load() {
  const ours = ++searches;
  isSearching = true;
  const asked = invoke("history", { grep: inText.checked ? query.value.trim() : "" });
  const { found, agents, home, proxies } = await asked.finally(() => (isSearching &&= ours !== searches));
  if (ours !== searches) return;
  short = (folder) => (`${folder}/`.startsWith(`${home}/`) ? `~${folder.slice(home.length)}` : folder);
  sessions = found.map((past) => ({ past, text: plain([past.title, past.cwd, short(past.cwd), past.id].join("\n")) }));
  byId("past-new").replaceChildren(...agents.map((agent) => button(`New ${agent} here`, () => open(agent))));
  const routes = proxies.length ? [new Option("Its usual route", ""), ...["best", "direct", ...proxies].map((name) => new Option(`Through ${name}`, name))] : [];
  const chosen = route.value;
  route.replaceChildren(...routes);
  Object.assign(route, { hidden: !routes.length, value: proxies.includes(chosen) || ["best", "direct"].includes(chosen) ? chosen : "" });
  draw();
}

/** @param {string | null} agent With one, a new session in the selected one's folder. */
function open(agent) {
  const id = selected?.id;
  if (id) whenKeyIsUp(async () => say(await invoke("resume", { id, agent, proxy: route.value || null })));
}

/** @param {number} step */
function move(step) {
  const places = list.items.flatMap((item, index) => ("past" in item ? [{ index, past: item.past }] : []));
  const next = places[Math.max(0, Math.min(places.length - 1, places.findIndex(({ past }) => past === selected) + step))];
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
  if (inText.checked) typingTimer = setTimeout(load, TYPING_PAUSE_MS);
  else draw();
});
query.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter") open(null);
  if (!STEPS[event.key]) return;
  event.preventDefault();
  move(STEPS[event.key]);
});
inText.addEventListener("change", () => setShown(true));
list.frame.addEventListener("mousedown", (event) => event.preventDefault());
byId("past-resume").addEventListener("click", () => open(null));
byId("past-copy").addEventListener("click", async () => selected && copy(await invoke("resume_command", { id: selected.id })));
window.addEventListener("focus", () => byId("history").hidden || inText.checked || load());
window.__TAURI__.event.listen("searched", ({ payload: [done, total] }) => isSearching && setText(byId("past-count"), `Read ${done} of ${total}…`));
