// The rows, by urgency.

import { byId, drawIfChanged, element, setChildren, setText } from "./dom.js";
import { drawDot } from "./dot.js";
import { badgeElement, badgesOf } from "./leftovers.js";
import { age, dotted } from "./logic/format.js";
import { sections, splitSuffix } from "./logic/sessions.js";

/** @import { Choice, Entry } from "./logic/sessions.js" */

const NO_SESSIONS = "Start a coding agent in a terminal, and its dot appears here.";

/** @type {Map<string, Row>} */
let rows = new Map();
/** @type {Map<string, HTMLElement>} */
const headings = new Map();
/** @type {Map<string, boolean>} */
const folded = new Map();
const empty = element("p", "empty dim");

class Row {
  dot = element("span", "");
  name = element("span", "name");
  suffix = element("span", "name suffix");
  project = element("span", "in-project");
  ticket = element("span", "ticket");
  remote = element("span", "remote");
  age = element("span", "age");
  reason = element("span", "reason");
  badge = element("span", "badges");
  title = element("span", "title", this.name, this.suffix, this.ticket);
  secondLine = element("span", "second-line", this.remote, this.badge, this.reason, this.project);
  root = element("div", "row", this.dot, this.title, this.age, this.secondLine);

  /** @param {boolean} isWide A wide row has its project beside its name. */
  constructor(isWide) {
    if (isWide) this.suffix.after(this.project);
  }

  /**
   * @param {Entry} tile
   * @param {Choice} [choice]
   */
  draw(tile, choice) {
    Object.assign(this.root, { id: `row-${tile.key}`, role: choice ? "option" : "group" });
    this.root.dataset.key = tile.key;
    if (choice) this.root.setAttribute("aria-selected", String(tile.key === choice.selected));
    const { project } = tile;
    // A row has room for the first badge, and for one that says something is wrong.
    const badges = badgesOf(tile.key).filter(
      ({ tone }, at) => tile.group !== "working" && (tone === "bad" || (!at && tile.group !== "needs")),
    );
    const label = dotted(
      tile.remote,
      tile.name,
      project,
      tile.ticket,
      tile.state,
      ...badges.map(({ text }) => text),
      tile.reason,
    );
    this.root.setAttribute("aria-label", label);
    this.root.classList.toggle("member", Boolean(tile.isMember));
    this.root.classList.toggle("incident", Boolean(tile.incident));
    drawIfChanged(this.badge, badges, () => badges.map(badgeElement));
    drawDot(this.dot, tile);
    const [name, suffix] = splitSuffix(tile.name);
    setText(this.name, name);
    setText(this.suffix, suffix);
    this.suffix.hidden = !suffix;
    setText(this.project, project);
    this.project.hidden = !project;
    setText(this.remote, tile.remote);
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

/** @param {ReturnType<typeof sections>[0]} section */
function heading({ group, title, members, isFolded }) {
  const made = headings.get(group) ?? element("button", "group", element("span", ""), element("span", ""));
  headings.set(group, made);
  made.dataset.group = group;
  Object.assign(made, { tabIndex: -1, ariaExpanded: String(!isFolded) });
  const [name, count] = made.querySelectorAll("span");
  setText(name, isFolded ? `▸ ${title}` : title);
  setText(count, String(members.filter(({ isMember }) => !isMember).length));
  return made;
}

/** @param {HTMLElement} clicked It is a group's heading. */
export function toggleGroup(clicked) {
  folded.set(clicked.dataset.group ?? "", clicked.ariaExpanded === "true");
}

/**
 * @param {Entry[]} tiles
 * @param {boolean} holdOrder It is set while the pointer is over the list, so that no row moves from under it.
 * @param {Choice} [choice]
 */
export function drawList(tiles, holdOrder, choice) {
  rows = new Map(tiles.map((tile) => [tile.key, (rows.get(tile.key) ?? new Row(Boolean(choice))).draw(tile, choice)]));
  if (holdOrder && listedKeys().length) return;
  const children = sections(tiles, folded, choice).flatMap((section) => [
    heading(section),
    ...(section.isFolded ? [] : section.members.flatMap((tile) => rows.get(tile.key)?.root ?? [])),
  ]);
  setText(empty, choice?.isFiltered ? "No session matches. Try fewer words." : NO_SESSIONS);
  setChildren(byId("list"), children.length ? children : [empty]);
}

/** @returns {string[]} The keys of the rows that show, from the top. */
export function listedKeys() {
  return [...byId("list").querySelectorAll(".row")].map((row) => row.getAttribute("data-key") ?? "");
}
