// The panel's frame. A page is an element of panel.html, and a module that is told when it shows.

import { byId, say } from "./dom.js";
import * as history from "./history.js";
import { whenKeyIsUp } from "./keys.js";
import * as live from "./live.js";
import * as network from "./network.js";
import * as settings from "./settings.js";
import * as snapshots from "./snapshots.js";
import { makeTabs } from "./tabs.js";

const PAGES = [
  { id: "live", title: "Live", setShown: live.setShown, select: (/** @type {string} */ key) => live.picker.startOver(key) },
  { id: "history", title: "History", setShown: history.setShown },
  { id: "snapshots", title: "Snapshots", setShown: snapshots.setShown, select: snapshots.load },
  { id: "network", title: "Network", setShown: network.setShown, select: network.check },
  { id: "settings", title: "Settings", setShown: settings.setShown },
];
const show = makeTabs(byId("pages"), PAGES, (chosen) => {
  say("");
  PAGES.forEach(({ setShown }, index) => setShown(index === chosen));
});

/**
 * @param {string} page
 * @param {string | null} key What to select there.
 */
function go(page, key) {
  const index = PAGES.findIndex(({ id }) => id === page);
  show(index);
  if (key) PAGES[index].select?.(key);
}

async function showWanted() {
  const [page, key] = await window.__TAURI__.core.invoke("wanted");
  if (page || key) go(page ?? "live", key);
}

byId("to-network").addEventListener("click", () => go("network", live.picker.selected?.key ?? null));
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey)) return;
  if (event.key === "w") whenKeyIsUp(() => window.__TAURI__.window.getCurrentWindow().close());
  if (PAGES[Number(event.key) - 1]) show(Number(event.key) - 1);
});
// Whatever fails is said, not lost.
window.addEventListener("unhandledrejection", ({ reason }) => say(String(reason)));
show(0);
await window.__TAURI__.event.listen("wanted", showWanted);
await live.start();
await showWanted();
