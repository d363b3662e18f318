// How the sessions that one limit or outage has stopped stand in a list, and what their card says.

import { duration, sentence } from "./format.js";
import { resetTime } from "./usage.js";

/** @import { Board, Continuing, Incident } from "../types" */
/** @import { Entry } from "./sessions.js" */

/**
 * An incident's row stands in the place of its first member. The members follow it only if it is open.
 * @type {(board: Pick<Board, "tiles" | "incidents">, isOpen: (incident: Incident) => boolean) => Entry[]}
 */
export const withIncidents = ({ tiles, incidents }, isOpen) =>
  tiles.flatMap((tile) => {
    const incident = incidents.find(({ row }) => row.key === tile.cause);
    if (!incident) return tile;
    if (incident.members[0] !== tile.key) return [];
    const members = isOpen(incident) ? tiles.filter(({ cause }) => cause === tile.cause) : [];
    return [{ ...incident.row, incident }, ...members.map((member) => ({ ...member, isMember: true }))];
  });

/** @type {(time: string | null, now: Date) => string} It is empty for a time that has passed. */
const timeAhead = (time, now) => (time && new Date(time) > now ? resetTime(time, now) : "");

/**
 * The ways to have its sessions go on, the likeliest first.
 * @type {(incident: Incident, now?: Date) => { label: string, how: Continuing }[]}
 */
export function continuings({ row, planned, continuable }, now = new Date()) {
  const reset = timeAhead(row.resets_at, now);
  if (planned) return [{ label: "Cancel continuing", how: "cancel" }];
  if (!continuable) return [];
  if (!reset) return [{ label: "Continue them", how: "now" }];
  return [
    { label: `Continue them at ${reset}`, how: "at_reset" },
    { label: "Continue them now", how: "now" },
  ];
}

/** @type {(incident: Incident, now?: Date) => string[]} */
export function account({ row, planned, continues_at, resuming_alone, why_not, failure }, now = new Date()) {
  const untilReset = Date.parse(row.resets_at ?? "") - now.getTime();
  const start = Date.parse(continues_at ?? "") - now.getTime() > 60e3 && `, from ${timeAhead(continues_at, now)}`;
  return [
    untilReset > 0 ? `${row.reason}, in ${duration(untilReset)}` : row.reason,
    planned && `${planned} will be told to continue, a few at a time${start || ""}`,
    resuming_alone && `${resuming_alone} will resume at the reset without being told`,
    why_not,
    failure,
  ].flatMap((line) => (line ? sentence(line) : []));
}
