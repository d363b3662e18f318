// The Connect window: the preview that `status install` shows, with its choices.

import { byId, element, input, listed, setText } from "./dom.js";

/** @import { Options, PreviewedFile } from "./types" */

const { invoke } = window.__TAURI__.core;
const confirm = /** @type {HTMLButtonElement} */ (byId("connect"));
const close = () => window.__TAURI__.window.getCurrentWindow().close();

/** Only the answer to the latest choices counts. */
let latestRequest = 0;

/** @returns {Options} */
function options() {
  return {
    titles_only: input("titles_only").checked,
    skill: input("skill").checked,
    permission: input("permission").checked,
    link: input("link").checked,
    profile: input("profile").checked,
  };
}

/**
 * @param {string} sentence With commands between backticks.
 * @returns {HTMLElement}
 */
function paragraph(sentence) {
  return element("p", "dim", ...sentence.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part)));
}

/** @param {PreviewedFile} file */
function describe({ path, reasons, diff }) {
  const lines = diff.map((line) => element("div", line.startsWith("+") ? "added" : "removed", line));
  const summary = element("summary", "", `Show the ${diff.length} changed lines`);
  const details = diff.length ? [element("details", "", summary, element("pre", "", ...lines))] : [];
  return element("section", "", element("h2", "", path), ...reasons.map(paragraph), ...details);
}

async function showPreview() {
  const request = ++latestRequest;
  confirm.disabled = true;
  try {
    const { agents, files, notes, offered_profile } = await invoke("preview", { options: options() });
    if (request !== latestRequest) return;
    setText(byId("heading"), `Connect ${listed(agents)}`);
    setText(byId("profile-text"), `Use the profile “${offered_profile}”`);
    setText(byId("error"), "");
    byId("profile-offer").hidden = !offered_profile;
    byId("notes").replaceChildren(...notes.map(paragraph));
    byId("files").replaceChildren(...(files.length ? files.map(describe) : [element("h2", "", "No file needs changing.")]));
    confirm.disabled = false;
  } catch (error) {
    if (request === latestRequest) setText(byId("error"), String(error));
  }
}

confirm.addEventListener("click", async () => {
  confirm.disabled = true;
  try {
    await invoke("connect", { options: options(), login: input("login").checked });
    await close();
  } catch (error) {
    setText(byId("error"), String(error));
    confirm.disabled = false;
  }
});
byId("cancel").addEventListener("click", close);
byId("choices").addEventListener("change", showPreview);
document.addEventListener("keydown", (event) => event.key === "Escape" && close());
await showPreview();
