// Keeps a page's board up to date. src-tauri/app/board_changes.rs is the other end.

import { invoke, listen } from "./backend.js";
import { changed } from "./logic/board.js";

/** @import { Board } from "./types" */

/**
 * Gives `take` each board. A tile that has not changed stays the same object.
 * @param {(board: Board) => void} take
 */
export async function followBoard(take) {
  /** @type {import("./types").BoardChange[]} */
  const waiting = [];
  /** @type {{ board: Board | null, number: number } | undefined} */
  let latest;
  function catchUp() {
    if (!latest) return;
    for (const change of waiting.splice(0)) {
      // The first board may already hold the changes that came while it was on its way.
      if (change.number > latest.number) latest = { board: changed(latest.board, change), number: change.number };
    }
    if (latest.board) take(latest.board);
  }
  await listen({ board: (change) => waiting.push(change) && catchUp() });
  const first = await invoke("board");
  latest = first;
  catchUp();
  return first;
}
