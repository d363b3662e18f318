// The pages' only way to the app. Another transport would replace this file and no other.

/** @import { Commands, PageEvent } from "./types" */

const tauri = Reflect.get(window, "__TAURI__");

/**
 * Runs one of the commands in src-tauri/app/commands/mod.rs. A failure rejects with its message.
 * @type {<Name extends keyof Commands>(name: Name, ...given: Parameters<Commands[Name]>) => Promise<ReturnType<Commands[Name]>>}
 */
export const invoke = (name, ...[given]) => tauri.core.invoke("request", { name, given });

/** @param {{ [Event in PageEvent as Event["name"]]?: (data: Event["data"]) => unknown }} handlers */
export async function listen(handlers) {
  /** @param {[string, Function]} handler */
  const add = ([name, handle]) =>
    tauri.event.listen(name, (/** @type {{ payload: PageEvent }} */ sent) => handle(sent.payload.data));
  await Promise.all(Object.entries(handlers).map(add));
}

export function closeWindow() {
  tauri.window.getCurrentWindow().close();
}
