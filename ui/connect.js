// The Connect window: the preview that `status install` shows, with its choices.

import { byId, element, input, listed, setText } from "./dom.js";
import { whenKeyIsUp } from "./keys.js";
import { diffBlock } from "./opener.js";

/** @import { Options, Preview, PreviewedFile } from "./types" */

const { invoke } = window.__TAURI__.core;
const confirm = /** @type {HTMLButtonElement} */ (byId("connect"));
const close = () => whenKeyIsUp(() => window.__TAURI__.window.getCurrentWindow().close());

/** Only the answer to the latest choices counts. */
let latestRequest = 0;
/** @type {Preview | undefined} */
let shown;
/** @type {Set<string>} The boxes that the user has touched. For the others, the earlier choice stands. */
const touched = new Set();

/** @param {string} id */
const choice = (id) => (touched.has(id) ? input(id).checked : null);

/** @returns {Options} */
function options() {
  return {
    titles_only: input("titles_only").checked,
    skill: choice("skill"),
    permission: choice("permission"),
    link: choice("link"),
    profile: choice("profile"),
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
  const changed = diff.filter((line) => /^[+-]/.test(line)).length;
  const summary = element("summary", "", `Show the ${changed} changed lines`);
  const details = changed ? [element("details", "", summary, ...diffBlock(diff.join("\n")))] : [];
  return element("section", "", element("h2", "", path), ...reasons.map(paragraph), ...details);
}

async function showPreview() {
  const request = ++latestRequest;
  confirm.disabled = true;
  try {
    const { preview, ticks } = await invoke("preview", { options: options() });
    if (request !== latestRequest) return;
    shown = preview;
    const { agents, notes, offered_profile } = preview;
    const files = [...preview.by_hand, ...preview.files];
    for (const [id, isTicked] of Object.entries(ticks)) input(id).checked = choice(id) ?? isTicked;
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
  if (!shown) return;
  confirm.disabled = true;
  try {
    await invoke("connect", { options: options(), login: input("login").checked, shown });
    close();
  } catch (error) {
    await showPreview();
    setText(byId("error"), String(error));
  }
});
byId("cancel").addEventListener("click", close);
byId("choices").addEventListener("change", (event) => {
  touched.add(/** @type {HTMLElement} */ (event.target).id);
  return showPreview();
});
document.addEventListener("keydown", (event) => event.key === "Escape" && close());
await showPreview();
