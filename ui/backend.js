// The pages' only way to their host: Tauri in the app's windows, and HTTP in the Toolbelt.

/** @import { Commands, PageEvent } from "./types" */

const tauri = Reflect.get(window, "__TAURI__");

/** The host keeps a transcript and a search for each page, under this name. */
export const VIEWER = String(tauri?.window.getCurrentWindow().label ?? Math.random());

/** @type {(name: string, given?: object) => Promise<any>} src-tauri/pages/toolbelt/allowed.rs has the names. */
export async function post(name, given = {}) {
  const request = { method: "POST", headers: { "X-Dotbar": "1" }, body: JSON.stringify(given) };
  const response = await fetch(`request/${name}`, request).catch(() => Promise.reject("Dotbar is not running."));
  return response.ok ? response.json() : Promise.reject(await response.text());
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
