// The Actions view: a session's tool calls as they happen.

import { button, byId, element, setChildren, setText } from "./dom.js";
import { Opener, block, diffBlock } from "./opener.js";
import { drawIfChanged, poll } from "./poll.js";

/** @import { Call, CallResult } from "./types" */

const { invoke } = window.__TAURI__.core;
const PAUSE_MS = 700;
/** @type {Record<CallResult, string>} */
const RESULTS = { pending: "…", ok: "✓", failed: "✕" };
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });

const list = byId("calls");
/** @type {Call[]} */
let calls = [];
/** @type {Map<string, Opener>} */
let rows = new Map();
let kind = "";
let followsTail = true;

/** @param {Call} call */
function cells({ time, kind, summary, result, added, removed }) {
  const size = [added ? `+${added}` : "", removed ? `−${removed}` : ""].join(" ").trim();
  const outcome = Object.assign(element("span", result === "failed" ? "removed" : "dim", (result === "ok" && size) || RESULTS[result]), { title: result });
  const when = Date.parse(time) ? CLOCK.format(new Date(time)) : "";
  return [element("span", "dim when", when), element("span", "dim kind", kind), element("code", "", summary), outcome];
}

/** @param {Call} call */
function rowOf(call) {
  const load = async () => {
    const { input, diff, output } = await invoke("call", { id: call.id });
    return [...block(input), ...diffBlock(diff), ...block(output)];
  };
  const row = rows.get(call.id) ?? new Opener(load);
  row.root.style.setProperty("--depth", String(call.depth));
  drawIfChanged(row.line, call, () => {
    if (row.root.open) row.refresh();
    return cells(call);
  });
  return row;
}

function drawFilters() {
  /** @type {Map<string, number>} */
  const counts = new Map([["", calls.length]]);
  for (const call of calls) counts.set(call.kind, (counts.get(call.kind) ?? 0) + 1);
  if (!counts.has(kind)) kind = "";
  const chips = [...counts].sort(([one], [other]) => one.localeCompare(other));
  const hadFocus = byId("kinds").contains(document.activeElement);
  drawIfChanged(byId("kinds"), [chips, kind], () =>
    (calls.length ? chips : []).map(([name, count]) => Object.assign(button(`${name || "all"} ${count}`, () => filter(name)), { ariaPressed: String(name === kind) })),
  );
  if (hadFocus && !byId("kinds").contains(document.activeElement)) byId("kinds").querySelector("button")?.focus();
}

/** @param {string} chosen */
function filter(chosen) {
  [kind, followsTail] = [chosen, true];
  draw();
}

function draw() {
  drawFilters();
  rows = new Map(calls.map((call) => [call.id, rowOf(call)]));
  const shown = calls.filter((call) => !kind || call.kind === kind).flatMap((call) => rows.get(call.id)?.root ?? []);
  // WebKit does not keep the reader's place when rows above it go.
  const anchor = shown.find((row) => row.isConnected && row.offsetTop + row.offsetHeight > list.scrollTop);
  const offset = (anchor?.offsetTop ?? 0) - list.scrollTop;
  setChildren(list, shown);
  list.scrollTop = followsTail ? list.scrollHeight : (anchor?.offsetTop ?? 0) - offset;
  byId("latest").hidden = followsTail;
}

/**
 * @param {Call[]} latest
 * @param {string} note
 */
function take(latest, note) {
  calls = latest;
  setText(byId("no-calls"), note);
  draw();
}

/**
 * @param {string} key
 * @param {AbortSignal} signal
 */
export function follow(key, signal) {
  followsTail = true;
  take([], "");
  const ask = () => invoke("calls", { key, afresh: !calls.length || byId("no-calls").textContent !== "" });
  poll(signal, PAUSE_MS, ask, (latest) => latest && take(latest, latest.length ? "" : "No tool calls yet."), (why) => take(calls, why));
}

list.addEventListener("scroll", () => {
  followsTail = list.scrollHeight - list.scrollTop - list.clientHeight < 8;
  byId("latest").hidden = followsTail;
});
// Or the next call would carry off what the user has just opened.
list.addEventListener("click", () => (followsTail = false));
byId("latest").addEventListener("click", () => filter(kind));
