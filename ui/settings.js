// The panel's Settings page. Each change is saved at once.

import { invoke, listen } from "./backend.js";
import { ask } from "./confirm.js";
import { button, byId, element, fill, line, onClicks, paragraph, say, section, setText, small } from "./dom.js";
import { listed } from "./logic/format.js";
import { fieldsBySection, readControl, valueOf } from "./logic/settings.js";
import { networkForms } from "./network_settings.js";

/** @import { Field } from "./logic/settings.js" */
/** @import { AgentHealth, BoundShortcuts, Check, Preview, PreviewedFile, Settings } from "./types" */

/** @typedef {(shown: Preview | null) => Promise<Preview>} Change It only previews unless it is given what was shown. */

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
    button(`${verb}…`, () => change(verb, display_name, name, rewire(name, connect)), {
      name,
      ariaLabel: `${verb} ${display_name}`,
    });
  if (!is_connected) return line([display_name, small("not connected")], "", offer("Connect", true));
  const repair = checks.some((check) => check.level === "broken") && offer("Repair", true);
  return line([display_name, ...checks.map(finding)], "", repair, offer("Disconnect", false));
}

/** @param {Settings} settings */
function answersLine({ answered }) {
  const on = !answered.length;
  const verb = on ? "Turn on" : "Turn off";
  const press = () => change(verb, "answers", "answers", (shown) => invoke("set_answers", { on, shown }));
  const state = on
    ? "Off. Turned on, it lets you allow, deny, pick and reply without going to the tab."
    : `On for ${listed(answered)}.`;
  return line(
    ["Answer from the Inbox", small(state)],
    "",
    button(`${verb}…`, press, { name: "answers", ariaLabel: `${verb} answers` }),
  );
}

async function load() {
  const settings = await invoke("settings");
  const none = element("p", "dim", "No coding agent was found. Install one, then come back here.");
  const answers = settings.agents.some((agent) => agent.is_connected) && answersLine(settings);
  fill("agents", ...settings.agents.map(agentLine), !settings.agents.length && none, answers);
  fill("troubles", ...settings.troubles.map((check) => line([check.subject, finding(check)], "")));
  setText("file", `More, such as each agent's flags and variables, is set in ${settings.config_file}.`);
  drawFields(settings);
  fill("network-forms", ...networkForms(settings.config.network, load));
  drawShortcuts(await invoke("shortcuts"));
}

/** @param {BoundShortcuts} shortcuts */
const drawShortcuts = ({ problems }) => setText("shortcut-trouble", problems.join(" "));

/** @param {PreviewedFile} file */
const describe = ({ path, reasons }) => [element("h2", "", path), ...reasons.map(paragraph)];

/** @type {(agent: string | null, connect: boolean) => Change} */
const rewire = (agent, connect) => (shown) => invoke("rewire", { agent, connect, shown });

/**
 * Shows what would change, and does it if the user agrees.
 * @param {string} verb
 * @param {string} subject
 * @param {string} focused The button with this name gets the focus afterwards.
 * @param {Change} request
 */
async function change(verb, subject, focused, request) {
  const shown = await request(null);
  const byHand = shown.by_hand.flatMap((file) => [...describe(file), element("pre", "", file.diff.join("\n"))]);
  const notes = shown.notes.map(paragraph);
  if (!(await ask(verb, subject, [...notes, ...byHand, ...shown.files.flatMap(describe)]))) return;
  await request(shown).finally(load);
  [...byId("agents").querySelectorAll("button")].find(({ name }) => name === focused)?.focus();
}

/** @param {boolean} isShown */
export const setShown = (isShown) => isShown && load();

onClicks({ uninstall: () => change("Uninstall", "Dotbar", "", rewire(null, false)) });
listen({ shortcuts: drawShortcuts });
