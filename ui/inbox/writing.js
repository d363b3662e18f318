// The card's one text field. It holds a reply, unless a request has borrowed it for a reason or an answer.

import { invoke } from "../backend.js";
import { byId, drawIfChanged, element, setText } from "../dom.js";
import { isComposing } from "../keys.js";
import { keyCap } from "./layout.js";

/** @import { Draft } from "../types" */
/** @typedef {{ label: string, request: string, send: (draft: Draft) => Promise<boolean> }} Purpose `send` says if the text was taken. */
/** @typedef {{ key: string, sessionId?: string, purpose: Purpose, isOffered: boolean }} Shown */

export const field = /** @type {HTMLTextAreaElement} */ (byId("words"));

/** @type {Map<string, Draft>} Each is kept under its session's key. */
let drafts = new Map();
/** @type {Set<string>} These sessions' drafts are on their way. */
const sending = new Set();
/** @type {Shown | null} */
let shown = null;

/** @type {(key: string, draft: Draft | null) => void} */
function keep(key, draft) {
  if (draft) drafts.set(key, draft);
  else drafts.delete(key);
  invoke("keep_draft", { key, draft });
}

function draw() {
  const [text, hasFocus] = [drafts.get(shown?.key ?? "")?.text ?? "", document.activeElement === field];
  byId("writing").hidden = !shown || !(shown.isOffered || text || hasFocus);
  if (field.value !== text) field.value = text;
  if (!shown) return;
  const [{ label }, isSending] = [shown.purpose, sending.has(shown.key)];
  Object.assign(field, { ariaLabel: label, placeholder: `${label}…`, readOnly: isSending });
  const hint = () => (hasFocus ? [element("span", "", label), keyCap("↵")] : [keyCap("r")]);
  drawIfChanged("writing-keys", [hasFocus, isSending, label], () => (isSending ? ["Sending…"] : hint()));
  field.style.height = "0";
  field.style.height = `${field.scrollHeight}px`;
}

/** @param {Shown | null} wanted A draft that was begun before its card had loaded belongs to that card. */
export function show(wanted) {
  shown = wanted;
  const draft = drafts.get(shown?.key ?? "");
  if (shown?.sessionId && draft?.session_id === "") keep(shown.key, { ...draft, session_id: shown.sessionId });
  draw();
}

export function focus() {
  byId("writing").hidden = !shown;
  field.focus();
}

/** The other window may have changed them. What is typed here meanwhile is newer still. */
export async function loadDrafts() {
  const before = new Map(drafts);
  const kept = Object.entries(/** @type {Record<string, Draft>} */ (await invoke("drafts")));
  drafts = new Map([...kept, ...[...drafts].filter(([key, draft]) => before.get(key) !== draft)]);
  draw();
}

async function send() {
  const draft = drafts.get(shown?.key ?? "");
  if (!shown || !draft?.text.trim() || sending.has(shown.key)) return;
  const { key, sessionId, purpose } = shown;
  if (draft.request !== purpose.request) {
    keep(key, { ...draft, request: purpose.request });
    return setText("refusal", `You wrote this for something else. Press Enter again to send it as “${purpose.label}”.`);
  }
  sending.add(key);
  draw();
  const isTaken = await purpose.send(draft);
  sending.delete(key);
  // After a refusal the user has been told if the conversation is another, and may send the text to that one.
  keep(key, isTaken ? null : { ...draft, session_id: sessionId ?? "" });
  draw();
}

field.addEventListener("input", () => {
  if (!shown) return;
  const begun = drafts.get(shown.key) ?? { session_id: shown.sessionId ?? "", request: shown.purpose.request };
  keep(shown.key, field.value ? { ...begun, text: field.value } : null);
  draw();
});
field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  if (!event.repeat) send();
});
field.addEventListener("focus", draw);
field.addEventListener("blur", draw);
