// The pages' only way to their host: Tauri in the app's windows, and HTTP in the Toolbelt.

/** @import { Commands, PageEvent } from "./types" */

const tauri = Reflect.get(window, "__TAURI__");

/** The host keeps a transcript and a search for each page, under this name. */
export const VIEWER = String(tauri?.window.getCurrentWindow().label ?? Math.random());

/** @type {Promise<string> | null} */
let key = null;

/** The token in the page's address is never sent again. `Site` in src-tauri/pages/toolbelt/http.rs says why. */
async function makeKey() {
  const salt = await (await fetch("/salt", { referrerPolicy: "origin" })).text();
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(location.pathname.split("/")[1] + salt));
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @type {(name: string, given?: object) => Promise<any>} src-tauri/pages/toolbelt/allowed.rs has the names. */
export async function post(name, given = {}) {
  /** @type {RequestInit} */
  const request = {
    method: "POST",
    headers: { "X-Dotbar": "1" },
    body: JSON.stringify(given),
    referrerPolicy: "origin",
  };
  const response = await (key ??= makeKey())
    .then((ready) => fetch(`/${ready}/request/${name}`, request))
    .catch(() => null);
  if (response?.ok) return response.json();
  if (!response || response.status === 403) key = null;
  throw response ? await response.text() : "Dotbar is not running.";
}

/**
 * Runs one of the commands in src-tauri/app/commands/mod.rs. A failure rejects with its message.
 * @type {<Name extends keyof Commands>(name: Name, ...given: Parameters<Commands[Name]>) => Promise<ReturnType<Commands[Name]>>}
 */
export const invoke = (name, ...[given]) => (tauri ? tauri.core.invoke("request", { name, given }) : post(name, given));

/**
 * The Toolbelt hears no events.
 * @param {{ [Event in PageEvent as Event["name"]]?: (data: Event["data"]) => unknown }} handlers
 */
export async function listen(handlers) {
  /** @param {[string, Function]} handler */
  const add = ([name, handle]) =>
    tauri?.event.listen(name, (/** @type {{ payload: PageEvent }} */ sent) => handle(sent.payload.data));
  await Promise.all(Object.entries(handlers).map(add));
}

export function closeWindow() {
  tauri.window.getCurrentWindow().close();
}
