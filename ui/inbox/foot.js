// What surrounds the list and the card: the count, each account's limits, and the receipt for an answer.

import { byId, drawIfChanged, element, fill, setText } from "../dom.js";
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

/** @param {string} text It fades by itself. */
export const showReceipt = (text) => fill("receipt", element("span", "", `✓ ${text}`));

byId("receipt").addEventListener("animationend", () => fill("receipt"));
