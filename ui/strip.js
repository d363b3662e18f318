// The dots, each in its own place.

import { byId, dotted, element, setChildren } from "./dom.js";
import { drawDot } from "./dot.js";

/** @import { Tile } from "./types" */

const MOST_COLUMNS = 18;

/** @type {Map<string, HTMLElement>} */
let dots = new Map();

/** @param {Tile[]} tiles */
export function drawStrip(tiles) {
  const columns = Math.min(MOST_COLUMNS, Math.max(0, ...tiles.map((tile) => tile.slot + 1)));
  const seated = [...tiles].sort((one, other) => one.slot - other.slot);
  dots = new Map(
    seated.map((tile) => {
      const dot = dots.get(tile.key) ?? element("button", "");
      dot.dataset.key = tile.key;
      dot.setAttribute("aria-label", dotted(tile.name, tile.state));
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
