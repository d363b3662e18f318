// The receipt for what the user has just done, and the way to take it back.

import { byId, element, fill } from "../dom.js";
import { keyedButton, search } from "./layout.js";

/** Later, the key is more likely meant for a text. */
const UNDO_MS = 60e3;

let timer = 0;
/** @type {import("./menu.js").Choice | null} It outlasts its receipt. */
export let undoChoice = null;

export function forget() {
  undoChoice = null;
  fill("receipt");
}

/** @type {(text: string, takeBack?: () => unknown) => void} It fades by itself. */
export function showReceipt(text, takeBack) {
  const run = () => {
    forget();
    return takeBack?.();
  };
  clearTimeout(timer);
  timer = setTimeout(forget, UNDO_MS);
  undoChoice = takeBack ? { label: "Undo", hint: text, chord: "z", run } : null;
  fill("receipt", element("span", "", `✓ ${text}`), takeBack && keyedButton("Undo", "z", run, "dim"));
}

search.addEventListener("input", forget);
byId("receipt").addEventListener("animationend", () => fill("receipt"));
