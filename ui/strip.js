// The dots, each in its own place among those of its project, and the count.

import { byId, element, setChildren, setText } from "./dom.js";
import { drawDot } from "./dot.js";
import { dotted } from "./logic/format.js";
import { grouped } from "./logic/lists.js";

/** @import { Board, Tile } from "./types" */

/** A line of the bar has room for this many dots. `bar.css` has the width. */
const MOST_COLUMNS = 18;

/** @type {Map<string, HTMLElement>} */
let dots = new Map();

/** @type {(tile: Tile, isInFront: boolean) => HTMLElement} */
function drawSeat(tile, isInFront) {
  const [dot, { seat }] = [dots.get(tile.key) ?? element("button", ""), tile.slot];
  dot.dataset.key = tile.key;
  dot.setAttribute("aria-label", dotted(tile.remote, tile.name, tile.state));
  dot.setAttribute("aria-current", String(isInFront));
  dot.style.gridArea = `${Math.floor(seat / MOST_COLUMNS) + 1} / ${(seat % MOST_COLUMNS) + 1}`;
  drawDot(dot, tile);
  return dot;
}

/** @param {Board} board */
export function drawStrip({ tiles, summary, front, is_in_front }) {
  const all = byId("dots");
  const seated = [...tiles].sort(
    ({ slot: one }, { slot: other }) => one.cluster - other.cluster || one.seat - other.seat,
  );
  dots = new Map(seated.map((tile) => [tile.key, drawSeat(tile, is_in_front && tile.key === front)]));
  const clusters = grouped(seated, ({ slot }) => String(slot.cluster)).map(([, members], index) => {
    const cluster = all.children[index] ?? element("span", "cluster");
    setChildren(
      cluster,
      members.flatMap(({ key }) => dots.get(key) ?? []),
    );
    return cluster;
  });
  setChildren(all, clusters);
  const isWrapped = all.offsetHeight > 1.5 * ([...dots.values()][0]?.offsetHeight ?? 0);
  setText("count", isWrapped ? summary.replace(" · ", "\n") : summary);
  byId("count").classList.toggle("quiet", !tiles.some((tile) => tile.group === "needs" || tile.group === "finished"));
}

// Pulses that share a beat are drawn together.
document.addEventListener("animationstart", () => {
  for (const animation of document.getAnimations()) animation.startTime = 0;
});
