// The Connect window: the preview that `status install` shows, with its choices.

import { closeWindow, invoke } from "./backend.js";
import { byId, element, fill, input, onClicks, paragraph, setText } from "./dom.js";
import { whenKeyIsUp } from "./keys.js";
import { counted, listed } from "./logic/format.js";
import { TAB_COLORS } from "./logic/settings.js";
import { diffBlock } from "./opener.js";
import { welcomeParts } from "./welcome.js";

/** @import { ColoredTabs, Options, Preview, PreviewedFile } from "./types" */

const confirm = /** @type {HTMLButtonElement} */ (byId("connect"));
const details = /** @type {HTMLDetailsElement} */ (byId("details"));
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
  const colors = touched.has("colors") ? input("colors").value : null;
  return {
    titles_only: colors === "none",
    colored_tabs: colors === "none" ? null : /** @type {ColoredTabs | null} */ (colors),
    quiet: choice("quiet"),
    skill: choice("skill"),
    permission: choice("permission"),
    answers: choice("answers"),
    link: choice("link"),
    profile: choice("profile"),
    asylum: null,
  };
}

/** @param {PreviewedFile} file */
function describe({ path, reasons, diff }) {
  const changed = diff.filter((line) => /^[+-]/.test(line)).length;
  const summary = element("summary", "", `Show the ${changed} changed lines`);
  const details = changed && element("details", "", summary, ...diffBlock(diff.join("\n")));
  return element("section", { ariaLabel: path }, element("h2", "", path), ...reasons.map(paragraph), details);
}

/** @param {number} fileCount */
function gist(fileCount) {
  const purpose = "so that each session says when it works, finishes or needs you";
  const instead = input("quiet").checked ? ", and notifies you in the agent's place" : "";
  if (!fileCount) return "Everything is in place, and no file needs changing.";
  return `Dotbar writes its hooks and their settings to ${counted(fileCount, "file")}, ${purpose}${instead}. Uninstall, in Settings, takes it all back.`;
}

async function showPreview() {
  const request = ++latestRequest;
  confirm.disabled = true;
  try {
    const { preview, ticks, colored_tabs } = await invoke("preview", { options: options() });
    if (request !== latestRequest) return;
    shown = preview;
    const { agents, notes, offered_profile } = preview;
    const files = [...preview.by_hand, ...preview.files];
    for (const [id, isTicked] of Object.entries(ticks)) input(id).checked = choice(id) ?? isTicked;
    if (!touched.has("colors")) input("colors").value = colored_tabs ?? "none";
    setText("heading", `Connect ${listed(agents)}`);
    setText("gist", gist(files.length));
    details.open ||= preview.by_hand.length > 0;
    setText("profile-text", `Use the profile “${offered_profile}”`);
    setText("error", "");
    byId("profile-offer").hidden = !offered_profile;
    fill("notes", ...notes.map(paragraph));
    fill("files", ...files.map(describe));
    confirm.disabled = false;
  } catch (error) {
    if (request === latestRequest) setText("error", String(error));
  }
}

async function connect() {
  if (!shown) return;
  confirm.disabled = true;
  try {
    const welcome = await invoke("connect", { options: options(), login: input("login").checked, shown });
    setText("heading", `✓ ${listed(welcome.agents)} ${welcome.agents.length === 1 ? "is" : "are"} connected`);
    fill("welcome", ...welcomeParts(welcome, await invoke("shortcuts")));
    for (const id of ["proposal", "cancel", "connect", "welcome", "done"]) byId(id).toggleAttribute("hidden");
    whenKeyIsUp(() => byId("done").focus());
  } catch (error) {
    await showPreview();
    setText("error", String(error));
  }
}

onClicks({ connect, cancel: close, done: close });
fill("colors", ...TAB_COLORS.map(([value, words]) => new Option(words, String(value))));
byId("proposal").addEventListener("change", (event) => {
  touched.add(/** @type {HTMLElement} */ (event.target).id);
  // Answers come with notes that the user should see before agreeing.
  if (event.target === input("answers") && input("answers").checked) {
    details.open = true;
    byId("answers").parentElement?.scrollIntoView();
  }
  return showPreview();
});
document.addEventListener("keydown", (event) => event.key === "Escape" && close());
await showPreview();
