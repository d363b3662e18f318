// The list with a search field and a selection, for the finder and the panel.

import { byId, input, plain } from "./dom.js";
import { drawList, listedKeys, toggleGroup } from "./list.js";
import { STEPS } from "./scroller.js";

/** @import { Tile } from "./types" */

const search = input("search");
const list = byId("list");

/**
 * @param {Tile[]} tiles
 * @param {string} query Each word must be somewhere in a session.
 */
function matching(tiles, query) {
  const words = query.split(/\s+/);
  return tiles.filter(({ name, folder, branch, ticket, reason, state, remote }) => {
    const text = plain([name, remote, folder, branch, ticket, reason, state].join("\n"));
    return words.every((word) => text.includes(word));
  });
}

/**
 * Typing a name means that session, even if a more urgent one mentions it.
 * @param {Tile[]} tiles
 * @param {string} query
 * @returns {Tile | undefined}
 */
function best(tiles, query) {
  /** @type {((name: string) => boolean)[]} */
  const tests = [(name) => name === query, (name) => name.startsWith(query), (name) => name.includes(query), () => true];
  return tests.map((test) => tiles.find((tile) => test(plain(tile.name)))).find(Boolean);
}

export class Picker {
  /** @type {Tile[]} */
  tiles = [];
  /** @type {string | null} The row that the user chose. */
  picked = null;
  /** @type {string | null} What is selected while nothing is picked. */
  followed = null;
  /** @type {Tile | undefined} */
  selected;

  /**
   * @param {() => void} onDraw
   * @param {(tile: Tile, event: KeyboardEvent) => void} onEnter
   */
  constructor(onDraw, onEnter) {
    this.onDraw = onDraw;
    search.addEventListener("input", () => this.pick(null));
    search.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      if (event.key === "Enter" && this.selected) onEnter(this.selected, event);
      const step = STEPS[event.key];
      if (!step) return;
      event.preventDefault();
      const keys = listedKeys();
      const index = keys.indexOf(this.selected?.key ?? "") + step;
      this.pick(keys[Math.max(0, Math.min(keys.length - 1, index))] ?? null);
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

  /** @param {boolean} [reorder] Even if the pointer is over the list. */
  draw(reorder = false) {
    const query = plain(search.value.trim());
    const found = matching(this.tiles, query);
    const withKey = (/** @type {string | null | undefined} */ key) => found.find((tile) => tile.key === key);
    this.selected = withKey(this.picked) ?? withKey(query ? null : this.followed) ?? withKey(this.selected?.key) ?? best(found, query);
    drawList(found, !reorder && list.matches(":hover"), { selected: this.selected?.key, isFiltered: query !== "" });
    search.setAttribute("aria-activedescendant", list.querySelector("[aria-selected=true]")?.id ?? "");
    this.onDraw();
  }

  /** @param {string | null} key With none, the best match. */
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
