// The panel's frame. A page is an element of panel.html, and a module that is told when it shows.

import { byId, element, say } from "./dom.js";
import * as history from "./history.js";
import * as live from "./live.js";
import * as settings from "./settings.js";
import * as snapshots from "./snapshots.js";

const PAGES = [
  { id: "live", title: "Live", setShown: live.setShown, select: (/** @type {string} */ key) => live.picker.startOver(key) },
  { id: "history", title: "History", setShown: history.setShown },
  { id: "snapshots", title: "Snapshots", setShown: snapshots.setShown, select: snapshots.load },
  { id: "settings", title: "Settings", setShown: settings.setShown },
];
const tabs = PAGES.map(({ title }) => element("button", "", title));

/** @param {number} chosen */
function show(chosen) {
  say("");
  PAGES.forEach(({ id, setShown }, index) => {
    byId(id).hidden = index !== chosen;
    tabs[index].setAttribute("aria-current", String(index === chosen));
    if (index === chosen) tabs[index].focus();
    setShown(index === chosen);
  });
}

async function showWanted() {
  const [page, key] = await window.__TAURI__.core.invoke("wanted");
  if (!page && !key) return;
  const index = PAGES.findIndex(({ id }) => id === (page ?? "live"));
  show(index);
  if (key) PAGES[index].select?.(key);
}

tabs.forEach((tab, index) => tab.addEventListener("click", () => show(index)));
byId("pages").append(...tabs);
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey)) return;
  if (event.key === "w") window.__TAURI__.window.getCurrentWindow().close();
  if (PAGES[Number(event.key) - 1]) show(Number(event.key) - 1);
});
// Whatever fails is said, not lost.
window.addEventListener("unhandledrejection", ({ reason }) => say(String(reason)));
show(0);
await window.__TAURI__.event.listen("wanted", showWanted);
await live.start();
await showWanted();
