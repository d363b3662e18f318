// The panel's Settings page. Each change is saved at once.

import { invoke, listen } from "./backend.js";
import { ask } from "./confirm.js";
import { button, byId, element, fill, line, onClicks, say, section, setText, small } from "./dom.js";
import { fieldsBySection, readControl, valueOf } from "./logic/settings.js";
import { networkForms } from "./network_settings.js";

/** @import { Field } from "./logic/settings.js" */
/** @import { AgentHealth, BoundShortcuts, Check, PreviewedFile, Settings } from "./types" */

/** @type {Map<string, HTMLInputElement | HTMLSelectElement>} */
const controls = new Map();

/** @type {(field: Field, value: unknown) => HTMLElement} The type of the value decides the kind of control. */
function makeField({ name, label, help = "", choices }, value) {
  const type = typeof value === "boolean" ? "checkbox" : typeof value === "number" ? "number" : "text";
  const options = Object.entries(choices ?? {}).map(([key, text]) => new Option(text, key));
  const control = choices ? element("select", "", ...options) : element("input", { type });
  Object.assign(control, { ariaLabel: label, ariaDescription: help || null });
  control.addEventListener("change", async () => {
    say("");
    await invoke("save_setting", { name, value: readControl(control) });
  });
  controls.set(name, control);
  return element("label", "line", element("span", "", label, small(help)), control);
}

/** @param {Settings} settings The controls are made only once, so that a reload leaves the focus where it is. */
function drawFields(settings) {
  const make = (/** @type {Field} */ field) => makeField(field, valueOf(settings, field.name));
  const sections = Object.entries(fieldsBySection(settings));
  if (!controls.size) {
    fill("fields", ...sections.flatMap(([title, fields]) => section(title, fields.map(make))));
    controls.get("shortcuts.back")?.closest("label")?.after(byId("shortcut-trouble"));
  }
  for (const [name, control] of controls) {
    Object.assign(control, { [control.type === "checkbox" ? "checked" : "value"]: valueOf(settings, name) });
  }
}

/** @param {Check} check */
const finding = ({ finding, remedy }) => (remedy ? small(`${finding}: ${remedy}`, "trouble") : small(finding));

/** @param {AgentHealth} agent */
function agentLine({ name, display_name, is_connected, checks }) {
  /** @type {(verb: string, connect: boolean) => HTMLElement} */
  const offer = (verb, connect) =>
    button(`${verb}…`, () => rewire(verb, display_name, { agent: name, connect }), {
      name,
      ariaLabel: `${verb} ${display_name}`,
    });
  if (!is_connected) return line([display_name, small("not connected")], "", offer("Connect", true));
  const repair = checks.some((check) => check.level === "broken") && offer("Repair", true);
  return line([display_name, ...checks.map(finding)], "", repair, offer("Disconnect", false));
}

async function load() {
  const settings = await invoke("settings");
  const none = element("p", "dim", "No coding agent was found. Install one, then come back here.");
  fill("agents", ...settings.agents.map(agentLine), !settings.agents.length && none);
  fill("troubles", ...settings.troubles.map((check) => line([check.subject, finding(check)], "")));
  setText("file", `More, such as each agent's flags and variables, is set in ${settings.config_file}.`);
  drawFields(settings);
  fill("network-forms", ...networkForms(settings.config.network, load));
  drawShortcuts(await invoke("shortcuts"));
}

/** @param {BoundShortcuts} shortcuts */
const drawShortcuts = ({ problems }) => setText("shortcut-trouble", problems.join(" "));

/** @param {PreviewedFile} file */
const describe = ({ path, reasons }) => [element("h2", "", path), ...reasons.map((why) => element("p", "dim", why))];

/**
 * Shows what would change, and does it if the user agrees.
 * @param {string} verb
 * @param {string} subject
 * @param {{ agent: string | null, connect: boolean }} request
 */
async function rewire(verb, subject, request) {
  const shown = await invoke("rewire", { ...request, shown: null });
  const byHand = shown.by_hand.flatMap((file) => [...describe(file), element("pre", "", file.diff.join("\n"))]);
  const notes = shown.notes.map((note) => element("p", "", note));
  if (!(await ask(verb, subject, [...notes, ...byHand, ...shown.files.flatMap(describe)]))) return;
  await invoke("rewire", { ...request, shown }).finally(load);
  [...byId("agents").querySelectorAll("button")].find(({ name }) => name === request.agent)?.focus();
}

/** @param {boolean} isShown */
export const setShown = (isShown) => isShown && load();

onClicks({ uninstall: () => rewire("Uninstall", "Dotbar", { agent: null, connect: false }) });
listen({ shortcuts: drawShortcuts });
