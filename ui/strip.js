// The dots, each in its own place, and the count.

import { byId, element, setChildren, setText } from "./dom.js";
import { drawDot } from "./dot.js";
import { dotted } from "./logic/format.js";

/** @import { Board } from "./types" */

const MOST_COLUMNS = 18;

/** @type {Map<string, HTMLElement>} */
let dots = new Map();

/** @param {Board} board */
export function drawStrip({ tiles, summary }) {
  const places = Math.max(0, ...tiles.map((tile) => tile.slot + 1));
  const columns = Math.min(MOST_COLUMNS, places);
  setText("count", places > columns ? summary.replace(" · ", "\n") : summary);
  byId("count").classList.toggle("quiet", !tiles.some((tile) => tile.group === "needs" || tile.group === "finished"));
  const seated = [...tiles].sort((one, other) => one.slot - other.slot);
  dots = new Map(
    seated.map((tile) => {
      const dot = dots.get(tile.key) ?? element("button", "");
      dot.dataset.key = tile.key;
      dot.setAttribute("aria-label", dotted(tile.remote, tile.name, tile.state));
      dot.style.gridArea = `${Math.floor(tile.slot / columns) + 1} / ${(tile.slot % columns) + 1}`;
      drawDot(dot, tile);
      return [tile.key, dot];
    }),
  );
  byId("dots").style.setProperty("--columns", String(columns));
  setChildren(byId("dots"), [...dots.values()]);
}

// Pulses that share a beat are drawn together.
document.addEventListener("animationstart", () => {
  for (const animation of document.getAnimations()) animation.startTime = 0;
});
