// What surrounds the list and the card: the count, and each account's limits.

import { drawIfChanged, element, setText } from "../dom.js";
import { accountName, resetTime, windowName } from "../logic/usage.js";
import { meter } from "./layout.js";

/** @import { AccountWindow, Board } from "../types" */

/** @param {AccountWindow} limit */
const limitOf = ({ minutes, percent, resets_at }) =>
  element("span", "limit", windowName(minutes), meter(percent), resets_at && ` · resets ${resetTime(resets_at)}`);

/** @param {Board | null} board */
export function drawFoot(board) {
  const usage = board?.usage ?? [];
  setText("summary", board?.summary);
  drawIfChanged("limits", [usage, new Date().getDate()], () =>
    usage.map((account) => element("p", "", `${accountName(account, usage)} `, ...account.windows.map(limitOf))),
  );
}
