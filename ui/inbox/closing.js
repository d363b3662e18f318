// Ends sessions: one, or all that are finished and merged. Undo resumes them.

import { invoke } from "../backend.js";
import { ask } from "../confirm.js";
import { element, say, small } from "../dom.js";
import { counted, dotted } from "../logic/format.js";
import { resume } from "../resume.js";
import { showReceipt } from "./receipt.js";

/** @import { Entry } from "../logic/sessions.js" */

const WHAT_STAYS = "No file or worktree is deleted, and History can resume what is closed.";

/** @type {(subject: string, ids: (string | null)[]) => void} */
function showClosed(subject, ids) {
  const known = ids.flatMap((id) => id ?? []);
  const resumeAll = async () => {
    for (const id of known) await resume(id);
  };
  showReceipt(`Closed: ${subject}`, known.length ? resumeAll : undefined);
}

/** @type {(entry: Entry, has_agreed?: boolean) => Promise<boolean>} It says whether the session was closed. */
export async function close(entry, has_agreed = false) {
  say("");
  const outcome = await invoke("close", { key: entry.key, has_agreed });
  if ("closed" in outcome) showClosed(entry.name, [outcome.closed]);
  if ("closed" in outcome) return true;
  return (
    (await ask("Close", `“${entry.name}”`, [element("p", "", `It ${outcome.ask}. ${WHAT_STAYS}`)])) &&
    close(entry, true)
  );
}

/** @param {() => Entry[]} listed */
export async function closeMerged(listed) {
  say("Looking for sessions whose work is merged…");
  const keys = await invoke("finished_and_merged");
  const merged = listed().filter(({ key }) => keys.includes(key));
  say(merged.length ? "" : "No session is both finished and merged.");
  const boxes = merged.map(({ name }) => element("input", { type: "checkbox", checked: true, ariaLabel: name }));
  const lines = merged.map(({ name, project, branch, reason }, at) =>
    element("label", "line ticked", boxes[at], element("span", "", name, small(dotted(project, branch, reason)))),
  );
  const details = [element("p", "dim", WHAT_STAYS), ...lines];
  // A dialog that came after the user had left would meet their next keys.
  if (!merged.length || !document.hasFocus() || !(await ask("Close", "the finished and merged", details))) return;

  const closeOne = (/** @type {Entry} */ { key, name }) =>
    invoke("close", { key, has_agreed: false }).then(
      (outcome) => ("ask" in outcome ? `${name} ${outcome.ask}, so it stays open.` : outcome),
      String,
    );
  const outcomes = await Promise.all(merged.filter((_, at) => boxes[at].checked).map(closeOne));
  const ids = outcomes.flatMap((outcome) => (typeof outcome === "string" ? [] : [outcome.closed]));
  if (ids.length) showClosed(counted(ids.length, "session"), ids);
  say(outcomes.filter((outcome) => typeof outcome === "string").join(" "));
}
