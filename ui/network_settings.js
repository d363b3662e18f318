// The part of Settings for proxies, servers and the router. Passwords come masked, and a mask sent back changes nothing.

import { invoke } from "./backend.js";
import { button, element, say, section } from "./dom.js";
import { readEntry } from "./logic/settings.js";

/** @import { Config, Entry } from "./logic/settings.js" */

/** Each kind of form has these inputs, with what a new entry starts from. */
const BLANKS = {
  proxy: { name: "", url: "", no_proxy: "" },
  server: { name: "", host: "", port: 22, banner: true },
  router: { host: "", login: "", password: "" },
};
/** @type {Record<string, string>} */
const LABELS = {
  name: "Name",
  url: "URL",
  no_proxy: "Except for",
  host: "Host",
  port: "Port",
  banner: "SSH",
  login: "Login",
  password: "Password",
};
/** @type {Record<string, string>} */
const PLACEHOLDERS = { ...LABELS, url: "http://user:password@host:port", password: "Password; empty turns it off" };

/** @type {(name: string, value: Entry[string]) => HTMLInputElement} */
function makeInput(name, value) {
  const made = element("input", { name, placeholder: PLACEHOLDERS[name], ariaLabel: LABELS[name] });
  if (typeof value === "boolean") return Object.assign(made, { type: "checkbox", checked: value });
  return Object.assign(made, { type: name === "password" ? "password" : "text", value, autocomplete: "off" });
}

/**
 * @param {keyof typeof BLANKS} kind
 * @param {string} title
 * @param {Entry | null} was With none, the form adds an entry.
 * @param {() => Promise<void>} reload
 */
function form(kind, title, was, reload) {
  const inputs = Object.entries(BLANKS[kind]).map(([name, blank]) => makeInput(name, was?.[name] ?? blank));
  const send = async (/** @type {Entry | null} */ now) => {
    const edits = { proxy: { was: was?.name ?? null, now }, server: { was, now }, router: now };
    say("");
    await invoke("edit_network", { edit: { [kind]: edits[kind] } });
    await reload();
    say(now ? "Saved." : "Removed.");
  };
  const controls = inputs.map((one) => (one.type === "checkbox" ? element("label", "", one, LABELS[one.name]) : one));
  const save = element("button", "button", was ? "Save" : "Add");
  const remove = was && kind !== "router" && button("Remove", () => send(null));
  const made = element("form", { className: "entry-form", ariaLabel: title }, ...controls, save, remove);
  made.addEventListener("submit", (event) => {
    event.preventDefault();
    send(readEntry(inputs));
  });
  return made;
}

/** @type {(network: Config["network"], reload: () => Promise<void>) => import("./dom.js").Child[]} */
export function networkForms({ proxies, servers, router }, reload) {
  const proxyForms = proxies.map((was) => form("proxy", `Proxy ${was.name}`, was, reload));
  const serverForms = servers.map((was) => form("server", `Server ${was.name || was.host}`, was, reload));
  return [
    ...section("Proxies", [...proxyForms, form("proxy", "New proxy", null, reload)]),
    ...section("Servers", [...serverForms, form("server", "New server", null, reload)]),
    ...section("Keenetic router", [form("router", "Router", router, reload)]),
  ];
}
