// The panel's one dialog.

import { byId, setText } from "./dom.js";

/**
 * @param {string} doing The verb, which is also the button.
 * @param {string} subject
 * @param {HTMLElement[]} details
 * @returns {Promise<boolean>}
 */
export async function ask(doing, subject, details) {
  byId("changes").replaceChildren(...details);
  setText(byId("question"), `${doing} ${subject}?`);
  setText(byId("go"), doing);
  const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return Boolean(dialog.returnValue);
}
