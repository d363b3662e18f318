// The panel's Snapshots page. Choosing one shows what it would open; Restore is the answer.

import { invoke } from "./backend.js";
import { ask } from "./confirm.js";
import { byId, element, fill, input, onClicks, say, setText, small, trouble } from "./dom.js";
import { isComposing } from "./keys.js";
import { age, counted, dateAndTime, dotted, lastName } from "./logic/format.js";

/** @import { Plan, PlannedPane, Summary } from "./types" */

/** Each outcome has a word for before the restore, and one for after it. */
const OUTCOMES = {
  open: ["", "opened"],
  running: ["running", "running"],
  skipped: ["", "left out"],
  cannot: ["cannot", "failed"],
};

const name = input("desk-name");
/** @type {Summary[]} */
let saved = [];
let selected = "";

/** @param {Summary} summary */
const sizeOf = ({ sessions, tabs, windows }) =>
  dotted(counted(sessions, "session"), counted(tabs, "tab"), windows > 1 && counted(windows, "window"));

/** @param {Summary} summary An automatic one's name is for the command line. */
function titleOf({ name, automatic, saved_ms }) {
  if (!automatic) return name;
  return name.startsWith("auto-") ? dateAndTime(saved_ms) : name[0].toUpperCase() + name.slice(1).replace("-", " ");
}

/** @param {Summary} summary */
function makeRow(summary) {
  const about = element("span", summary.problem ? "reason trouble" : "reason", summary.problem ?? sizeOf(summary));
  const cells = [element("span", "name", titleOf(summary)), element("span", "age", age(summary.saved_ms)), about];
  return element("button", { className: "entry", value: summary.name, onclick: () => select(summary.name) }, ...cells);
}

/** @type {(pane: PlannedPane, isDone: boolean) => HTMLElement} */
function makePane({ key, name, state, agent_name, folder, outcome, why }, isDone) {
  const [checked, tone] = [outcome === "open", outcome === "cannot" ? "trouble" : ""];
  const box = element("input", {
    type: "checkbox",
    value: key,
    ariaLabel: name,
    checked,
    disabled: isDone || !checked,
  });
  const about = element("span", "dim", dotted(lastName(folder) !== name && lastName(folder), agent_name || "shell"));
  const subject = element(
    "span",
    "",
    element(agent_name ? "b" : "span", "", name),
    " ",
    about,
    small(state, "reason"),
    small(why, tone),
  );
  const word = element("span", `outcome ${tone || "dim"}`, OUTCOMES[outcome][Number(isDone)]);
  return element("label", "line ticked", box, subject, word);
}

const boxes = () => [...byId("desk-panes").querySelectorAll("input")];

/** @type {(terminal: string, isDone: boolean) => void} */
function drawCount(terminal, isDone) {
  const opening = boxes().filter(({ checked }) => checked).length;
  const sentence = `${isDone ? "Opened" : "Opens"} ${counted(opening, "pane")} in ${terminal}.`;
  setText("desk-about", opening ? sentence : "Nothing to open.");
  byId("desk-restore").toggleAttribute("disabled", isDone || !opening);
}

/** @type {(plan: Plan, isDone: boolean) => void} */
function drawPlan({ panes, terminal, notes }, isDone) {
  const heading = (/** @type {number} */ index) =>
    panes[index].window &&
    panes[index].window !== panes[index - 1]?.window &&
    element("h2", "", panes[index].window.replace(/^\d+$/, "Window $&"));
  fill("desk-panes", ...panes.flatMap((pane, index) => [heading(index), makePane(pane, isDone)]));
  fill("desk-notes", ...notes.map(trouble));
  byId("desk-panes").onchange = () => drawCount(terminal, isDone);
  drawCount(terminal, isDone);
}

/** @param {string} chosen */
async function select(chosen) {
  selected = chosen;
  for (const row of byId("desk-list").querySelectorAll("button")) row.ariaCurrent = String(row.value === chosen);
  [byId("desk").hidden, byId("desk-nothing").hidden] = [!chosen, Boolean(chosen)];
  setText("desk-title", saved.filter(({ name }) => name === chosen).map(titleOf)[0]);
  for (const id of ["desk-panes", "desk-notes", "desk-about"]) fill(id);
  byId("desk-restore").toggleAttribute("disabled", true);
  if (!chosen) return;
  const plan = await invoke("restore_snapshot", { name: chosen, apply: false, left_out: [] }).catch(String);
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
  const left_out = boxes().flatMap(({ checked, disabled, value }) => (checked || disabled ? [] : value));
  for (const box of boxes()) box.disabled = true;
  try {
    const plan = await invoke("restore_snapshot", { name: chosen, apply: true, left_out });
    if (selected === chosen) drawPlan(plan, true);
  } catch (why) {
    say(String(why));
    await select(selected);
  }
}

async function remove() {
  if (!(await ask("Delete", `“${byId("desk-title").textContent}”`, []))) return;
  await invoke("delete_snapshot", { name: selected });
  await load("");
}

name.addEventListener("keydown", (event) => event.key === "Enter" && !isComposing(event) && save(true));
onClicks({
  "desk-save-all": () => save(true),
  "desk-save": () => save(false),
  "desk-restore": restore,
  "desk-delete": remove,
});
