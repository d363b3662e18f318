// The panel's Snapshots page. Choosing one shows what it would open; Restore is the answer.

import { invoke } from "./backend.js";
import { ask } from "./confirm.js";
import { byId, element, fill, input, line, onClicks, say, setText, small, trouble } from "./dom.js";
import { age, counted, dotted } from "./logic/format.js";

/** @import { Plan, PlannedPane, Summary } from "./types" */

/** Each outcome has a word for before the restore, and one for after it. */
const OUTCOMES = { open: ["will open", "opened"], running: ["running", "running"], cannot: ["cannot", "failed"] };

const name = input("desk-name");
/** @type {Summary[]} */
let saved = [];
let selected = "";

/** @param {Summary} summary */
const sizeOf = ({ sessions, tabs, windows }) =>
  dotted(counted(sessions, "session"), counted(tabs, "tab"), windows > 1 && counted(windows, "window"));

/** @param {Summary} summary */
function makeRow(summary) {
  const about = element("span", summary.problem ? "reason trouble" : "reason", summary.problem ?? sizeOf(summary));
  const cells = [element("span", "name", summary.name), element("span", "age", age(summary.saved_ms)), about];
  return element("button", { className: "entry", value: summary.name, onclick: () => select(summary.name) }, ...cells);
}

/** @type {(pane: PlannedPane, isDone: boolean) => HTMLElement} */
function makePane({ tab, agent, session_id, folder, outcome, why }, isDone) {
  const about = element("span", "dim", dotted(agent || "shell", session_id?.slice(0, 8), folder));
  const tone = outcome === "cannot" ? "trouble" : "";
  return line([element("b", "", tab), " ", about, small(why, tone)], tone || "dim", OUTCOMES[outcome][Number(isDone)]);
}

/** @type {(plan: Plan, isDone: boolean) => void} */
function drawPlan({ panes, terminal, notes }, isDone) {
  const heading = (/** @type {number} */ index) =>
    panes[index].window && panes[index].window !== panes[index - 1]?.window && element("h2", "", panes[index].window);
  fill("desk-panes", ...panes.flatMap((pane, index) => [heading(index), makePane(pane, isDone)]));
  fill("desk-notes", ...notes.map(trouble));
  const opening = panes.filter(({ outcome }) => outcome === "open").length;
  const sentence = `${isDone ? "Opened" : "Opens"} ${counted(opening, "pane")} in ${terminal}.`;
  setText("desk-about", opening ? sentence : "Nothing to open.");
  byId("desk-restore").toggleAttribute("disabled", isDone || !opening);
}

/** @param {string} chosen */
async function select(chosen) {
  selected = chosen;
  for (const row of byId("desk-list").querySelectorAll("button")) row.ariaCurrent = String(row.value === chosen);
  [byId("desk").hidden, byId("desk-nothing").hidden] = [!chosen, Boolean(chosen)];
  setText("desk-title", chosen);
  for (const id of ["desk-panes", "desk-notes", "desk-about"]) fill(id);
  byId("desk-restore").toggleAttribute("disabled", true);
  if (!chosen) return;
  const plan = await invoke("restore_snapshot", { name: chosen, apply: false }).catch(String);
  if (selected !== chosen) return;
  if (typeof plan === "string") fill("desk-notes", trouble(plan));
  else drawPlan(plan, false);
}

/** @param {string} wanted */
export async function load(wanted) {
  selected = wanted;
  saved = await invoke("snapshots");
  /** @type {(title: string, some: Summary[]) => HTMLElement[]} */
  const group = (title, some) => (some.length ? [element("p", "group", title), ...some.map(makeRow)] : []);
  const [own, automatic] = [false, true].map((kind) => saved.filter((summary) => summary.automatic === kind));
  fill("desk-list", ...group("Saved", own), ...group("Automatic", automatic));
  await select((saved.find((summary) => summary.name === selected) ?? own[0] ?? automatic[0])?.name ?? "");
}

/** @param {boolean} all */
async function save(all) {
  const given = name.value.trim();
  if (!given) return name.focus();
  const old = saved.find((summary) => summary.name === given);
  const note = old && element("p", "", `The old one (${sizeOf(old)}) is kept as a backup beside it.`);
  if (note && !(await ask("Replace", given, [note]))) return;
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

async function restore() {
  byId("desk-restore").toggleAttribute("disabled", true);
  setText("desk-about", "Opening…");
  const chosen = selected;
  try {
    const plan = await invoke("restore_snapshot", { name: chosen, apply: true });
    if (selected === chosen) drawPlan(plan, true);
  } catch (why) {
    say(String(why));
    await select(selected);
  }
}

async function remove() {
  if (!(await ask("Delete", selected, []))) return;
  await invoke("delete_snapshot", { name: selected });
  await load("");
}

name.addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && save(true));
onClicks({
  "desk-save-all": () => save(true),
  "desk-save": () => save(false),
  "desk-restore": restore,
  "desk-delete": remove,
});
