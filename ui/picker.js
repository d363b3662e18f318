// The list with a search field and a selection, for the finder and the panel.

import { byId, input } from "./dom.js";
import { drawList, listedKeys, toggleGroup } from "./list.js";
import { STEPS, nearest } from "./logic/lists.js";
import { matching, selection } from "./logic/sessions.js";

/** @import { Tile } from "./types" */

const search = input("search");
const list = byId("list");

export class Picker {
  /** @type {Tile[]} */
  tiles = [];
  /** @type {string | null} The user chose this row. */
  picked = null;
  /** @type {string | null} This row is selected while none is picked. */
  followed = null;
  /** @type {Tile | undefined} */
  selected;

  /**
   * @param {(tile: Tile, event: KeyboardEvent) => void} onEnter
   * @param {() => void} [onDraw]
   */
  constructor(onEnter, onDraw) {
    this.onDraw = onDraw;
    search.addEventListener("input", () => this.pick(null));
    search.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      if (event.key === "Enter" && this.selected) onEnter(this.selected, event);
      const step = STEPS[event.key];
      if (!step) return;
      event.preventDefault();
      const keys = listedKeys();
      this.pick(nearest(keys, keys.indexOf(this.selected?.key ?? "") + step) ?? null);
    });
    list.addEventListener("mousedown", (event) => event.preventDefault());
    list.addEventListener("mouseleave", () => this.draw(true));
    list.addEventListener("click", ({ target }) => {
      const clicked = /** @type {Element} */ (target).closest(".group, [data-key]");
      if (!(clicked instanceof HTMLElement)) return;
      if (clicked.dataset.key) this.picked = clicked.dataset.key;
      else toggleGroup(clicked);
      search.focus();
      this.draw(!clicked.dataset.key);
    });
  }

  /** @param {boolean} [reorder] It moves the rows even if the pointer is over the list. */
  draw(reorder = false) {
    const query = search.value.trim();
    const found = matching(this.tiles, query);
    this.selected = selection(found, query, [this.picked, query ? null : this.followed, this.selected?.key]);
    drawList(found, !reorder && list.matches(":hover"), { selected: this.selected?.key, isFiltered: query !== "" });
    search.setAttribute("aria-activedescendant", list.querySelector("[aria-selected=true]")?.id ?? "");
    this.onDraw?.();
  }

  /** @param {string | null} key With none, the best match is selected. */
  pick(key) {
    [this.picked, this.selected] = [key, undefined];
    this.draw(true);
    list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string | null} key */
  startOver(key) {
    search.value = "";
    search.focus();
    this.pick(key);
  }
}
