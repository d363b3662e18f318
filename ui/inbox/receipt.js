// The receipt for what the user has just done, and the way to take it back.

import { byId, element, fill } from "../dom.js";
import { keyedButton } from "./layout.js";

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
  undoChoice = takeBack ? { label: "Undo", hint: text, chord: "z", run } : null;
  fill("receipt", element("span", "", `✓ ${text}`), takeBack && keyedButton("Undo", "z", run, "dim"));
}

byId("receipt").addEventListener("animationend", () => fill("receipt"));
