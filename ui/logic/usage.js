// How an account's limits are worded.

import { lastName } from "./format.js";

/** @import { Account } from "../types" */

const MINUTES_A_DAY = 1440;

/** @param {number} minutes */
export function windowName(minutes) {
  if (minutes === 7 * MINUTES_A_DAY) return "week";
  if (minutes % MINUTES_A_DAY === 0) return minutes === MINUTES_A_DAY ? "day" : `${minutes / MINUTES_A_DAY} days`;
  return minutes % 60 === 0 ? `${minutes / 60} h` : `${minutes} min`;
}

/** @param {string} time It is named by its hour if it is today, by its weekday within six days, and else by its date. */
export function resetTime(time, now = new Date()) {
  const then = new Date(time);
  const hour = then.toLocaleTimeString("en-GB", { timeStyle: "short" });
  if (then.toDateString() === now.toDateString()) return hour;
  if (then.getTime() - now.getTime() >= 6 * 86400e3)
    return then.toLocaleDateString("en-GB", { day: "numeric", month: "short" });
  return `${then.toLocaleDateString("en-GB", { weekday: "short" })} ${hour}`;
}

/** @type {(account: Account, all: Account[]) => string} Two accounts of one agent are told apart by their folders. */
export function accountName({ agent, display_name, folder }, all) {
  const others = all.filter((other) => other.agent === agent && other.folder !== folder);
  if (!others.length) return display_name;
  return `${display_name} (${others.some((other) => lastName(other.folder) === lastName(folder)) ? folder : lastName(folder)})`;
}
