// A row that opens to text or a coloured diff.

import { drawIfChanged, element } from "./dom.js";

/** @type {Record<string, string>} */
const LINE_CLASSES = { "+": "added", "-": "removed", "@": "dim" };
const LINES_COLOURED = 3000;

/** @type {(text: string) => HTMLElement[]} */
export const block = (text) => (text ? [element("pre", "", text)] : []);

/** @type {(diff: string) => HTMLElement[]} */
export function diffBlock(diff) {
  const lines = diff.replace(/\n$/, "").split("\n");
  const colour = (/** @type {string} */ line) => element("div", LINE_CLASSES[line[0]] ?? "", line || " ");
  const rest = lines.splice(LINES_COLOURED).join("\n");
  return diff ? [element("pre", "", ...lines.map(colour), rest)] : [];
}

export class Opener {
  line = element("summary", "");
  #body = element("div", "");
  root = element("details", "opener", this.line, this.#body);

  /** @param {() => Promise<HTMLElement[]>} load */
  constructor(load) {
    this.load = load;
    this.root.addEventListener("toggle", () => this.refresh());
  }

  async refresh() {
    const parts = this.root.open ? await this.load().catch((why) => [element("p", "trouble", String(why))]) : [];
    const shown = parts.length || !this.root.open ? parts : [element("p", "dim", "Nothing to show.")];
    const texts = shown.map((part) => part.textContent);
    drawIfChanged(this.#body, texts, () => shown);
  }
}
