// The panel's frame. A page is an element of panel.html, and a module that is told when it shows.

import { closeWindow, invoke, listen } from "./backend.js";
import { byId, say } from "./dom.js";
import * as history from "./history.js";
import * as live from "./inbox/main.js";
import { whenKeyIsUp } from "./keys.js";
import * as network from "./network.js";
import * as settings from "./settings.js";
import * as snapshots from "./snapshots.js";
import { makeTabs } from "./tabs.js";

const PAGES = [
  { id: "live", title: "Live", setShown: live.setShown, select: live.picker.startOver },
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
 * @param {string | null} key The page selects this.
 */
function go(page, key) {
  const index = PAGES.findIndex(({ id }) => id === page);
  show(index);
  if (key) PAGES[index].select?.(key);
}

async function showWanted() {
  const [page, key] = await invoke("wanted");
  if (page || key) go(page ?? "live", key);
}

document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  if (event.key === "w") whenKeyIsUp(closeWindow);
  if (PAGES[Number(event.key) - 1]) show(Number(event.key) - 1);
});
byId("network-tab").hidden = true;
show(0);
await listen({ panel_wanted: showWanted });
await live.start({ leave: () => live.picker.startOver(null), checkNetwork: (key) => go("network", key) });
await showWanted();
if (await invoke("network_is_set_up")) byId("network-tab").hidden = false;
