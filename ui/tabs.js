// A row of buttons, each of which shows one element and hides the others.

import { byId, element } from "./dom.js";

/**
 * @param {HTMLElement} row
 * @param {{ id: string, title: string }[]} tabs
 * @param {(chosen: number) => void} onShow
 * @returns {(chosen: number) => void} It shows one tab, and its button if that was hidden.
 */
export function makeTabs(row, tabs, onShow) {
  const buttons = tabs.map(({ id, title }, index) =>
    element("button", { id: `${id}-tab`, onclick: () => show(index) }, title),
  );
  /** @param {number} chosen */
  function show(chosen) {
    tabs.forEach(({ id }, index) => {
      byId(id).hidden = index !== chosen;
      buttons[index].ariaCurrent = String(index === chosen);
    });
    buttons[chosen].hidden = false;
    buttons[chosen].focus();
    onShow(chosen);
  }
  row.append(...buttons);
  return show;
}
