// The list with its search field and its selection.

import { invoke } from "../backend.js";
import { byId } from "../dom.js";
import { drawList, listedKeys, toggleGroup } from "../list.js";
import { withIncidents } from "../logic/incidents.js";
import { nearest } from "../logic/lists.js";
import { matching, pastEntry, selection, withSelectedKept } from "../logic/sessions.js";
import { search } from "./layout.js";

/** @import { Entry } from "../logic/sessions.js" */
/** @import { Board, Incident } from "../types" */

/** The History page has the rest. */
const PAST_SHOWN = 20;

const list = byId("list");
const reveal = () => list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });

export class Picker {
  /** @type {Pick<Board, "tiles" | "incidents">} */
  board = { tiles: [], incidents: [] };
  /** @type {string | null} This row is selected, whichever tab is in front. */
  picked = null;
  /** @type {string | null} This row is selected while none is picked. */
  followed = null;
  /** @type {Entry | undefined} */
  selected;
  /** The user went to the selected row, and was not just put there. */
  isChosen = false;
  /** @type {Set<string>} These incidents have their members listed. */
  opened = new Set();
  /** @type {Entry[]} */
  #listed = [];
  /** @type {Entry[] | null} They are asked for at the first letter of each search. */
  #past = null;

  /** @param {() => void} onDraw */
  constructor(onDraw) {
    this.onDraw = onDraw;
    search.addEventListener("input", () => {
      this.pick(null, search.value !== "");
      if (!search.value) this.#past = null;
      else if (!this.#past) this.#findPast();
    });
    list.addEventListener("mousedown", (event) => event.preventDefault());
    list.addEventListener("mouseleave", () => this.draw(true));
    list.addEventListener("click", ({ target }) => {
      const clicked = /** @type {Element} */ (target).closest(".group, [data-key]");
      if (!(clicked instanceof HTMLElement)) return;
      if (clicked.dataset.key) [this.picked, this.isChosen] = [clicked.dataset.key, true];
      else toggleGroup(clicked);
      search.focus();
      this.draw(!clicked.dataset.key);
    });
  }

  async #findPast() {
    const ours = (this.#past = /** @type {Entry[]} */ ([]));
    const ended = await invoke("ended_sessions");
    if (this.#past !== ours) return;
    this.#past = ended.map(pastEntry);
    this.draw(true);
  }

  /** @param {boolean} [reorder] It moves the rows even if the pointer is over the list. */
  draw(reorder = false) {
    const query = search.value.trim();
    const past = query ? matching(this.#past ?? [], query).slice(0, PAST_SHOWN) : [];
    const { key: before, group } = this.selected ?? {};
    const isOpen = (/** @type {Incident} */ { row, members }) =>
      this.opened.has(row.key) || members.includes(this.picked ?? this.followed ?? before ?? "");
    const live = query ? this.board.tiles : withIncidents(this.board, isOpen);
    const found = [...matching(live, query), ...past];
    const kept = document.hasFocus() && (this.picked ?? before) === before ? before : undefined;
    this.#listed = withSelectedKept(found, live, this.#listed, kept);
    this.selected = selection(this.#listed, query, [this.picked, query ? null : this.followed, before]);
    if (before && this.selected?.key !== before && this.selected?.key !== this.picked) this.isChosen = false;
    const choice = { selected: this.selected?.key, isFiltered: query !== "" };
    drawList(this.#listed, !reorder && list.matches(":hover"), choice);
    if (this.selected?.key !== before || this.selected?.group !== group) reveal();
    search.setAttribute("aria-activedescendant", list.querySelector("[aria-selected=true]")?.id ?? "");
    this.onDraw();
  }

  /**
   * @param {string | null} key With none, the best match is selected.
   * @param {boolean} isChosen
   */
  pick(key, isChosen) {
    [this.picked, this.isChosen] = [key, isChosen];
    if (key !== this.selected?.key) this.selected = undefined;
    this.draw(true);
    reveal();
  }

  /**
   * @param {number} step
   * @param {boolean} isChosen
   */
  move(step, isChosen) {
    const keys = listedKeys();
    this.pick(nearest(keys, keys.indexOf(this.selected?.key ?? "") + step) ?? null, isChosen);
  }

  /** The selected row is about to leave for another group, and the user is working down this one. */
  moveOn() {
    const [keys, key] = [listedKeys(), this.selected?.key ?? ""];
    const at = keys.indexOf(key);
    const stays = (/** @type {string} */ other) => !this.selected?.incident?.members.includes(other);
    this.pick(keys.slice(at + 1).find(stays) ?? keys[at - 1] ?? key, false);
  }

  /** @param {string} key It is an incident's. */
  toggleMembers(key) {
    if (!this.opened.delete(key)) this.opened.add(key);
    this.pick(key, this.isChosen);
  }

  /** Forgets the search and the selection, and draws nothing. */
  reset() {
    [search.value, this.picked, this.selected, this.#past] = ["", null, undefined, null];
    this.opened.clear();
    search.focus();
  }

  /** @type {(key: string | null, isChosen?: boolean) => void} */
  startOver = (key, isChosen = this.board.tiles.some((tile) => tile.key === key)) => {
    this.reset();
    this.pick(key, isChosen);
  };
}
