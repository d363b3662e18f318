// Builds rendered Markdown from the app's pieces. No element has an address, so the page loads nothing and goes nowhere.

import { invoke } from "../backend.js";
import { element } from "../dom.js";

/** @import { Part, Piece } from "../types" */

/** @type {Record<Part, keyof HTMLElementTagNameMap>} */
const TAGS = {
  paragraph: "p",
  heading: "h2",
  subheading: "h3",
  quote: "blockquote",
  block: "pre",
  language: "span",
  list: "ul",
  item: "li",
  marker: "span",
  table: "table",
  row: "tr",
  cell: "td",
  rule: "hr",
  code: "code",
  strong: "strong",
  emphasis: "em",
  struck: "s",
  plain: "span",
  target: "span",
};

/** @param {string} url */
function link(url) {
  const made = element("a", { className: "link", role: "link", tabIndex: 0, title: url });
  made.addEventListener("click", ({ detail }) => detail < 2 && invoke("open_link", { url }));
  made.addEventListener("keydown", ({ key, repeat }) => key === "Enter" && !repeat && made.click());
  return made;
}

/** @param {Piece[]} pieces */
export function prose(pieces) {
  const all = document.createDocumentFragment();
  /** @type {ParentNode} */
  let parent = all;
  for (const piece of pieces) {
    if (piece === "close") parent = parent.parentNode ?? all;
    else if ("text" in piece) parent.append(piece.text);
    else
      parent = parent.appendChild("link" in piece ? link(piece.link) : element(TAGS[piece.open], `md-${piece.open}`));
  }
  return all;
}
