// The Connect window: the preview that `status install` shows, with its choices.

import { closeWindow, invoke } from "./backend.js";
import { byId, element, fill, input, onClicks, paragraph, setText } from "./dom.js";
import { whenKeyIsUp } from "./keys.js";
import { listed } from "./logic/format.js";
import { diffBlock } from "./opener.js";

/** @import { Options, Preview, PreviewedFile } from "./types" */

const confirm = /** @type {HTMLButtonElement} */ (byId("connect"));
const close = () => whenKeyIsUp(closeWindow);

/** Only the answer to the latest choices counts. */
let latestRequest = 0;
/** @type {Preview | undefined} */
let shown;
/** @type {Set<string>} The user has touched these boxes. For the others, the earlier choice stands. */
const touched = new Set();

/** @param {string} id */
const choice = (id) => (touched.has(id) ? input(id).checked : null);

/** @returns {Options} */
function options() {
  return {
    titles_only: input("titles_only").checked,
    skill: choice("skill"),
    permission: choice("permission"),
    answers: choice("answers"),
    link: choice("link"),
    profile: choice("profile"),
  };
}

/** @param {PreviewedFile} file */
function describe({ path, reasons, diff }) {
  const changed = diff.filter((line) => /^[+-]/.test(line)).length;
  const summary = element("summary", "", `Show the ${changed} changed lines`);
  const details = changed && element("details", "", summary, ...diffBlock(diff.join("\n")));
  return element("section", { ariaLabel: path }, element("h2", "", path), ...reasons.map(paragraph), details);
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
    setText("heading", `Connect ${listed(agents)}`);
    setText("profile-text", `Use the profile “${offered_profile}”`);
    setText("error", "");
    byId("profile-offer").hidden = !offered_profile;
    fill("notes", ...notes.map(paragraph));
    fill("files", ...files.map(describe), !files.length && element("h2", "", "No file needs changing."));
    confirm.disabled = false;
  } catch (error) {
    if (request === latestRequest) setText("error", String(error));
  }
}

async function connect() {
  if (!shown) return;
  confirm.disabled = true;
  try {
    await invoke("connect", { options: options(), login: input("login").checked, shown });
    close();
  } catch (error) {
    await showPreview();
    setText("error", String(error));
  }
}

onClicks({ connect, cancel: close });
byId("choices").addEventListener("change", (event) => {
  touched.add(/** @type {HTMLElement} */ (event.target).id);
  return showPreview();
});
document.addEventListener("keydown", (event) => event.key === "Escape" && close());
await showPreview();
