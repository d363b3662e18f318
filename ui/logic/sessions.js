// Which live sessions a list shows, in what groups, and which one is selected.

import { duration } from "./format.js";
import { matcher, plain } from "./lists.js";

/** @import { Detail, Group, Tile } from "../types" */
/** @typedef {{ selected?: string, isFiltered: boolean }} Choice Only a list that the user picks from has one. */

/** @type {Record<Group, string>} */
const HEADINGS = {
  needs: "Needs you",
  finished: "Finished",
  working: "Working",
  snoozed: "Snoozed",
  parked: "Parked",
  idle: "Idle",
  not_connected: "Not connected",
};
/** A list this short has room for its idle rows. */
const SHORT_LIST = 6;
/** A name this short fits any row. */
const SHORT_NAME = 20;
const SNOOZE_MINUTES = 15;

/** @param {Tile | undefined} tile */
export function snoozeToggle(tile) {
  if (tile?.group === "snoozed") return { label: "Wake", action: { snooze: 0 } };
  return { label: `Snooze ${SNOOZE_MINUTES}m`, action: { snooze: SNOOZE_MINUTES * 60 } };
}

/** @type {(name: string) => string[]} A name that may be cut, and the number or branch at its end, which must show. */
export function splitSuffix(name) {
  const at = name.length > SHORT_NAME ? name.search(/ (\d+|\(\S+\))$/) : -1;
  return at < 0 ? [name, ""] : [name.slice(0, at), name.slice(at + 1)];
}

/** @type {(tiles: Tile[], query: string) => Tile[]} */
export function matching(tiles, query) {
  const matches = matcher(query);
  return tiles.filter(({ name, project, remote, folder, branch, ticket, reason, state }) =>
    matches(plain([name, project, remote, folder, branch, ticket, reason, state].join("\n"))),
  );
}

/**
 * Selects the first of `keys` that is listed, or else the best match for the query.
 * @type {(tiles: Tile[], query: string, keys: (string | null | undefined)[]) => Tile | undefined}
 */
export function selection(tiles, query, keys) {
  const typed = plain(query);
  // Typing a name means that session, even if a more urgent one mentions it.
  /** @type {((tile: Tile) => boolean)[]} */
  const tests = [
    ...keys.map((key) => (/** @type {Tile} */ tile) => tile.key === key),
    ({ name }) => plain(name) === typed,
    ({ name }) => plain(name).startsWith(typed),
    ({ name }) => plain(name).includes(typed),
  ];
  return tests.map((test) => tiles.find(test)).find(Boolean) ?? tiles[0];
}

/**
 * @param {Tile[]} tiles
 * @param {Map<string, boolean>} folded It holds the groups that the user has folded or unfolded.
 * @param {Choice} [choice]
 */
export function sections(tiles, folded, choice) {
  return Object.entries(HEADINGS).flatMap(([group, title]) => {
    const members = tiles.filter((tile) => tile.group === group);
    const startsFolded = !choice && group === "idle" && tiles.length > SHORT_LIST;
    const isFolded = !choice?.isFiltered && (folded.get(group) ?? startsFolded);
    return members.length ? [{ group, title, members, isFolded }] : [];
  });
}

/** @param {Detail["timeline"]} timeline Each stretch lasts until the next begins, and the last one until now. */
export function measureTimeline(timeline, nowMs = Date.now()) {
  const totals = { working: 0, waiting: 0, resting: 0 };
  const stretches = timeline.map(([began, kind], index) => {
    const length = Math.max(1, (timeline[index + 1]?.[0] ?? nowMs) - began);
    totals[kind] += length;
    return { kind, length };
  });
  const { working, waiting, resting } = totals;
  const shares = `${duration(working)} working, ${duration(waiting)} waiting for you`;
  const summary = timeline.length ? `Last ${duration(working + waiting + resting)}: ${shares}` : "No changes yet";
  return { stretches, summary };
}
