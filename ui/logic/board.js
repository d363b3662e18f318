// Turns one board into the next.

/** @import { Board, BoardChange } from "../types" */

/** @type {(board: Board | null, change: BoardChange) => Board} */
export function changed(board, { removed, added, rest }) {
  const gone = new Set(removed);
  const tiles = (board?.tiles ?? []).filter((_, place) => !gone.has(place));
  for (const [place, tile] of added) tiles.splice(place, 0, tile);
  return { ...rest, tiles };
}
