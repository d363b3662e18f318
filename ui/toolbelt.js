// The frame of the narrow page beside a terminal. It has the panel's markup and pages, less the list and Settings.

import { invoke, post } from "./backend.js";
import { byId, say, setText } from "./dom.js";
import * as history from "./history.js";
import { Card } from "./inbox/card.js";
import * as leftovers from "./leftovers.js";
import * as network from "./network.js";
import { Polls } from "./poll.js";
import * as snapshots from "./snapshots.js";
import { makeTabs } from "./tabs.js";

/** @typedef {{ tile: import("./types").Tile | null, summary: string, problem: string | null }} InFront */

/** A request that waited for news would hold one of the six connections that all of a terminal's windows share. */
const PAUSE_MS = 400;

/** @type {InFront} */
let front = { tile: null, summary: "", problem: "" };
let [chosen, isReached] = [0, false];

const PAGES = [
  { id: "live", title: "Session", setShown: (/** @type {boolean} */ is) => leftovers.follow(is ? draw : null) },
  { id: "history", title: "History", setShown: history.setShown },
  { id: "snapshots", title: "Snapshots", setShown: snapshots.setShown },
  { id: "network", title: "Network", setShown: network.setShown },
];

function draw() {
  const tile = (chosen === 0 && front.tile) || undefined;
  card.show(tile, false);
  byId("nothing").hidden = Boolean(tile);
  setText("nothing", front.problem ?? "Go to an agent's tab, and it shows here.");
  setText("summary", (tile && front.problem) || front.summary);
}

function startPage() {
  say("");
  PAGES.forEach(({ setShown }, index) => setShown(index === chosen));
  draw();
}

const show = makeTabs(byId("pages"), PAGES, (index) => {
  chosen = index;
  startPage();
});

function checkNetwork() {
  show(PAGES.findIndex(({ id }) => id === "network"));
  network.check();
}

// The card has no request and no reply here, so nothing jumps or is sent.
const card = new Card({ checkNetwork, jump() {}, onSent() {} });

/** @param {InFront} latest */
function take(latest) {
  const wasReached = isReached;
  const isNews = JSON.stringify(latest) !== JSON.stringify(front);
  [front, isReached] = [latest, true];
  if (wasReached) return isNews && draw();
  startPage();
  invoke("network_is_set_up").then((isSetUp) => isSetUp && (byId("network-tab").hidden = false));
}

/** @param {string} problem A card that can no longer be kept true does not stay. */
function lose(problem) {
  [front, isReached] = [{ tile: null, summary: "", problem }, false];
  say(chosen ? problem : "");
  draw();
}

window.addEventListener("unhandledrejection", ({ reason }) => say(String(reason)));
byId("network-tab").hidden = true;
show(0);
// The terminal has the keyboard, so nothing here should look as if it had.
byId("live-tab").blur();
new Polls().start(PAUSE_MS, () => post("in_front"), take, lose);
