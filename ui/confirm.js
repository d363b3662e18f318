// A window's one dialog.

import { element, fill, setText } from "./dom.js";

/** @import { Child } from "./dom.js" */

const [question, changes] = [element("h1", { id: "question" }), element("div", { id: "changes" })];
const form = element("form", { method: "dialog" });
const dialog = document.body.appendChild(element("dialog", { id: "confirm" }, question, changes, form));
dialog.setAttribute("aria-labelledby", question.id);

/**
 * Gives the verb that was chosen, or an empty one for Cancel.
 * @param {string} title
 * @param {Child[]} details
 * @param {string[]} verbs Each is the text of a button, and the last is the main one.
 */
export async function choose(title, details, verbs) {
  const offer = (/** @type {string} */ value) =>
    element("button", { className: value === verbs.at(-1) ? "button main" : "button", value }, value);
  setText(question, title);
  fill(changes, ...details);
  fill(form, element("button", { className: "button", value: "", autofocus: true }, "Cancel"), ...verbs.map(offer));
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue;
}

/** @type {(verb: string, subject: string, details: Child[]) => Promise<boolean>} */
export const ask = async (verb, subject, details) => Boolean(await choose(`${verb} ${subject}?`, details, [verb]));

export const cancel = () => dialog.close();
