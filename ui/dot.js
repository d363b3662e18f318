// A dot. Its shape says what its colour says.

/** @import { Mark, Tile } from "./types" */

const DISC = "M6.8 10a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0";
const RING = "M6 10a4 4 0 1 0 8 0a4 4 0 1 0-8 0";
const DIAMOND = "M8.6 2.6a2 2 0 0 1 2.8 0l6 6a2 2 0 0 1 0 2.8l-6 6a2 2 0 0 1-2.8 0l-6-6a2 2 0 0 1 0-2.8z";
const OCTAGON = "M6.8 2.2h6.4l4.6 4.6v6.4l-4.6 4.6H6.8l-4.6-4.6V6.8z";
const DIAMOND_HALO = "M6.5.8a5 5 0 0 1 7 0l5.7 5.7a5 5 0 0 1 0 7l-5.7 5.7a5 5 0 0 1-7 0L.8 13.5a5 5 0 0 1 0-7z";
const ROUND_HALO = "M-1.5 10a11.5 11.5 0 1 0 23 0a11.5 11.5 0 1 0-23 0";

/** @type {Record<Mark, Record<string, string>>} Each layer is a class and its path, from the bottom up. */
const SHAPES = {
  attention: { solid: DIAMOND, glyph: "M10 6.2v4.4M10 13.6v.1" },
  error: { solid: DIAMOND, glyph: "M7.6 7.6l4.8 4.8M12.4 7.6l-4.8 4.8" },
  paste: { solid: DIAMOND, glyph: "M8.6 7l3.4 3l-3.4 3" },
  gated: { solid: DIAMOND, glyph: "M8.3 7.3v5.4M11.7 7.3v5.4" },
  question: { solid: DIAMOND, glyph: "M8.1 8.1c0-2.4 3.9-2.4 3.9 0c0 1.5-2 1.4-2 2.9M10 13.8v.1" },
  done: { ring: "M3.5 10a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0", "ring tick": "M7.4 10.2l1.9 1.9l3.3-3.9" },
  seen: { faint: "M6.6 10.2l2.4 2.4l4.4-5.2" },
  working: { solid: DISC },
  background: { "ring thin": RING, solid: "M10 6a4 4 0 0 0 0 8z" },
  parked: { solid: "M6.5 8h7a2 2 0 0 1 0 4h-7a2 2 0 0 1 0-4" },
  snoozed: { ring: "M6.5 6h7l-7 8h7" },
  idle: { faint: RING },
  cleared: { ring: "M9 10a1 1 0 1 0 2 0a1 1 0 1 0-2 0" },
  not_connected: { dashed: RING },
};

/** @type {(tag: string, attributes: Record<string, string>) => SVGElement} */
function svg(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/**
 * Draws the tile into `dot`, unless it already looks so.
 * @param {HTMLElement} dot
 * @param {Pick<Tile, "mark" | "color" | "ink" | "stopped" | "urgent">} tile
 */
export function drawDot(dot, { mark, color, ink, stopped, urgent }) {
  const look = [mark, color, stopped, urgent].join();
  if (dot.dataset.look === look) return;
  dot.dataset.look = look;
  dot.classList.add("dot");
  dot.classList.toggle("stopped", stopped);
  dot.style.setProperty("--color", color);
  dot.style.setProperty("--mark", ink);
  const picture = svg("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" });
  const layers = Object.entries(SHAPES[mark]);
  if (stopped) layers[0] = ["stop", OCTAGON];
  if (urgent) layers.unshift(["halo", stopped ? ROUND_HALO : DIAMOND_HALO]);
  picture.append(...layers.map(([name, d]) => svg("path", { class: name, d })));
  dot.replaceChildren(picture);
}
