// A button that takes a global shortcut from the keys that the user presses.

import { invoke } from "./backend.js";
import { element, say, setText } from "./dom.js";
import { IS_MAC, whenKeyIsUp } from "./keys.js";
import { shortcutOf } from "./logic/chords.js";

const HOW = `Hold Ctrl, Alt or ${IS_MAC ? "⌘" : "Super"} and press a key. Backspace turns it off, and Esc keeps it.`;

/** @type {(keys: string, save: (keys: string) => Promise<unknown>) => HTMLButtonElement} */
export function recorder(keys, save) {
  const made = element("button", { className: "recorder", type: "button", ariaPressed: "false" }, keys || "Off");
  const isRecording = () => made.ariaPressed === "true";

  /** @param {boolean} is_recording */
  async function setRecording(is_recording) {
    made.ariaPressed = String(is_recording);
    await invoke("record_shortcut", { is_recording });
    setText(made, isRecording() ? "Press the keys…" : keys || "Off");
    say(isRecording() ? HOW : "");
  }

  made.addEventListener("click", () => {
    // Safari gives a button no focus when it is clicked.
    made.focus();
    setRecording(!isRecording());
  });
  made.addEventListener("blur", () => isRecording() && setRecording(false));
  made.addEventListener("keydown", (event) => {
    const pressed = shortcutOf(event, IS_MAC) || { Escape: keys, Backspace: "" }[event.key];
    if (!isRecording() || pressed === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    // Keys that are still down would set the new shortcut off.
    whenKeyIsUp(() => save((keys = pressed)).finally(() => setRecording(false)));
  });
  return made;
}
