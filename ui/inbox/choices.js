// All that can be done to a session besides answering it. The menu lists these, and their keys work without it.

import { invoke } from "../backend.js";
import { byId, copy, input, say } from "../dom.js";
import { whenKeyIsUp } from "../keys.js";
import { snoozeToggle } from "../logic/sessions.js";
import { IN_PANEL, search } from "./layout.js";
import * as views from "./views.js";

/** @import { Entry } from "../logic/sessions.js" */
/** @import { Action } from "../types" */
/** @import { Choice } from "./menu.js" */
/** @import { Picker } from "./picker.js" */

const LONG_SNOOZE_SECONDS = 7200;

const newName = input("new-name");

/** @type {(key: string, action: Action) => Promise<unknown>} */
function act(key, action) {
  say("");
  return invoke("act", { key, action });
}

/** @param {Entry} entry A past session is resumed. */
export function goTo({ key, group }) {
  const resume = async () => say(await invoke("resume", { id: key, agent: null, proxy: null }));
  whenKeyIsUp(() => (group === "past" ? resume() : invoke("jump", { key })));
}

/** @type {(entry: Entry, picker: Picker) => void} */
function rename({ key, name }, picker) {
  // The session is picked, so that following the tab in front cannot change whose name this is.
  picker.pick(key, picker.isChosen);
  Object.assign(newName, { hidden: false, value: name });
  newName.focus();
  newName.select();
  newName.onkeydown = async ({ key: pressed, isComposing }) => {
    if (isComposing || pressed !== "Enter") return;
    await act(key, { rename: newName.value });
    search.focus();
  };
}

/** @param {string} key */
async function resumeCommand(key) {
  const { resume_command } = await invoke("detail", { key });
  return resume_command ?? Promise.reject("This session has no resume command yet, or runs elsewhere.");
}

/** @type {(entry: Entry, picker: Picker, checkNetwork: () => void) => Choice[][]} */
export function choicesFor(entry, picker, checkNetwork) {
  const { key, tty, ticket, ticket_url, cut_off, mark, since_ms } = entry;
  if (entry.group === "past") {
    const copyCommand = () => copy(invoke("resume_command", { id: key }));
    const resume = { label: "Resume", chord: "↵", run: () => goTo(entry) };
    return [[resume, { label: "Copy resume command", run: copyCommand }]];
  }
  // The row is about to leave for another group, and the user is working down this one.
  const putAway = (/** @type {Action} */ action) => () => {
    picker.move(1, false);
    return act(key, action);
  };
  const snooze = snoozeToggle(entry);
  const showInPanel = () => whenKeyIsUp(() => invoke("open_panel", { page: null, key }));
  /** @type {(Choice | false | "" | null)[][]} */
  const groups = [
    [
      { label: "Jump to tab", chord: "↵", run: () => goTo(entry) },
      !IN_PANEL && { label: "Show in the panel", chord: "Enter", run: showInPanel },
      IN_PANEL && picker.picked && { label: "Follow the tab in front", run: () => picker.startOver(null) },
    ],
    [
      mark === "done" && { label: "Mark as seen", run: () => invoke("mark_seen", { key, since_ms }) },
      tty && { label: snooze.label, chord: "s", run: putAway(snooze.action) },
      tty && { label: "Snooze 2h", run: putAway({ snooze: LONG_SNOOZE_SECONDS }) },
      tty && { label: "Park", run: putAway("park") },
      tty && { label: "Clear", run: putAway("clear") },
      tty && { label: "Rename…", run: () => rename(entry, picker) },
    ],
    [
      { label: "Actions", chord: "e", run: () => views.toggle("view-actions") },
      { label: "Git & PR", chord: "g", run: () => views.toggle("view-git") },
      { label: "Why this status", run: () => views.toggle("view-why") },
      cut_off && { label: "Check the network", run: checkNetwork },
      ticket_url && { label: `Open ${ticket}`, run: () => invoke("open_ticket", { key }) },
      tty && { label: "Copy resume command", run: () => copy(resumeCommand(key)) },
    ],
  ];
  return groups.map((group) => group.flatMap((choice) => choice || []));
}

newName.addEventListener("blur", () => (byId("new-name").hidden = document.hasFocus()));
