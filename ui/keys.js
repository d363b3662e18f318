// Follows the keys of this window. `logic/held_key.js` says why.

import { HeldKey } from "./logic/held_key.js";

export const IS_MAC = navigator.platform.startsWith("Mac");

const held = new HeldKey();
export const whenKeyIsUp = held.whenUp.bind(held);

window.addEventListener("keydown", (event) => held.press(event), { capture: true });
window.addEventListener("keyup", (event) => held.release(event), { capture: true });
window.addEventListener("blur", () => held.forget());

/** @param {KeyboardEvent} event WebKit tells of the Enter that ends an input method's work only by its code. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
