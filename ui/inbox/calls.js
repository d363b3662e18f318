// The Actions view, which lists a session's tool calls as they happen.

import { VIEWER, invoke } from "../backend.js";
import { button, byId, drawIfChanged, element, onClicks, setChildren, setText } from "../dom.js";
import { grouped } from "../logic/lists.js";
import { Opener, block, diffBlock } from "../opener.js";
import { Polls } from "../poll.js";

/** @import { Call } from "../types" */

const PAUSE_MS = 700;
const RESULTS = { pending: "…", ok: "✓", failed: "✕" };
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });

const polls = new Polls();
const list = byId("calls");
/** @type {Call[]} */
let calls = [];
/** @type {Map<string, Opener>} */
let rows = new Map();
/** Only calls of this kind show, or all if it is empty. */
let kind = "";
let followsTail = true;

/** @param {Call} call */
function cells({ time, kind, summary, result, added, removed }) {
  const size = [added ? `+${added}` : "", removed ? `−${removed}` : ""].join(" ").trim();
  const className = result === "failed" ? "removed" : "dim";
  const outcome = element("span", { className, title: result }, (result === "ok" && size) || RESULTS[result]);
  const when = Date.parse(time) ? CLOCK.format(new Date(time)) : "";
  return [element("span", "dim when", when), element("span", "dim kind", kind), element("code", "", summary), outcome];
}

/** @param {Call} call */
function rowOf(call) {
  const load = async () => {
    const { input, diff, output } = await invoke("call", { id: call.id, viewer: VIEWER });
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
  const kinds = grouped(calls, (call) => call.kind).sort(([one], [other]) => one.localeCompare(other));
  const counts = [{ name: "", count: calls.length }, ...kinds.map(([name, { length }]) => ({ name, count: length }))];
  if (!counts.some(({ name }) => name === kind)) kind = "";
  const chip = (/** @type {(typeof counts)[0]} */ { name, count }) =>
    button(`${name || "all"} ${count}`, () => filter(name), { ariaPressed: String(name === kind) });
  const hadFocus = byId("kinds").contains(document.activeElement);
  drawIfChanged("kinds", [counts, kind], () => (calls.length ? counts.map(chip) : []));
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

/** @param {string} key With an empty one, the view stops asking. */
export function follow(key) {
  polls.stop();
  if (!key) return;
  let afresh = true;
  /** @type {(latest: Call[], note: string) => void} The note says why there are no calls, or why they may be old. */
  const take = (latest, note) => {
    [calls, afresh] = [latest, !latest.length || note !== ""];
    setText("no-calls", note);
    draw();
  };
  followsTail = true;
  take([], "");
  const ask = () => invoke("calls", { key, afresh, viewer: VIEWER });
  polls.start(
    PAUSE_MS,
    ask,
    (latest) => latest && take(latest, latest.length ? "" : "No tool calls yet."),
    (why) => take(calls, why),
  );
}

list.addEventListener("scroll", () => {
  followsTail = list.scrollHeight - list.scrollTop - list.clientHeight < 8;
  byId("latest").hidden = followsTail;
});
// A click stops the following, because the next call would scroll away what the user has just opened.
onClicks({ calls: () => (followsTail = false), latest: () => filter(kind) });
