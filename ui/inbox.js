// The Inbox: type, then Enter.

import { invoke, listen } from "./backend.js";
import { byId, setText } from "./dom.js";
import { whenKeyIsUp } from "./keys.js";
import { listedKeys } from "./list.js";
import { snoozeToggle } from "./logic/sessions.js";
import { Picker } from "./picker.js";

const HINTS = "Enter jumps · Ctrl+Enter shows details · Ctrl+S snoozes or wakes · Esc goes back";

let isOpen = false;
const picker = new Picker(({ key }, { ctrlKey, metaKey }) =>
  whenKeyIsUp(() => (ctrlKey || metaKey ? invoke("open_panel", { page: null, key }) : invoke("jump", { key }))),
);

byId("list").addEventListener("click", ({ target }) => {
  const key = picker.selected?.key;
  if (key && /** @type {Element} */ (target).closest("[data-key]")) invoke("jump", { key });
});
document.addEventListener("keydown", (event) => {
  setText("hints", HINTS);
  if (event.key === "Escape") whenKeyIsUp(() => invoke("close_inbox"));
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !picker.selected) return;
  event.preventDefault();
  const { key } = picker.selected;
  const { action } = snoozeToggle(picker.selected);
  // The row is about to leave for another group, and the user is working down this one.
  const keys = listedKeys();
  picker.pick(keys[keys.indexOf(key) + 1] ?? key);
  invoke("act", { key, action }).catch((error) => setText("hints", String(error)));
});

/**
 * The field is emptied on closing: on opening, that could wipe the first keys.
 * @param {import("./types").InboxState} state
 */
function show({ is_open, key }) {
  isOpen = is_open;
  if (!isOpen) return picker.startOver(null);
  picker.pick(key);
  invoke("inbox_ready");
}

await listen({
  board({ tiles }) {
    picker.tiles = tiles;
    if (isOpen) picker.draw();
  },
  inbox: show,
});
setText("hints", HINTS);
picker.tiles = (await invoke("board")).board?.tiles ?? [];
show(await invoke("inbox_state"));
