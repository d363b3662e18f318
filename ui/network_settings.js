// The part of Settings for proxies, servers and the router. Passwords come masked, and a mask sent back changes nothing.

import { button, element, say } from "./dom.js";

/** @import { Entry, NetworkEdit, NetworkSettings } from "./tauri" */

const { invoke } = window.__TAURI__.core;

/**
 * @param {string} title
 * @param {Entry} entry
 * @param {Record<string, string>} labels By key.
 * @param {(now: Entry | null) => NetworkEdit} edit
 * @param {string[]} verbs The first saves; a second removes.
 * @param {() => Promise<void>} reload
 */
function form(title, entry, labels, edit, [save, remove], reload) {
  const inputs = Object.entries(labels).map(([name, label]) => {
    const value = entry[name];
    const kind = typeof value === "boolean" ? { type: "checkbox", checked: value } : { type: name === "password" ? "password" : "text", value };
    const input = document.createElement("input");
    Object.assign(input, { name, placeholder: label, ariaLabel: label, autocomplete: "off", spellcheck: false, ...kind });
    return input;
  });
  const valueOf = (/** @type {HTMLInputElement} */ { type, name, checked, value }) =>
    type === "checkbox" ? checked : type === "password" ? value : name === "port" ? Number(value) : value.trim();
  const send = async (/** @type {Entry | null} */ now) => {
    say("");
    await invoke("edit_network", { edit: edit(now) });
    await reload();
    say(now ? "Saved." : "Removed.");
  };
  const controls = inputs.map((input) => (input.type === "checkbox" ? element("label", "", input, input.placeholder) : input));
  const made = element("form", "entry-form", ...controls, element("button", "button", save), ...(remove ? [button(remove, () => send(null))] : []));
  made.ariaLabel = title;
  made.addEventListener("submit", (event) => {
    event.preventDefault();
    send(Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)])));
  });
  return made;
}

/**
 * @param {NetworkSettings} network
 * @param {() => Promise<void>} reload
 * @returns {HTMLElement[]}
 */
export function networkForms({ proxies, servers, router }, reload) {
  const verbs = (/** @type {Entry | null} */ was) => (was ? ["Save", "Remove"] : ["Add"]);
  const proxy = (/** @type {Entry | null} */ was) =>
    form(was ? `Proxy ${was.name}` : "New proxy", was ?? { name: "", url: "", no_proxy: "" }, { name: "Name", url: "http://user:password@host:port", no_proxy: "Except for" },
      (now) => ({ proxy: { was: was && String(was.name), now } }), verbs(was), reload);
  const server = (/** @type {Entry | null} */ was) =>
    form(was ? `Server ${was.name || was.host}` : "New server", was ?? { name: "", host: "", port: 22, banner: true }, { name: "Name", host: "Host", port: "Port", banner: "SSH" },
      (now) => ({ server: { was, now } }), verbs(was), reload);
  return [
    element("h2", "", "Proxies"),
    ...[...proxies, null].map(proxy),
    element("h2", "", "Servers"),
    ...[...servers, null].map(server),
    element("h2", "", "Keenetic router"),
    form("Router", router, { host: "Host", login: "Login", password: "Password; empty turns it off" }, (now) => ({ router: now }), ["Save"], reload),
  ];
}
