// The rows, by urgency.

import { byId, dotted, element, setChildren, setText } from "./dom.js";
import { drawDot } from "./dot.js";

/** @import { Group, Tile } from "./types" */
/** @typedef {{ selected?: string, isFiltered: boolean }} Choice In a list that the user picks from. */

/** @type {[Group, string][]} */
const HEADINGS = [
  ["needs", "Needs you"],
  ["finished", "Finished"],
  ["working", "Working"],
  ["snoozed", "Snoozed"],
  ["parked", "Parked"],
  ["idle", "Idle"],
  ["not_connected", "Not connected"],
];
/** @type {[number, string][]} */
const UNITS = [[86400, "d"], [3600, "h"], [60, "m"]];
/** A list this short has room for its idle rows. */
const SHORT_LIST = 6;
const SNOOZE_MINUTES = 15;

/** @param {Tile | null | undefined} tile */
export function snoozeToggle(tile) {
  if (tile?.group === "snoozed") return { label: "Wake", action: { snooze: 0 } };
  return { label: `Snooze ${SNOOZE_MINUTES}m`, action: { snooze: SNOOZE_MINUTES * 60 } };
}

/** @type {Map<string, Row>} */
let rows = new Map();
/** @type {Map<Group, HTMLElement>} */
const headings = new Map();
/** @type {Map<Group, boolean>} The groups that the user has folded or unfolded. */
const folded = new Map();
const empty = element("p", "empty dim");

/** @param {number} sinceMs */
export function age(sinceMs) {
  const seconds = (Date.now() - sinceMs) / 1000;
  const unit = UNITS.find(([length]) => seconds >= length);
  return unit ? `${Math.floor(seconds / unit[0])}${unit[1]}` : "now";
}

class Row {
  dot = element("span", "");
  name = element("span", "name");
  ticket = element("span", "ticket");
  remote = element("span", "remote");
  age = element("span", "age");
  reason = element("span", "reason");
  root = element("div", "row", this.dot, element("span", "title", this.remote, this.name, this.ticket), this.age, this.reason);

  /**
   * @param {Tile} tile
   * @param {Choice} [choice]
   */
  draw(tile, choice) {
    this.root.id = `row-${tile.key}`;
    this.root.dataset.key = tile.key;
    this.root.setAttribute("role", choice ? "option" : "group");
    if (choice) this.root.setAttribute("aria-selected", String(tile.key === choice.selected));
    this.root.setAttribute("aria-label", dotted(tile.remote ?? "", tile.name, tile.ticket, tile.state, tile.reason));
    drawDot(this.dot, tile);
    setText(this.name, tile.name);
    setText(this.remote, tile.remote ?? "");
    this.remote.hidden = !tile.remote;
    setText(this.ticket, tile.ticket);
    this.ticket.hidden = !tile.ticket;
    this.ticket.toggleAttribute("data-link", Boolean(tile.ticket_url));
    this.ticket.role = tile.ticket_url && !choice ? "link" : null;
    setText(this.age, age(tile.since_ms));
    // Every row has two lines, so that a new reason never moves the rows below.
    setText(this.reason, tile.reason || tile.state);
    const leadsToNetwork = tile.cut_off && !choice;
    this.reason.classList.toggle("to-network", leadsToNetwork);
    this.reason.role = leadsToNetwork ? "link" : null;
    return this;
  }
}

/**
 * @param {Group} group
 * @param {string} title
 * @param {number} count
 * @param {boolean} isFolded
 */
function heading(group, title, count, isFolded) {
  const made = headings.get(group) ?? element("button", "group", element("span", ""), element("span", ""));
  headings.set(group, made);
  made.dataset.group = group;
  made.tabIndex = -1;
  made.setAttribute("aria-expanded", String(!isFolded));
  setText(made.children[0], isFolded ? `▸ ${title}` : title);
  setText(made.children[1], String(count));
  return made;
}

/** @param {HTMLElement} clicked A group's heading. */
export function toggleGroup(clicked) {
  folded.set(/** @type {Group} */ (clicked.dataset.group), clicked.getAttribute("aria-expanded") === "true");
}

/**
 * @param {Tile[]} tiles
 * @param {boolean} holdOrder While the pointer is over the list, so that no row moves from under it.
 * @param {Choice} [choice]
 */
export function drawList(tiles, holdOrder, choice) {
  rows = new Map(tiles.map((tile) => [tile.key, (rows.get(tile.key) ?? new Row()).draw(tile, choice)]));
  if (holdOrder && listedKeys().length) return;
  const sections = HEADINGS.flatMap(([group, title]) => {
    const members = tiles.filter((tile) => tile.group === group).flatMap((tile) => rows.get(tile.key)?.root ?? []);
    const isFolded = !choice?.isFiltered && (folded.get(group) ?? (!choice && group === "idle" && tiles.length > SHORT_LIST));
    return members.length ? [heading(group, title, members.length, isFolded), ...(isFolded ? [] : members)] : [];
  });
  setText(empty, choice?.isFiltered ? "No session matches. Try fewer words." : "Start a coding agent in a terminal, and its dot appears here.");
  setChildren(byId("list"), sections.length ? sections : [empty]);
}

/** @returns {string[]} The keys of the rows that show, from the top. */
export function listedKeys() {
  return [...byId("list").querySelectorAll(".row")].map((row) => row.getAttribute("data-key") ?? "");
}
