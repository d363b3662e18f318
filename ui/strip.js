// The dots, each in its own place among those of its project, and the count.

import { byId, element, setChildren, setText } from "./dom.js";
import { drawDot } from "./dot.js";
import { dotted } from "./logic/format.js";
import { grouped } from "./logic/lists.js";

/** @import { Board, Tile } from "./types" */

/** A line of the bar has room for this many dots. `bar.css` has the width. */
const MOST_COLUMNS = 18;

/** @type {Map<string, { dot: HTMLElement, tile: Tile, isInFront: boolean }>} */
const seats = new Map();
let isWrapped = false;

/** @type {(tile: Tile, isInFront: boolean) => boolean} It returns whether the dot has a new place. */
function drawSeat(tile, isInFront) {
  const before = seats.get(tile.key);
  if (before?.tile === tile && before.isInFront === isInFront) return false;
  const [dot, { cluster, seat }] = [before?.dot ?? element("button", ""), tile.slot];
  seats.set(tile.key, { dot, tile, isInFront });
  dot.dataset.key = tile.key;
  dot.setAttribute("aria-label", dotted(tile.remote, tile.name, tile.state));
  dot.setAttribute("aria-current", String(isInFront));
  dot.style.gridArea = `${Math.floor(seat / MOST_COLUMNS) + 1} / ${(seat % MOST_COLUMNS) + 1}`;
  drawDot(dot, tile);
  return before?.tile.slot.cluster !== cluster || before.tile.slot.seat !== seat;
}

/** @param {Tile[]} tiles */
function arrange(tiles) {
  const [all, present] = [byId("dots"), new Set(tiles.map(({ key }) => key))];
  for (const key of seats.keys()) if (!present.has(key)) seats.delete(key);
  const seated = [...tiles].sort(
    ({ slot: one }, { slot: other }) => one.cluster - other.cluster || one.seat - other.seat,
  );
  const clusters = grouped(seated, ({ slot }) => String(slot.cluster)).map(([, members], index) => {
    const cluster = all.children[index] ?? element("span", "cluster");
    setChildren(
      cluster,
      members.flatMap(({ key }) => seats.get(key)?.dot ?? []),
    );
    return cluster;
  });
  setChildren(all, clusters);
  isWrapped = all.offsetHeight > 1.5 * (all.querySelector("button")?.offsetHeight ?? 0);
}

/** @param {Board} board */
export function drawStrip({ tiles, summary, front, is_in_front }) {
  const moved = tiles.filter((tile) => drawSeat(tile, is_in_front && tile.key === front));
  if (moved.length || seats.size !== tiles.length) arrange(tiles);
  setText("count", isWrapped ? summary.replace(" · ", "\n") : summary);
  byId("count").classList.toggle("quiet", !["needs", "finished"].includes(tiles[0]?.group));
}

// Pulses that share a beat are drawn together.
document.addEventListener("animationstart", () => {
  for (const animation of document.getAnimations()) animation.startTime = 0;
});
