// The panel's Snapshots page. Choosing one shows what it would open; Restore is the answer.

import { byId, counted, dotted, element, input, say, setText } from "./dom.js";
import { ask } from "./confirm.js";
import { age } from "./list.js";

/** @import { Outcome, Plan, PlannedPane, Summary } from "./types" */

const { invoke } = window.__TAURI__.core;
/** @type {Record<Outcome, [string, string]>} Before and after restoring. */
const OUTCOMES = { open: ["will open", "opened"], running: ["running", "running"], cannot: ["cannot", "failed"] };

const name = input("desk-name");
/** @type {Summary[]} */
let saved = [];
let selected = "";

/** @param {Summary} summary */
function sizeOf({ sessions, tabs, windows }) {
  return dotted(counted(sessions, "session"), counted(tabs, "tab"), windows > 1 ? counted(windows, "window") : "");
}

/** @param {Summary} summary */
function makeRow(summary) {
  const about = element("span", summary.problem ? "reason trouble" : "reason", summary.problem ?? sizeOf(summary));
  const row = element("button", "entry", element("span", "name", summary.name), element("span", "age", age(summary.saved_ms)), about);
  row.dataset.name = summary.name;
  row.addEventListener("click", () => select(summary.name));
  return row;
}

/**
 * @param {PlannedPane} pane
 * @param {boolean} isDone
 */
function makePane({ tab, agent, session_id, folder, outcome, why }, isDone) {
  const what = element("span", "", element("b", "", tab), " ", element("span", "dim", dotted(agent || "shell", session_id?.slice(0, 8) ?? "", folder)));
  if (why) what.append(element("small", outcome === "cannot" ? "trouble" : "", why));
  return element("p", "line", what, element("span", `outcome ${outcome === "cannot" ? "trouble" : "dim"}`, OUTCOMES[outcome][Number(isDone)]));
}

/**
 * @param {Plan} plan
 * @param {boolean} isDone
 */
function drawPlan({ panes, terminal, notes }, isDone) {
  const heading = (/** @type {number} */ index) =>
    panes[index].window && panes[index].window !== panes[index - 1]?.window ? [element("h2", "", panes[index].window)] : [];
  byId("desk-panes").replaceChildren(...panes.flatMap((pane, index) => [...heading(index), makePane(pane, isDone)]));
  byId("desk-notes").replaceChildren(...notes.map((note) => element("p", "trouble", note)));
  const opening = panes.filter(({ outcome }) => outcome === "open").length;
  setText(byId("desk-about"), opening ? `${isDone ? "Opened" : "Opens"} ${counted(opening, "pane")} in ${terminal}.` : "Nothing to open.");
  byId("desk-restore").toggleAttribute("disabled", isDone || !opening);
}

/** @param {string} chosen */
async function select(chosen) {
  selected = chosen;
  for (const row of byId("desk-list").querySelectorAll("button")) row.ariaCurrent = String(row.dataset.name === chosen);
  [byId("desk").hidden, byId("desk-nothing").hidden] = [!chosen, Boolean(chosen)];
  setText(byId("desk-title"), chosen);
  for (const id of ["desk-panes", "desk-notes", "desk-about"]) byId(id).replaceChildren();
  byId("desk-restore").toggleAttribute("disabled", true);
  if (!chosen) return;
  const plan = await invoke("restore_snapshot", { name: chosen, apply: false }).catch(String);
  if (selected !== chosen) return;
  if (typeof plan === "string") byId("desk-notes").replaceChildren(element("p", "trouble", plan));
  else drawPlan(plan, false);
}

/** @param {string} wanted */
export async function load(wanted) {
  selected = wanted;
  saved = await invoke("snapshots");
  const group = (/** @type {string} */ title, /** @type {Summary[]} */ some) => (some.length ? [element("p", "group", title), ...some.map(makeRow)] : []);
  const [own, automatic] = [false, true].map((kind) => saved.filter((summary) => summary.automatic === kind));
  byId("desk-list").replaceChildren(...group("Saved", own), ...group("Automatic", automatic));
  await select((saved.find((summary) => summary.name === selected) ?? own[0] ?? automatic[0])?.name ?? "");
}

/** @param {boolean} all */
async function save(all) {
  const given = name.value.trim();
  if (!given) return name.focus();
  const old = saved.find((summary) => summary.name === given);
  if (old && !(await ask("Replace", given, [element("p", "", `The old one (${sizeOf(old)}) is kept as a backup beside it.`)]))) return;
  say("");
  const summary = await invoke("save_snapshot", { name: given, all });
  say(summary.problem ?? "");
  name.value = "";
  await load(summary.name);
}

/** @param {boolean} isShown */
export function setShown(isShown) {
  if (!isShown) return;
  name.focus();
  load(selected);
}

name.addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && save(true));
byId("desk-save-all").addEventListener("click", () => save(true));
byId("desk-save").addEventListener("click", () => save(false));
byId("desk-restore").addEventListener("click", async () => {
  byId("desk-restore").toggleAttribute("disabled", true);
  setText(byId("desk-about"), "Opening…");
  const chosen = selected;
  try {
    const plan = await invoke("restore_snapshot", { name: chosen, apply: true });
    if (selected === chosen) drawPlan(plan, true);
  } catch (why) {
    say(String(why));
    await select(selected);
  }
});
byId("desk-delete").addEventListener("click", async () => {
  if (!(await ask("Delete", selected, []))) return;
  await invoke("delete_snapshot", { name: selected });
  await load("");
});
