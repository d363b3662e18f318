// How past sessions are searched and laid out by project.

import { lastName, withTilde } from "./format.js";
import { grouped, matcher, plain } from "./lists.js";

/** @import { Past } from "../types" */
/** @typedef {{ past: Past } | { project: string, count: number, hasNamesake: boolean } | { unfold: string, count: number }} Item */

/** A project shows this many sessions until the user searches or asks for more. */
const NEWEST_SHOWN = 5;

/** @type {(past: Past, home: string) => string} */
export const searchText = ({ title, cwd, id }, home) => plain([title, cwd, withTilde(cwd, home), id].join("\n"));

/** @type {(past: Past | undefined) => string | undefined} Sessions in one database have the same path. */
export const keyOf = (past) => past && `${past.agent} ${past.id}`;

/**
 * The sessions that the query names show at once. Those in which it was said join them when the app has searched.
 * @param {{ past: Past, text: string }[]} sessions
 * @param {string} query
 * @param {Past[]} searched What the app has found for this query.
 */
export function matching(sessions, query, searched) {
  const [matches, byKey] = [matcher(query), new Map(searched.map((past) => [keyOf(past), past]))];
  return sessions.flatMap(({ past, text }) => (matches(text) ? past : (byKey.get(keyOf(past)) ?? [])));
}

/** @type {(found: Past[], isUnfolded: (project: string) => boolean) => Item[]} */
export function byProject(found, isUnfolded) {
  const projects = grouped(found, (past) => past.cwd);
  const byName = new Map(grouped(projects, ([project]) => lastName(project)));
  return projects.flatMap(([project, all]) => {
    // A row that unfolds just one session would save no room.
    const shown = isUnfolded(project) || all.length <= NEWEST_SHOWN + 1 ? all : all.slice(0, NEWEST_SHOWN);
    const rest = shown === all ? [] : [{ unfold: project, count: all.length - shown.length }];
    const hasNamesake = byName.get(lastName(project))?.length !== 1;
    return [{ project, count: all.length, hasNamesake }, ...shown.map((past) => ({ past })), ...rest];
  });
}
