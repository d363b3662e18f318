// The panel's Settings page.

import { invoke, listen } from "./backend.js";
import { ask } from "./confirm.js";
import { button, byId, element, fill, line, onClicks, paragraph, section, setText, small } from "./dom.js";
import { fieldLine } from "./fields.js";
import { counted, listed } from "./logic/format.js";
import { fieldsBySection, valueOf } from "./logic/settings.js";
import { networkForms } from "./network_settings.js";
import { makeTabs } from "./tabs.js";

/** @import { AgentHealth, BoundShortcuts, Check, Preview, PreviewedFile, Settings } from "./types" */

/** @typedef {(shown: Preview | null) => Promise<Preview>} Change It only previews unless it is given what was shown. */

const TITLES = {
  agents: "Agents",
  general: "Bar and tabs",
  notifications: "Notifications",
  shortcuts: "Shortcuts",
  resuming: "Resuming",
  git: "Git",
  network: "Proxies",
};
const SECTIONS = Object.entries(TITLES).map(([id, title]) => ({ id: `section-${id}`, title }));

for (const { id } of SECTIONS) {
  if (!document.getElementById(id)) byId("section-bodies").prepend(element("div", { id }));
}
const shortcutTrouble = element("p", { className: "trouble", role: "status" });
makeTabs(byId("sections"), SECTIONS, () => {})(0);

/** @param {Settings} settings */
function drawFields(settings) {
  const { network, ...others } = fieldsBySection(settings);
  const lines = (/** @type {typeof network} */ fields) =>
    fields.map((its) => fieldLine(its, valueOf(settings, its.name)));
  for (const [id, fields] of Object.entries(others)) fill(`section-${id}`, ...lines(fields));
  byId("section-shortcuts").append(shortcutTrouble);
  fill("network-forms", ...networkForms(settings.config.network, load), ...section("Routes", lines(network)));
}

/** The fields show together with the Network page. */
function drawNetwork() {
  byId("network-forms").hidden = byId("network-tab").hidden;
  byId("network-offer").hidden = !byId("network-tab").hidden;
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
  const troubles = settings.troubles.map((check) => line([check.subject, finding(check)], ""));
  const summary = element("summary", "trouble", counted(troubles.length, "warning"));
  fill("troubles", troubles.length && element("details", { open: troubles.length < 3 }, summary, ...troubles));
  setText("file", `More is set in ${settings.config_file}.`);
  drawFields(settings);
  drawNetwork();
  drawShortcuts(await invoke("shortcuts"));
}

/** @param {BoundShortcuts} shortcuts */
const drawShortcuts = ({ problems }) => setText(shortcutTrouble, problems.join(" "));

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

onClicks({
  uninstall: () => change("Uninstall", "Dotbar", "", rewire(null, false)),
  "set-up-network"() {
    byId("network-tab").hidden = false;
    drawNetwork();
    byId("network-forms").querySelector("input")?.focus();
  },
});
listen({ shortcuts: drawShortcuts });
