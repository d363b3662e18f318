// The finder: type, then Enter.

import { byId, dotted, setText } from "./dom.js";
import { whenKeyIsUp } from "./keys.js";
import { listedKeys, snoozeToggle } from "./list.js";
import { Picker } from "./picker.js";

const { invoke } = window.__TAURI__.core;
const { listen } = window.__TAURI__.event;
const HINTS = dotted("Enter jumps", "Ctrl+Enter shows details", "Ctrl+S snoozes or wakes", "Esc goes back");

let isOpen = true;
const picker = new Picker(
  () => {},
  ({ key }, event) => whenKeyIsUp(() => invoke(event.ctrlKey || event.metaKey ? "open_panel" : "jump", { key })),
);

byId("list").addEventListener("click", ({ target }) => {
  if (/** @type {Element} */ (target).closest("[data-key]") && picker.selected) invoke("jump", { key: picker.selected.key });
});
document.addEventListener("keydown", (event) => {
  setText(byId("hints"), HINTS);
  if (event.key === "Escape") whenKeyIsUp(() => invoke("close_finder"));
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !picker.selected) return;
  event.preventDefault();
  const { key } = picker.selected;
  const { action } = snoozeToggle(picker.selected);
  // The row is about to leave for another group, and the user is working down this one.
  const keys = listedKeys();
  picker.pick(keys[keys.indexOf(key) + 1] ?? key);
  invoke("act", { key, action }).catch((error) => setText(byId("hints"), String(error)));
});

await Promise.all([
  listen("board", ({ payload }) => {
    picker.tiles = payload.tiles;
    if (isOpen) picker.draw();
  }),
  // The field is emptied on closing: on opening, that could wipe the first keys.
  listen("finding", ({ payload }) => {
    isOpen = payload;
    if (isOpen) picker.pick(null);
    else picker.startOver(null);
  }),
]);
setText(byId("hints"), HINTS);
picker.tiles = (await invoke("board"))[0]?.tiles ?? [];
picker.pick(null);
