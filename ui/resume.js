// Opens a past session, and asks where if its worktree is gone.

import { invoke } from "./backend.js";
import { choose } from "./confirm.js";
import { element, say } from "./dom.js";
import { whenKeyIsUp } from "./keys.js";

/** @import { Commands, Replacement } from "./types" */

/**
 * @param {string} id
 * @param {Partial<Parameters<Commands["resume"]>[0]>} [how] With an agent, a new session starts in that one's folder.
 */
export async function resume(id, how) {
  const resumed = await invoke("resume", { id, agent: null, proxy: null, replacement: null, ...how });
  if ("opened" in resumed) return say(resumed.opened);
  const { worktree, repository, branch } = resumed.lost;
  /** @type {Record<string, Replacement>} */
  const ways = { [`Use ${repository}`]: "repository", ...(branch && { "Make it again": "recreate" }) };
  const about = branch
    ? `It can be made again from the branch ${branch}. Or the session goes on in ${repository}, as that stands now.`
    : `Its branch is gone too, or is checked out elsewhere. The session can go on in ${repository}, as that stands now.`;
  const chosen = await choose(`The worktree ${worktree} is gone`, [element("p", "", about)], Object.keys(ways));
  if (chosen) whenKeyIsUp(() => resume(id, { ...how, replacement: ways[chosen] }));
}
