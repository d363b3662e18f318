// A list of any length. Only the rows in sight are in the page, so each has the same height.

import { element, setChildren } from "./dom.js";

const SPARE_ROWS = 8;

/** @template Item */
export class Scroller {
  /** @type {Item[]} */
  items = [];
  /** @type {Map<number, HTMLElement>} It holds the rows in sight, by their place in the list. */
  rows = new Map();
  #sheet = element("div", "sheet");

  /**
   * @param {HTMLElement} frame
   * @param {number} rowHeight
   * @param {(item: Item, index: number) => HTMLElement} makeRow
   */
  constructor(frame, rowHeight, makeRow) {
    this.frame = frame;
    this.rowHeight = rowHeight;
    this.makeRow = makeRow;
    frame.append(this.#sheet);
    frame.addEventListener("scroll", () => this.#draw(), { passive: true });
    new ResizeObserver(() => this.#draw()).observe(frame);
  }

  /** @param {Item[]} items */
  show(items) {
    this.items = items;
    this.rows.clear();
    this.#sheet.style.height = `${items.length * this.rowHeight}px`;
    this.#draw();
  }

  /** @param {number} index */
  reveal(index) {
    const { scrollTop, clientHeight } = this.frame;
    // The row above is revealed too, since it may be this one's heading.
    const [top, bottom] = [(index - 1) * this.rowHeight, (index + 1) * this.rowHeight];
    this.frame.scrollTop = Math.max(Math.min(scrollTop, top), bottom - clientHeight);
    this.#draw();
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.frame.scrollTop / this.rowHeight) - SPARE_ROWS);
    const end = first + Math.ceil(this.frame.clientHeight / this.rowHeight) + 2 * SPARE_ROWS;
    const place = (/** @type {Item} */ item, /** @type {number} */ index) => {
      const row = this.makeRow(item, index);
      Object.assign(row.style, { top: `${index * this.rowHeight}px`, height: `${this.rowHeight}px` });
      return row;
    };
    const inSight = this.items.slice(first, end).map((item, at) => ({ item, index: first + at }));
    this.rows = new Map(inSight.map(({ item, index }) => [index, this.rows.get(index) ?? place(item, index)]));
    setChildren(this.#sheet, [...this.rows.values()]);
  }
}
