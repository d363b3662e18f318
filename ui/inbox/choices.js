// All that can be done to a session besides answering it. The menu lists these, and their keys work without it.

import { invoke } from "../backend.js";
import { byId, copy, input, say } from "../dom.js";
import { isComposing, whenKeyIsUp } from "../keys.js";
import { continuings } from "../logic/incidents.js";
import { parkToggle, snoozeToggle } from "../logic/sessions.js";
import { resume } from "../resume.js";
import { close, closeMerged } from "./closing.js";
import { IN_PANEL, search } from "./layout.js";
import { showReceipt, undoChoice } from "./receipt.js";
import * as views from "./views.js";

/** @import { Entry, Move } from "../logic/sessions.js" */
/** @import { Incident } from "../types" */
/** @import { Choice } from "./menu.js" */
/** @import { Picker } from "./picker.js" */

/** @satisfies {Record<string, Move>} */
const MOVES = {
  seen: { label: "Mark as seen", action: "seen", receipt: "Seen" },
  unread: { label: "Mark as unread", action: "unread", receipt: "Unread" },
  longSnooze: { label: "Snooze 2h", action: { snooze: 7200 }, receipt: "Snoozed" },
  clear: { label: "Clear", hint: "drops its colour and its reason", action: "clear", receipt: "Cleared" },
};

const newName = input("new-name");

/** @type {(entry: Entry, move: Pick<Move, "action" | "receipt">, picker: Picker) => Promise<void>} */
async function act({ key, name }, { action, receipt }, picker) {
  say("");
  await invoke("act", { key, action });
  showReceipt(`${receipt}: ${name}`, async () => {
    await invoke("undo", { key });
    picker.pick(key, false);
  });
}

/** @type {(entry: Entry, picker: Picker) => void} A past session is resumed, and an incident lists its sessions. */
export function goTo({ key, group, incident }, picker) {
  if (incident) picker.toggleMembers(key);
  else whenKeyIsUp(() => (group === "past" ? resume(key) : invoke("jump", { key })));
}

/** @type {(entry: Entry, picker: Picker) => string} */
export function goLabel({ key, group, incident }, picker) {
  if (incident) return picker.opened.has(key) ? "Hide them" : "Show them";
  return group === "past" ? "Resume" : "Jump";
}

/** @type {(incident: Incident) => Choice[]} */
export const continuingChoices = (incident) =>
  continuings(incident).map(({ label, how }) => ({
    label,
    run: () => invoke("continue_incident", { key: incident.row.key, how }),
  }));

/** @type {(entry: Entry, picker: Picker) => void} */
function rename(entry, picker) {
  const { key, name } = entry;
  // The session is picked, so that following the tab in front cannot change whose name this is.
  picker.pick(key, picker.isChosen);
  Object.assign(newName, { hidden: false, value: name });
  newName.focus();
  newName.select();
  newName.onkeydown = async (event) => {
    if (isComposing(event) || event.key !== "Enter") return;
    await act(entry, { action: { rename: newName.value }, receipt: "Renamed" }, picker);
    search.focus();
  };
}

/** @param {string} key */
async function resumeCommand(key) {
  const { resume_command } = await invoke("detail", { key });
  return resume_command ?? Promise.reject("This session has no resume command yet, or runs elsewhere.");
}

/** @type {(entry: Entry, picker: Picker, checkNetwork: () => void) => (Choice | false | "" | null | undefined)[][]} */
function possibleChoices(entry, picker, checkNetwork) {
  const { key, tty, ticket, ticket_url, cut_off, group, mark, reminder, remote, incident } = entry;
  const go = { label: goLabel(entry, picker), chord: "↵", run: () => goTo(entry, picker) };
  if (group === "past") {
    return [[go, undoChoice, { label: "Copy resume command", run: () => copy(invoke("resume_command", { id: key })) }]];
  }
  /** @type {(move: Move, chord?: string) => Choice} */
  const putAway = (move, chord) => ({
    ...move,
    chord,
    run() {
      picker.moveOn();
      return act(entry, move, picker);
    },
  });
  const waiting = [putAway(snoozeToggle(entry), "s"), putAway(MOVES.longSnooze), putAway(parkToggle(entry))];
  const network = cut_off && { label: "Check the network", run: checkNetwork };
  if (incident)
    return [
      [go, ...continuingChoices(incident), network],
      [...waiting, undoChoice],
    ];

  const showInPanel = () => whenKeyIsUp(() => invoke("open_panel", { page: null, key }));
  const closeIt = async () => (await close(entry)) && picker.selected?.key === key && picker.moveOn();
  const isUnread = mark === "done" || Boolean(reminder);
  return [
    [
      go,
      !IN_PANEL && { label: "Show in the panel", chord: "Enter", run: showInPanel },
      IN_PANEL && picker.picked && { label: "Follow the tab in front", run: () => picker.startOver(null) },
    ],
    [
      undoChoice,
      tty && isUnread && { ...MOVES.seen, run: () => act(entry, MOVES.seen, picker) },
      !tty && isUnread && { ...MOVES.seen, run: () => invoke("mark_seen", { key, since_ms: entry.since_ms }) },
      tty && ["seen", "idle"].includes(mark) && putAway(MOVES.unread, "u"),
      ...(tty ? [...waiting, putAway(MOVES.clear), { label: "Rename…", run: () => rename(entry, picker) }] : []),
    ],
    [
      tty && !remote && { label: "Close", hint: "ends the agent; History keeps it", run: closeIt },
      { label: "Close the finished and merged…", run: () => closeMerged(() => picker.board.tiles) },
    ],
    [
      { label: "Actions", chord: "e", run: () => views.toggle("view-actions") },
      { label: "Git & PR", chord: "g", run: () => views.toggle("view-git") },
      { label: "Why this status", run: () => views.toggle("view-why") },
      network,
      ticket_url && { label: `Open ${ticket}`, run: () => invoke("open_ticket", { key }) },
      tty && { label: "Copy resume command", run: () => copy(resumeCommand(key)) },
    ],
  ];
}

/** @type {(...given: Parameters<typeof possibleChoices>) => Choice[][]} */
export const choicesFor = (...given) =>
  possibleChoices(...given).map((group) => group.flatMap((choice) => choice || []));

newName.addEventListener("blur", () => (byId("new-name").hidden = document.hasFocus()));
