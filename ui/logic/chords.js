// The keys that are pressed with ⌘ on macOS, and with Ctrl elsewhere.

/** @typedef {Record<"key" | "code", string> & Record<"ctrlKey" | "metaKey" | "altKey" | "shiftKey", boolean>} Press */

/** @type {Record<string, string>} */
const SIGNS = { Enter: "↵", ArrowDown: "↓", ArrowUp: "↑" };
/** These take either modifier. On macOS the other letters edit text when Ctrl is down. */
const WITH_EITHER = ["s", "Enter"];

/**
 * Names a chord by its key, as in `y`, `2`, `alt+2` or `Enter`. Any other press gives an empty name.
 * @type {(press: Press, isMac: boolean) => string}
 */
export function chordOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }, isMac) {
  // A layout may have other signs on its digits, or no Latin letters. The key's place then names it.
  const place = /^Digit(\d)$/.exec(code) ?? (/^[^\0-~]$/u.test(key) ? /^Key(.)$/.exec(code) : null);
  const name = place?.[1].toLowerCase() ?? (key.length === 1 ? key.toLowerCase() : key);
  const isHeld = WITH_EITHER.includes(name) ? ctrlKey || metaKey : isMac ? metaKey : ctrlKey;
  return isHeld && !shiftKey ? `${altKey ? "alt+" : ""}${name}` : "";
}

/** @type {(chord: string, isMac: boolean) => string} */
export function chordLabel(chord, isMac) {
  const [name, alt] = chord.split("+").reverse();
  const key = SIGNS[name] ?? name.toUpperCase();
  return isMac ? `${alt ? "⌥" : ""}⌘${key}` : `Ctrl+${alt ? "Alt+" : ""}${key}`;
}

/**
 * Names a global shortcut as the config does, as in `Ctrl+Alt+N`. The name is empty for keys that typing needs.
 * @type {(press: Press, isMac: boolean) => string}
 */
export function shortcutOf({ key, code, ctrlKey, altKey, shiftKey, metaKey }, isMac) {
  const isModifier = /^(Control|Alt|Shift|Meta|OS)/.test(code);
  if (isModifier || !(ctrlKey || altKey || metaKey || /^F\d+$/.test(code))) return "";
  // X11 binds the key that gives a letter, and macOS binds a key's place.
  const name = !isMac && /^[a-z]$/i.test(key) ? key.toUpperCase() : code.replace(/^(Key|Digit|Arrow)/, "");
  const held = [ctrlKey && "Ctrl", altKey && "Alt", shiftKey && "Shift", metaKey && (isMac ? "Cmd" : "Super")];
  return [...held.filter(Boolean), name].join("+");
}
