// The panel's one dialog.

import { byId, fill, setTexts } from "./dom.js";

/**
 * @param {string} verb It is also the text of the button.
 * @param {string} subject
 * @param {HTMLElement[]} details
 */
export async function ask(verb, subject, details) {
  fill("changes", ...details);
  setTexts({ question: `${verb} ${subject}?`, go: verb });
  const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return Boolean(dialog.returnValue);
}
