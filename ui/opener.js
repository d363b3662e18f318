// A row that opens to text or a coloured diff.

import { element } from "./dom.js";
import { drawIfChanged } from "./poll.js";

/** @type {Record<string, string>} */
const LINE_CLASSES = { "+": "added", "-": "removed", "@": "dim" };
const LINES_COLOURED = 3000;

/**
 * @param {string} text
 * @returns {HTMLElement[]}
 */
export function block(text) {
  return text ? [element("pre", "", text)] : [];
}

/**
 * @param {string} diff
 * @returns {HTMLElement[]}
 */
export function diffBlock(diff) {
  const lines = diff.replace(/\n$/, "").split("\n");
  const coloured = lines.slice(0, LINES_COLOURED).map((line) => element("div", LINE_CLASSES[line[0]] ?? "", line || " "));
  return diff ? [element("pre", "", ...coloured, lines.slice(LINES_COLOURED).join("\n"))] : [];
}

export class Opener {
  line = element("summary", "");
  #body = element("div", "");
  root = /** @type {HTMLDetailsElement} */ (element("details", "opener", this.line, this.#body));

  /** @param {() => Promise<HTMLElement[]>} load */
  constructor(load) {
    this.load = load;
    this.root.addEventListener("toggle", () => this.refresh());
  }

  async refresh() {
    const parts = this.root.open ? await this.load().catch((why) => [element("p", "trouble", String(why))]) : [];
    const shown = parts.length || !this.root.open ? parts : [element("p", "dim", "Nothing to show.")];
    drawIfChanged(this.#body, shown.map((part) => part.textContent), () => shown);
  }
}
