// Which sessions a list shows, in what groups, and which one is selected.

import { UNTITLED, duration, lastName } from "./format.js";
import { matcher, plain } from "./lists.js";

/** @import { Action, Detail, EndedSession, Group, Incident, Tile } from "../types" */
/**
 * A row of a list. A past session's key is its id. A member stands under its incident's row.
 * @typedef {Omit<Tile, "group"> & { group: Group | "past", incident?: Incident, isMember?: boolean }} Entry
 */
/** @typedef {{ label: string, hint?: string, action: Action, receipt: string }} Move What can be done to a row. */
/** @typedef {{ selected?: string, isFiltered: boolean }} Choice Only a list that the user picks from has one. */

/** @type {Record<Entry["group"], string>} */
const HEADINGS = {
  needs: "Needs you",
  finished: "Finished",
  working: "Working",
  snoozed: "Snoozed",
  parked: "Parked",
  idle: "Idle",
  not_connected: "Not connected",
  past: "Past",
};
/** A list this short has room for its idle rows. */
const SHORT_LIST = 6;
/** A name this short fits any row. */
const SHORT_NAME = 20;
const SNOOZE_MINUTES = 15;

/** @type {(tile: Entry | undefined) => Move} */
export function snoozeToggle(tile) {
  if (tile?.group === "snoozed") return { label: "Wake", action: { snooze: 0 }, receipt: "Woken" };
  const action = { snooze: SNOOZE_MINUTES * 60 };
  return { label: `Snooze ${SNOOZE_MINUTES}m`, hint: "comes back by itself", action, receipt: "Snoozed" };
}

/** @type {(tile: Entry | undefined) => Move} */
export function parkToggle(tile) {
  if (tile?.group === "parked") return { label: "Unpark", action: "unpark", receipt: "Unparked" };
  return { label: "Park", hint: "waits until you return to it", action: "park", receipt: "Parked" };
}

/** @type {(name: string) => string[]} A name that may be cut, and the number or branch at its end, which must show. */
export function splitSuffix(name) {
  const at = name.length > SHORT_NAME ? name.search(/ (\d+|\(\S+\))$/) : -1;
  return at < 0 ? [name, ""] : [name.slice(0, at), name.slice(at + 1)];
}

/** @type {(ended: EndedSession) => Entry} */
export function pastEntry({ id, agent, title, folder, updated_ms }) {
  const row = { key: id, name: title || UNTITLED, project: lastName(folder), folder, agent, since_ms: updated_ms };
  return /** @type {Entry} */ ({ ...row, group: "past", mark: "cleared", state: "Ended", reason: agent, color: null });
}

/** @type {(tiles: Entry[], query: string) => Entry[]} */
export function matching(tiles, query) {
  const matches = matcher(query);
  return tiles.filter(({ name, project, agent, remote, folder, branch, ticket, reason, state }) =>
    matches(plain([name, project, agent, remote, folder, branch, ticket, reason, state].join("\n"))),
  );
}

/**
 * Selects the first of `keys` that is listed, or else the best match for the query.
 * @type {(tiles: Entry[], query: string, keys: (string | null | undefined)[]) => Entry | undefined}
 */
export function selection(tiles, query, keys) {
  const typed = plain(query);
  // Typing a name means that session, even if a more urgent one mentions it.
  /** @type {((tile: Entry) => boolean)[]} */
  const tests = [
    ({ name }) => plain(name) === typed,
    ({ name }) => plain(name).startsWith(typed),
    ({ name }) => plain(name).includes(typed),
  ];
  const live = tiles.filter(({ group }) => group !== "past");
  const best = tests.map((test) => (live.length ? live : tiles).find(test));
  return [...keys.map((key) => tiles.find((tile) => tile.key === key)), ...best].find(Boolean) ?? tiles[0];
}

/**
 * The selected row is not taken from under the user. It stays if its session ends or stops matching the search, and it
 * stays among the finished once it is read, since the user is working down that group.
 * @param {Entry[]} found What would be listed now.
 * @param {Entry[]} live
 * @param {Entry[]} before What was listed.
 * @param {string | undefined} key
 * @returns {Entry[]}
 */
export function withSelectedKept(found, live, before, key) {
  const at = before.findIndex((entry) => entry.key === key);
  if (at < 0 || before[at].group === "past" || before[at].incident) return found;
  const { group } = before[at];
  /** @type {Entry} */
  const ended = {
    ...before[at],
    mark: "cleared",
    color: null,
    state: "Ended",
    reason: "",
    urgent: false,
    stopped: false,
  };
  const now = live.find((entry) => entry.key === key) ?? ended;
  const isRead = group === "finished" && now.group === "idle";
  if (found.includes(now) && !isRead) return found;
  const rest = found.filter((entry) => entry !== now);
  const followers = before.slice(at + 1).map((entry) => entry.key);
  const next = rest.findIndex((entry) => entry.group === group && followers.includes(entry.key));
  rest.splice(next < 0 ? rest.length : next, 0, isRead ? { ...now, group } : now);
  return rest;
}

/**
 * Who is next once a session has its answer: a need below it, else one above it, else a turn that is not read yet.
 * @type {(tiles: Entry[], below: string[], key: string) => string | undefined}
 */
export function nextInQueue(tiles, below, key) {
  const waiting = ["needs", "finished"].flatMap((group) => {
    const keys = tiles.filter((tile) => tile.group === group && tile.key !== key).map((tile) => tile.key);
    return [...keys.filter((other) => below.includes(other)), ...keys];
  });
  return waiting[0];
}

/**
 * @param {Entry[]} tiles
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
