// The panel's Settings page. Each change is saved at once.

import { ask } from "./confirm.js";
import { byId, element, say, setText } from "./dom.js";
import { networkForms } from "./network_settings.js";

/** @import { Check, PreviewedFile } from "./types" */
/** @import { Health, Settings, Shortcuts } from "./tauri" */
/** @typedef {{ name: string, label: string, help?: string, choices?: Record<string, string> }} Field */

const { invoke } = window.__TAURI__.core;

/** @type {Record<string, Field[]>} A name is `table.key` in the config file; `app` is the app's own. */
const SECTIONS = {
  Bar: [
    { name: "app.shows_bar", label: "Show the bar" },
    { name: "bar.pulse", label: "Pulse the dots that need you" },
    { name: "app.starts_at_login", label: "Start at login" },
  ],
  Painting: [
    { name: "paint.titles_only", label: "Titles only", help: "Keep the tabs' own colours." },
    { name: "paint.title", label: "A title shows", choices: { name: "The session's name", label: "The colour's label" } },
    { name: "paint.badge", label: "iTerm2's badge", choices: { needs: "When it needs you", always: "Always", never: "Never" } },
    {
      name: "front.ask_iterm",
      label: "Ask iTerm2 which tab is in front",
      help: "Then a visit marks a turn seen, the tab in front does not notify, the panel follows, and autosave keeps splits. macOS asks for your consent once.",
      choices: { ask: "Not decided", yes: "Yes", no: "No" },
    },
  ],
  Notifications: [
    { name: "notifications.paused", label: "Pause notifications" },
    { name: "notifications.delay_seconds", label: "Seconds to wait before one" },
    { name: "notifications.finished", label: "Also when a turn finishes" },
    { name: "notifications.sound", label: "Play a sound" },
    { name: "notifications.remind_minutes", label: "Remind after this many minutes", help: "0 is never." },
  ],
  "Resuming and snapshots": [
    {
      name: "launch.terminal",
      label: "Open sessions in",
      choices: { auto: "The terminal in use", iterm2: "iTerm2", terminal: "Terminal.app", ghostty: "Ghostty", kitty: "kitty", wezterm: "WezTerm", tmux: "tmux" },
    },
    { name: "launch.open_in", label: "Each in", choices: { tab: "A new tab", window: "A new window" } },
    { name: "agents.claude.skip_permissions", label: "Start Claude Code without permission prompts", help: "It then runs any command without asking you." },
    { name: "snapshots.autosave", label: "Save the desk automatically" },
  ],
  Git: [
    { name: "git.pull_requests", label: "Ask gh for pull requests" },
    { name: "git.fetch", label: "Fetch while the Git view shows" },
  ],
  Shortcuts: [
    { name: "shortcuts.next", label: "Next who needs you", help: "Such as Ctrl+Alt+N. Empty turns it off." },
    { name: "shortcuts.find", label: "Find a session" },
  ],
  Network: [
    ...["claude", "codex", "openai"].map((api) => ({ name: `network.apis.${api}`, label: `The URL to probe for ${api}` })),
    ...["claude", "codex", "gemini", "opencode", "pi", "omp"].map((agent, index) => ({
      name: `agents.${agent}.proxy`,
      label: `Launch ${agent} through`,
      help: index ? undefined : "A proxy's name, direct or best. Empty leaves it to your shell.",
    })),
  ],
};

/** @type {Map<string, HTMLInputElement | HTMLSelectElement>} */
const controls = new Map();
const shortcutTrouble = element("p", "trouble");

/**
 * @param {Field} field
 * @param {unknown} value
 */
function makeField({ name, label, help, choices }, value) {
  const control = document.createElement(choices ? "select" : "input");
  if (control instanceof HTMLSelectElement) control.append(...Object.entries(choices ?? {}).map(([key, text]) => new Option(text, key)));
  else control.type = typeof value === "boolean" ? "checkbox" : typeof value === "number" ? "number" : "text";
  control.addEventListener("change", async () => {
    const isTicked = control instanceof HTMLInputElement && control.checked;
    const given = control.type === "checkbox" ? isTicked : control.type === "number" ? Number(control.value) : control.value;
    say("");
    await invoke("save_setting", { name, value: given });
  });
  controls.set(name, control);
  return element("label", "line", element("span", "", label, ...(help ? [element("small", "", help)] : [])), control);
}

/** @param {Settings} settings */
function drawFields({ config, shows_bar, starts_at_login, is_mac }) {
  const values = { ...config, app: { shows_bar, starts_at_login } };
  const valueOf = (/** @type {string} */ name) => name.split(".").reduce((table, key) => Object(table)[key], /** @type {unknown} */ (values));
  for (const [title, fields] of controls.size ? [] : Object.entries(SECTIONS)) {
    const here = fields.filter(({ label }) => is_mac || !label.includes("iTerm2"));
    byId("fields").append(element("h2", "", title), ...here.map((field) => makeField(field, valueOf(field.name))), shortcutTrouble);
  }
  for (const [name, control] of controls) Object.assign(control, { [control.type === "checkbox" ? "checked" : "value"]: valueOf(name) });
}

/** @param {Check} check */
function finding({ finding, remedy }) {
  return element("small", remedy ? "trouble" : "", remedy ? `${finding}: ${remedy}` : finding);
}

/** @param {Health} agent */
function agentLine({ name, display_name, is_connected, checks }) {
  const verb = is_connected ? "Disconnect" : "Connect";
  const isBroken = is_connected && checks.some((check) => check.level === "broken");
  const buttons = [...(isBroken ? ["Repair"] : []), verb].map((doing) => {
    const button = element("button", "button", `${doing}…`);
    button.dataset.agent = name;
    button.setAttribute("aria-label", `${doing} ${display_name}`);
    button.addEventListener("click", () => rewire(doing, display_name, name));
    return button;
  });
  const health = is_connected ? checks.map(finding) : [element("small", "", "not connected")];
  return element("p", "line", element("span", "", display_name, ...health), element("span", "", ...buttons));
}

async function load() {
  const settings = await invoke("settings");
  const none = element("p", "dim", "No coding agent was found. Install one, then come back here.");
  byId("agents").replaceChildren(...(settings.agents.length ? settings.agents.map(agentLine) : [none]));
  byId("troubles").replaceChildren(...settings.troubles.map((check) => element("p", "line", element("span", "", check.subject, finding(check)))));
  setText(byId("file"), `More, such as each agent's flags and variables, is set in ${settings.config_file}.`);
  drawFields(settings);
  byId("network-forms").replaceChildren(...networkForms(settings.config.network, load));
  drawShortcuts(await invoke("shortcuts"));
}

/** @param {Shortcuts} shortcuts */
function drawShortcuts({ problems }) {
  setText(shortcutTrouble, problems.join(" "));
}

/** @param {PreviewedFile} file */
function describe({ path, reasons }) {
  return [element("h2", "", path), ...reasons.map((reason) => element("p", "dim", reason))];
}

/**
 * Shows what would change, and does it if the user agrees.
 * @param {string} doing
 * @param {string} subject
 * @param {string | null} agent
 */
async function rewire(doing, subject, agent) {
  const request = { agent, connect: doing === "Connect" || doing === "Repair" };
  const shown = await invoke("rewire", { ...request, shown: null });
  const byHand = shown.by_hand.flatMap((file) => [...describe(file), element("pre", "", file.diff.join("\n"))]);
  const notes = shown.notes.map((note) => element("p", "", note));
  if (!(await ask(doing, subject, [...notes, ...byHand, ...shown.files.flatMap(describe)]))) return;
  await invoke("rewire", { ...request, shown }).finally(load);
  /** @type {HTMLElement | null} */ (document.querySelector(`[data-agent="${agent}"]`))?.focus();
}

/** @param {boolean} isShown */
export function setShown(isShown) {
  if (isShown) load();
}

byId("uninstall").addEventListener("click", () => rewire("Uninstall", "Dotbar", null));
window.__TAURI__.event.listen("shortcuts", ({ payload }) => drawShortcuts(payload));
