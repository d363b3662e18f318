// Which settings the Settings page offers, and how their controls are read.

import { counted } from "./format.js";

/** @import { SettingValue, Settings } from "../types" */
/** @typedef {Record<string, SettingValue>} Entry It is a proxy, a server or the router. */
/** @typedef {{ network: { apis: object, proxies: Entry[], servers: Entry[], router: Entry } }} Config */
/** @typedef {{ type: string, name?: string, value: string, checked?: boolean }} Control */
/** @typedef {[SettingValue, string][]} Choices Each is a value and its words. */
/** @typedef {{ name: string, label: string, help?: string, choices?: Choices }} Field */

/** @type {Choices} */
export const TAB_COLORS = [
  ["all", "Every agent's tab"],
  ["needs", "Only tabs that need me"],
  ["none", "None, only titles"],
];
const FRONT_HELP =
  "Then a visit marks a turn seen, the tab in front does not notify, the panel follows, and autosave keeps splits. macOS asks for your consent once.";
const SKIP_HELP = "It then runs any command without asking you.";

/** @type {(name: string, label: string, help?: string) => Field} `name` is `table.key` in the config file. */
const field = (name, label, help) => ({ name, label, help });

/** @type {(name: string, label: string, words: Record<string, string>, help?: string) => Field} */
const choice = (name, label, words, help) => ({ name, label, help, choices: Object.entries(words) });

/** @type {(settings: Settings, name: string, label: string, zero: string, usual: number[]) => Field} */
function delay(settings, name, label, zero, usual) {
  const unit = name.endsWith("seconds") ? "second" : "minute";
  const counts = [...new Set([0, ...usual, Number(valueOf(settings, name) ?? 0)])].sort((one, other) => one - other);
  return { name, label, choices: counts.map((count) => [count, count ? `After ${counted(count, unit)}` : zero]) };
}

/** @type {(terminal: string) => Field[]} */
const consentTerminalFields = (terminal) => [
  choice("paint.badge", `Show ${terminal}'s badge`, { needs: "When it needs me", always: "Always", never: "Never" }),
  choice(
    "front.ask_iterm",
    `Ask ${terminal} which tab is in front`,
    { ask: "Not decided", yes: "Yes", no: "No" },
    FRONT_HELP,
  ),
];

/** @type {(terminal: string | null) => Field} */
const toolbeltField = (terminal) =>
  terminal
    ? field("toolbelt.enabled", `Show Dotbar in ${terminal}'s Toolbelt`, "It follows the pane that you are in.")
    : field("toolbelt.enabled", "Serve a narrow page for a browser", "“status toolbelt --print” prints its address.");

/** @type {(settings: Settings) => Field[]} */
function networkFields({ config: { network }, agents }) {
  const proxies = Object.fromEntries(network.proxies.map(({ name }) => [name, name]));
  const routes = { "": "Whatever the shell sets", direct: "No proxy", best: "The fastest route", ...proxies };
  return [
    ...agents.map(({ name, display_name }) => choice(`agents.${name}.proxy`, `Start ${display_name} through`, routes)),
    ...Object.keys(network.apis).map((api) => field(`network.apis.${api}`, `Address to check for ${api}`)),
  ];
}

/** @type {(settings: Settings) => Record<string, Field[]>} Each key is a section's id. */
export const fieldsBySection = (settings) => ({
  general: [
    field("app.starts_at_login", "Start at login"),
    field("app.shows_bar", "Show the bar"),
    field("bar.pulse", "Pulse the dots that need you"),
    { name: "paint.tabs", label: "Tabs to colour", choices: TAB_COLORS },
    choice("paint.title", "A tab's title shows", { name: "The session's name", label: "Its status" }),
    toolbeltField(settings.consent_terminal),
    ...(settings.consent_terminal ? consentTerminalFields(settings.consent_terminal) : []),
  ],
  notifications: [
    delay(settings, "notifications.delay_seconds", "Notify when a session needs you", "At once", [4, 15, 60]),
    delay(settings, "notifications.remind_minutes", "Remind you if it still does", "Never", [5, 15, 60]),
    field("notifications.finished", "Notify when a turn finishes"),
    field("notifications.sound", "Play a sound"),
    field("notifications.paused", "Pause all notifications"),
  ],
  shortcuts: [
    field("shortcuts.next", "Go to the next session that needs you"),
    field("shortcuts.find", "Open the Inbox"),
    field("shortcuts.back", "Go back after a jump"),
  ],
  resuming: [
    field("snapshots.autosave", "Remember the desk", "After a restart, the bar offers to bring your sessions back."),
    choice("launch.terminal", "Terminal to resume sessions in", {
      auto: "The one in use",
      ...Object.fromEntries(settings.launch_terminals),
    }),
    choice("launch.open_in", "Resume a session in", { tab: "A new tab", window: "A new window" }),
    ...settings.agents
      .filter((agent) => agent.can_skip_permissions)
      .map(({ name, display_name }) =>
        field(`agents.${name}.skip_permissions`, `Start ${display_name} without permission prompts`, SKIP_HELP),
      ),
  ],
  git: [
    field("git.pull_requests", "Show pull requests", "Dotbar asks gh while a list of sessions shows."),
    field("git.fetch", "Fetch while Git & PR is open"),
  ],
  network: networkFields(settings),
});

/** @type {(settings: Settings, name: string) => unknown} The table `app` holds the app's own switches. */
export function valueOf(settings, name) {
  if (name === "paint.tabs" && valueOf(settings, "paint.titles_only")) return "none";
  const { config, shows_bar, starts_at_login } = settings;
  return name.split(".").reduce((table, key) => Object(table)[key], { ...config, app: { shows_bar, starts_at_login } });
}

/** @type {(name: string, value: SettingValue) => Record<string, SettingValue>} What a control's new value comes to. */
export function changesFor(name, value) {
  if (name !== "paint.tabs") return { [name]: value };
  return value === "none" ? { "paint.titles_only": true } : { [name]: value, "paint.titles_only": false };
}

/** @type {(controls: Control[]) => Entry} Only a password keeps the spaces around it. */
export const readEntry = (controls) =>
  Object.fromEntries(
    controls.map(({ name, type, value, checked }) => {
      if (type === "checkbox") return [name, Boolean(checked)];
      return [name, name === "port" ? Number(value) : type === "text" ? value.trim() : value];
    }),
  );
