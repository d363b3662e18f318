// The panel's Live page: the list, and one session in full.

import * as actions from "./actions.js";
import { byId, copy, dotted, element, input, say, setText } from "./dom.js";
import * as git from "./git.js";
import { whenKeyIsUp } from "./keys.js";
import { age, snoozeToggle } from "./list.js";
import { Picker } from "./picker.js";
import { poll } from "./poll.js";
import { makeTabs } from "./tabs.js";

/** @import { Action, Board } from "./types" */
/** @import { Detail } from "./tauri" */

const { invoke } = window.__TAURI__.core;
const REFRESH_MS = 2000;
const LONG_SNOOZE_SECONDS = 7200;
/** @type {Record<string, string>} */
const SOURCES = {
  declared: "what was declared",
  hook: "the agent's hooks",
  agent_file: "the agent's own file",
  process_table: "the process table",
  silence: "its silence since it started",
  nothing: "nothing, since its hooks do not run",
  owner: "its process",
};

const newName = input("new-name");
export const picker = new Picker(draw, ({ key }) => jump(key));
/** @type {Detail | null} */
let detail = null;
/** The session that the right side shows. */
let shownKey = "";
let isShown = false;
let showing = new AbortController();
const VIEWS = [
  { id: "view-actions", title: "Actions", follow: actions.follow },
  { id: "view-git", title: "Git & PR", follow: git.follow },
  { id: "view-why", title: "Why this status" },
];
let view = VIEWS[0];

/** @param {number} ms */
function span(ms) {
  if (ms < 60e3) return `${Math.round(ms / 1e3)} s`;
  return ms < 120 * 60e3 ? `${Math.round(ms / 60e3)} min` : `${Math.round(ms / 3600e3)} h`;
}

/** @param {Detail["timeline"]} timeline */
function drawTimeline(timeline) {
  const totals = { working: 0, waiting: 0, resting: 0 };
  const stretches = timeline.map(([began, kind], index) => {
    const length = Math.max(1, (timeline[index + 1]?.[0] ?? Date.now()) - began);
    totals[kind] += length;
    const stretch = element("span", kind);
    stretch.style.flexGrow = String(length);
    return stretch;
  });
  byId("timeline").replaceChildren(...stretches);
  const { working, waiting, resting } = totals;
  const sentence = `Last ${span(working + waiting + resting)}: ${span(working)} working, ${span(waiting)} waiting for you`;
  setText(byId("totals"), timeline.length ? sentence : "No changes yet");
}

function draw() {
  const tile = picker.selected;
  byId("detail").hidden = !tile;
  byId("nothing").hidden = Boolean(tile);
  if ((tile?.key ?? "") !== shownKey) {
    [shownKey, detail, newName.hidden] = [tile?.key ?? "", null, true];
    follow();
  }
  if (!tile) return;
  setText(byId("name"), tile.name);
  setText(byId("where"), dotted(detail?.agent ?? "", tile.remote ? `runs in ${tile.remote}` : "", tile.folder, tile.branch, detail?.terminal ?? ""));
  setText(byId("usage"), detail?.usage ?? "");
  setText(byId("state"), tile.state);
  setText(byId("since"), `${tile.group === "snoozed" ? "· unchanged for" : "for"} ${span(Date.now() - tile.since_ms)}`);
  setText(byId("reason"), tile.reason);
  byId("to-network").hidden = !tile.cut_off;
  byId("need").style.setProperty("--color", tile.color);
  byId("actions").hidden = !tile.tty;
  setText(byId("snooze"), snoozeToggle(tile).label);
  setText(byId("ticket"), `Open ${tile.ticket}`);
  byId("ticket").hidden = !tile.ticket_url;
  byId("resume").toggleAttribute("disabled", !detail?.resume_command);
  byId("follow").hidden = !picker.picked;
  drawTimeline(detail?.timeline ?? []);
  setText(byId("decided"), detail ? `Decided by ${SOURCES[detail.decided_by]}.` : tile.tty ? "" : "This session has no tab.");
  drawEvidence(detail?.evidence ?? []);
}

/** @param {Detail["evidence"]} evidence Its cells are kept, so that text that is selected in one stays so. */
function drawEvidence(evidence) {
  const table = byId("evidence");
  while (table.children.length > evidence.length) table.lastChild?.remove();
  evidence.forEach(({ source, says, age_ms }, index) => {
    const line = table.children[index] ?? table.appendChild(element("p", "", ...["dim", "dim", ""].map((name) => element("span", name))));
    [age(Date.now() - age_ms), SOURCES[source], says].forEach((text, cell) => setText(line.children[cell], text));
  });
}

/** Starts asking about what is in sight, and stops asking about what was. */
function follow() {
  showing.abort();
  showing = new AbortController();
  const [key, { signal }] = [shownKey, showing];
  if (!key || !isShown) return;
  const take = (/** @type {Detail | null} */ answer) => {
    detail = answer;
    picker.draw();
  };
  // It fails for a session that has no tab or has just ended, and the page says both already.
  poll(signal, REFRESH_MS, () => invoke("detail", { key }), take, () => take(null));
  view.follow?.(key, signal);
}

/** @param {string} key */
function jump(key) {
  whenKeyIsUp(() => invoke("jump", { key }));
}

/** @param {Action} action */
async function act(action) {
  say("");
  await invoke("act", { key: shownKey, action });
}

/** @type {Record<string, () => unknown>} */
const BUTTONS = {
  jump: () => jump(shownKey),
  snooze: () => act(snoozeToggle(picker.selected).action),
  "snooze-long": () => act({ snooze: LONG_SNOOZE_SECONDS }),
  park: () => act("park"),
  clear: () => act("clear"),
  ticket: () => invoke("open_ticket", { key: shownKey }),
  follow: () => picker.startOver(null),
  rename() {
    // Or following the tab in front could change whose name this is.
    picker.pick(shownKey);
    Object.assign(newName, { hidden: false, value: picker.selected?.name ?? "" });
    newName.focus();
    newName.select();
  },
  resume: () => copy(detail?.resume_command ?? ""),
};

/** @param {boolean} shown */
export function setShown(shown) {
  isShown = shown;
  follow();
  if (shown) byId("search").focus();
}

/** @param {Board | null} board */
function take(board) {
  [picker.tiles, picker.followed] = [board?.tiles ?? [], board?.front ?? null];
  picker.draw();
}

export async function start() {
  makeTabs(byId("views"), VIEWS, (chosen) => {
    view = VIEWS[chosen];
    follow();
  })(0);
  for (const [id, press] of Object.entries(BUTTONS)) byId(id).addEventListener("click", press);
  byId("search").addEventListener("keydown", ({ key }) => key === "Escape" && picker.startOver(null));
  newName.addEventListener("keydown", async ({ key, isComposing }) => {
    if (isComposing || (key !== "Enter" && key !== "Escape")) return;
    if (key === "Enter") await act({ rename: newName.value });
    newName.hidden = true;
    byId("search").focus();
  });
  await window.__TAURI__.event.listen("board", ({ payload }) => take(payload));
  take((await invoke("board"))[0]);
}
