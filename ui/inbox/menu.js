// The menu behind More.

import { byId, element, fill } from "../dom.js";
import { keyCap, keyedButton } from "./layout.js";

/** @typedef {{ label: string, hint?: string, chord?: string, run: () => unknown }} Choice */

const menu = /** @type {HTMLDialogElement} */ (byId("menu"));

export const close = () => menu.close();

/** @param {Choice[][]} groups */
export function open(groups) {
  /** @type {(choice: Choice, index: number) => HTMLElement} */
  const item = ({ label, hint, chord, run }, index) => {
    const choose = () => {
      close();
      return run();
    };
    const made = keyedButton(label, "", choose, index ? "" : "first");
    if (hint) made.append(element("small", "", hint));
    if (chord) made.append(keyCap(chord));
    made.addEventListener("mousemove", () => made.focus());
    return Object.assign(made, { role: "menuitem", ariaLabel: label, ariaDescription: hint });
  };
  fill("menu-items", ...groups.flatMap((choices) => choices.map(item)));
  menu.showModal();
  menu.querySelector("button")?.focus();
}

// The arrows go round, and a letter goes to the next item that begins with it.
menu.addEventListener("keydown", (event) => {
  const items = [...menu.querySelectorAll("button")];
  const at = items.findIndex((item) => item === document.activeElement);
  const onward = [...items.slice(at + 1), ...items.slice(0, at + 1)];
  const isLetter = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
  const byLetter = onward.find(
    (item) => isLetter && item.textContent?.toLowerCase().startsWith(event.key.toLowerCase()),
  );
  const next = { ArrowDown: onward[0], ArrowUp: onward.at(-2) }[event.key] ?? byLetter;
  if (!next) return;
  event.preventDefault();
  next.focus();
});
menu.addEventListener("click", ({ target }) => target === menu && close());
