// Which settings the Settings page offers, and how their controls are read.

/** @import { SettingValue, Settings } from "../types" */
/** @typedef {Record<string, SettingValue>} Entry It is a proxy, a server or the router. */
/** @typedef {{ network: { apis: object, proxies: Entry[], servers: Entry[], router: Entry } }} Config */
/** @typedef {{ type: string, name?: string, value: string, checked?: boolean }} Control */
/** @typedef {{ name: string, label: string, help?: string, choices?: Record<string, string> }} Field */

const FRONT_HELP =
  "Then a visit marks a turn seen, the tab in front does not notify, the panel follows, and autosave keeps splits. macOS asks for your consent once.";
const AUTO = { auto: "The terminal in use" };
const CONSENT = { ask: "Not decided", yes: "Yes", no: "No" };
const SKIP_HELP = "It then runs any command without asking you.";
const PROXY_HELP = "A proxy's name, direct or best. Empty leaves it to your shell.";

/** @type {(name: string, label: string, help?: string) => Field} `name` is `table.key` in the config file. */
const field = (name, label, help) => ({ name, label, help });

/** @type {(name: string, label: string, choices: Record<string, string>, help?: string) => Field} */
const choice = (name, label, choices, help) => ({ name, label, help, choices });

/** @type {(terminal: string) => Field[]} */
const consentTerminalFields = (terminal) => [
  choice("paint.badge", `${terminal}'s badge`, { needs: "When it needs you", always: "Always", never: "Never" }),
  choice("front.ask_iterm", `Ask ${terminal} which tab is in front`, CONSENT, FRONT_HELP),
];

/** @type {(agent: [string, string]) => Field} */
const skipPermissions = ([agent, name]) =>
  field(`agents.${agent}.skip_permissions`, `Start ${name} without permission prompts`, SKIP_HELP);

/** @type {(settings: Settings) => Record<string, Field[]>} */
export const fieldsBySection = ({ config, agent_names, can_skip_permissions, launch_terminals, consent_terminal }) => ({
  Bar: [
    field("app.shows_bar", "Show the bar"),
    field("bar.pulse", "Pulse the dots that need you"),
    field("app.starts_at_login", "Start at login"),
  ],
  Painting: [
    field("paint.titles_only", "Titles only", "Keep the tabs' own colours."),
    choice("paint.title", "A title shows", { name: "The session's name", label: "The colour's label" }),
    ...(consent_terminal ? consentTerminalFields(consent_terminal) : []),
  ],
  Notifications: [
    field("notifications.paused", "Pause notifications"),
    field("notifications.delay_seconds", "Seconds to wait before one"),
    field("notifications.finished", "Also when a turn finishes"),
    field("notifications.sound", "Play a sound"),
    field("notifications.remind_minutes", "Remind after this many minutes", "0 is never."),
  ],
  "Resuming and snapshots": [
    choice("launch.terminal", "Open sessions in", { ...AUTO, ...Object.fromEntries(launch_terminals) }),
    choice("launch.open_in", "Each in", { tab: "A new tab", window: "A new window" }),
    ...can_skip_permissions.map(skipPermissions),
    field("snapshots.autosave", "Save the desk automatically"),
  ],
  Git: [field("git.pull_requests", "Ask gh for pull requests"), field("git.fetch", "Fetch while the Git view shows")],
  Shortcuts: [
    field("shortcuts.next", "Next who needs you", "Such as Ctrl+Alt+N. Empty turns it off."),
    field("shortcuts.find", "Open the Inbox"),
    field("shortcuts.back", "Go back after a jump"),
  ],
  Network: [
    ...Object.keys(config.network.apis).map((api) => field(`network.apis.${api}`, `The URL to probe for ${api}`)),
    ...agent_names.map((name, at) => field(`agents.${name}.proxy`, `Launch ${name} through`, at ? "" : PROXY_HELP)),
  ],
});

/** @type {(settings: Settings, name: string) => unknown} The table `app` holds the app's own switches. */
export const valueOf = ({ config, shows_bar, starts_at_login }, name) =>
  name.split(".").reduce((table, key) => Object(table)[key], { ...config, app: { shows_bar, starts_at_login } });

/** @param {Control} control */
export function readControl({ type, checked, value }) {
  if (type === "checkbox") return Boolean(checked);
  return type === "number" ? Number(value) : value;
}

/** @type {(controls: Control[]) => Entry} Only a password keeps the spaces around it. */
export const readEntry = (controls) =>
  Object.fromEntries(
    controls.map((control) => {
      const { name, type, value } = control;
      return [name, name === "port" ? Number(value) : type === "text" ? value.trim() : readControl(control)];
    }),
  );
