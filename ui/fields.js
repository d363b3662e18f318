// One line of Settings. The kind of value decides the kind of control, and each change is saved at once.

import { invoke } from "./backend.js";
import { element, say, small } from "./dom.js";
import { changesFor } from "./logic/settings.js";
import { recorder } from "./recorder.js";

/** @import { Choices, Field } from "./logic/settings.js" */
/** @import { SettingValue } from "./types" */
/** @typedef {(value: SettingValue) => Promise<void>} Save */

/** @type {(offered: Choices, value: SettingValue, save: Save) => HTMLElement} The file may have a value of its own. */
function select(offered, value, save) {
  const choices = offered.some(([its]) => its === value) ? offered : [...offered, [value, String(value)]];
  const options = choices.map(([its, words]) => new Option(String(words), String(its), false, its === value));
  const made = element("select", { onchange: () => save(choices[made.selectedIndex][0]) }, ...options);
  return made;
}

/** @type {(field: Field, value: SettingValue, save: Save) => HTMLElement} */
function control({ name, choices }, value, save) {
  if (choices) return select(choices, value, save);
  if (name.startsWith("shortcuts.")) return recorder(String(value), save);
  const isSwitch = typeof value === "boolean";
  const made = element("input", isSwitch ? { type: "checkbox", checked: value } : { value: String(value) });
  made.addEventListener("change", () => save(isSwitch ? made.checked : made.value.trim()));
  return made;
}

/** @type {(field: Field, value: unknown) => HTMLElement} */
export function fieldLine(field, value) {
  /** @type {Save} */
  const save = async (given) => {
    say("");
    for (const [name, value] of Object.entries(changesFor(field.name, given))) {
      await invoke("save_setting", { name, value });
    }
  };
  const { label, help = "" } = field;
  const made = control(field, /** @type {SettingValue} */ (value ?? ""), save);
  Object.assign(made, { ariaLabel: label, ariaDescription: help || null });
  return element("label", "line", element("span", "", label, small(help)), made);
}
