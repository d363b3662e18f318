// The panel's Live page: the list, and one session in full.

import { invoke, listen } from "./backend.js";
import * as calls from "./calls.js";
import { byId, copy, element, fill, input, onClicks, say, setText, setTexts } from "./dom.js";
import * as git from "./git.js";
import { whenKeyIsUp } from "./keys.js";
import { age, dotted, duration } from "./logic/format.js";
import { measureTimeline, snoozeToggle } from "./logic/sessions.js";
import { Picker } from "./picker.js";
import { Polls } from "./poll.js";
import { makeTabs } from "./tabs.js";

/** @import { Action, Board, Detail } from "./types" */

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
export const picker = new Picker(({ key }) => jump(key), draw);
/** @type {Detail | null} */
let detail = null;
/** The right side shows this session. */
let shownKey = "";
let isShown = false;
const polls = new Polls();
const VIEWS = [
  { id: "view-actions", title: "Actions", follow: calls.follow },
  { id: "view-git", title: "Git & PR", follow: git.follow },
  { id: "view-why", title: "Why this status" },
];
let view = VIEWS[0];

/** @param {Detail["timeline"]} timeline */
function drawTimeline(timeline) {
  const { stretches, summary } = measureTimeline(timeline);
  const bars = stretches.map(({ kind }) => element("span", kind));
  bars.forEach((bar, index) => (bar.style.flexGrow = String(stretches[index].length)));
  fill("timeline", ...bars);
  setText("totals", summary);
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
  const { name, state, reason, remote, folder, branch } = tile;
  setTexts({
    name,
    state,
    reason,
    usage: detail?.usage,
    snooze: snoozeToggle(tile).label,
    ticket: `Open ${tile.ticket}`,
  });
  setText("where", dotted(detail?.agent, remote && `runs in ${remote}`, folder, branch, detail?.terminal));
  setText("since", `${tile.group === "snoozed" ? "· unchanged for" : "for"} ${duration(Date.now() - tile.since_ms)}`);
  byId("to-network").hidden = !tile.cut_off;
  byId("need").style.setProperty("--color", tile.color);
  byId("actions").hidden = !tile.tty;
  byId("ticket").hidden = !tile.ticket_url;
  byId("resume").toggleAttribute("disabled", !detail?.resume_command);
  byId("follow").hidden = !picker.picked;
  drawTimeline(detail?.timeline ?? []);
  setText("decided", detail ? `Decided by ${SOURCES[detail.decided_by]}.` : tile.tty ? "" : "This session has no tab.");
  drawEvidence(detail?.evidence ?? []);
}

/** @param {Detail["evidence"]} evidence Its cells are kept, so that text that is selected in one stays so. */
function drawEvidence(evidence) {
  const table = byId("evidence");
  while (table.children.length > evidence.length) table.lastChild?.remove();
  evidence.forEach(({ source, says, age_ms }, index) => {
    if (!table.children[index])
      table.append(element("p", "", ...["dim", "dim", ""].map((tone) => element("span", tone))));
    const texts = [age(Date.now() - age_ms), SOURCES[source], says];
    table.children[index].querySelectorAll("span").forEach((cell, column) => setText(cell, texts[column]));
  });
}

/** Starts asking about what is in sight, and stops asking about what was. */
function follow() {
  const key = isShown ? shownKey : "";
  polls.stop();
  for (const other of VIEWS) other.follow?.(other === view ? key : "");
  if (!key) return;
  const take = (/** @type {Detail | null} */ answer) => {
    detail = answer;
    picker.draw();
  };
  // The request fails for a session that has no tab or has just ended, and the page says both already.
  const ask = () => invoke("detail", { key });
  polls.start(REFRESH_MS, ask, take, () => take(null));
}

/** @param {string} key */
const jump = (key) => whenKeyIsUp(() => invoke("jump", { key }));

/** @param {Action} action */
async function act(action) {
  say("");
  await invoke("act", { key: shownKey, action });
}

onClicks({
  jump: () => jump(shownKey),
  snooze: () => act(snoozeToggle(picker.selected).action),
  "snooze-long": () => act({ snooze: LONG_SNOOZE_SECONDS }),
  park: () => act("park"),
  clear: () => act("clear"),
  ticket: () => invoke("open_ticket", { key: shownKey }),
  follow: () => picker.startOver(null),
  rename() {
    // The session is picked, so that following the tab in front cannot change whose name this is.
    picker.pick(shownKey);
    Object.assign(newName, { hidden: false, value: picker.selected?.name ?? "" });
    newName.focus();
    newName.select();
  },
  resume: () => copy(detail?.resume_command ?? ""),
});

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
  byId("search").addEventListener("keydown", ({ key }) => key === "Escape" && picker.startOver(null));
  newName.addEventListener("keydown", async ({ key, isComposing }) => {
    if (isComposing || (key !== "Enter" && key !== "Escape")) return;
    if (key === "Enter") await act({ rename: newName.value });
    newName.hidden = true;
    byId("search").focus();
  });
  await listen({ board: take });
  take((await invoke("board")).board);
}
