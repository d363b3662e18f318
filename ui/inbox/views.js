// Actions, Git and "Why this status", which open in the place of the last exchange. Each is read only while it shows.

import { invoke } from "../backend.js";
import { byId, element, fill } from "../dom.js";
import { counted } from "../logic/format.js";
import { Polls } from "../poll.js";
import * as calls from "./calls.js";
import * as git from "./git.js";
import { keyCap, keyedButton } from "./layout.js";
import * as why from "./why.js";

/** @import { Repository } from "../types" */

const CHANGES_PAUSE_MS = 15e3;
/** No git is run for a row that the user only passes over. */
const PASSING_MS = 200;

const VIEWS = { "view-actions": calls.follow, "view-git": git.follow, "view-why": why.follow };
/** @typedef {keyof typeof VIEWS} View */

const polls = new Polls();
const changes = element("span", "");
const links = {
  "view-actions": keyedButton("Actions", "e", () => toggle("view-actions"), "opens"),
  "view-git": keyedButton("", "g", () => toggle("view-git"), "opens"),
  "view-why": keyedButton("Why this status", "", () => toggle("view-why"), "opens"),
};
/** @type {View | null} It stays open from one session to the next. */
let open = null;
let shownKey = "";

function draw() {
  for (const [id, follow] of Object.entries(VIEWS)) {
    const isOpen = id === open && shownKey !== "";
    byId(id).hidden = !isOpen;
    links[/** @type {View} */ (id)].ariaExpanded = String(isOpen);
    follow(isOpen ? shownKey : "");
  }
  links["view-why"].hidden = open !== "view-why";
  byId("said").hidden = open !== null && shownKey !== "";
  byId("links").classList.toggle("past", !shownKey);
}

/** @param {Repository | null} repository */
function drawChanges(repository) {
  const count = repository?.branch_change?.file_count ?? repository?.change_count;
  if (!count) return fill(changes, "Git & PR");
  const { added, removed } = (repository?.branch_change ?? repository)?.lines ?? {};
  const size = [added && element("span", "added", ` +${added}`), removed && element("span", "removed", ` −${removed}`)];
  fill(changes, `${counted(count, "file")} changed`, ...size);
}

/** @param {string} key With an empty one, nothing is asked. */
export function follow(key) {
  shownKey = key;
  polls.stop();
  drawChanges(null);
  const ask = () => invoke("repository", { key });
  if (key) polls.start(CHANGES_PAUSE_MS, ask, drawChanges, () => drawChanges(null), PASSING_MS);
  draw();
}

/** @param {View} view */
export function toggle(view) {
  open = open === view ? null : view;
  draw();
}

/** Returns whether one was open. */
export function close() {
  const wasOpen = open !== null;
  if (open) toggle(open);
  return wasOpen;
}

/** What the keys scroll. */
export const scrolled = () => byId(byId("said").hidden && open ? open.replace("view-actions", "calls") : "said");

links["view-git"].prepend(changes);
links["view-git"].ariaLabel = "Git & PR";
fill("links", ...Object.values(links), element("span", { id: "read-on" }, "Read on", keyCap("ArrowDown")));
