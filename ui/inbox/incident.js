// The card of an incident: whom it has stopped, and how they go on.

import { button, byId, drawIfChanged, element, paragraph, setText } from "../dom.js";
import { account } from "../logic/incidents.js";
import { continuingChoices, goLabel, goTo } from "./choices.js";

/** @import { Entry } from "../logic/sessions.js" */
/** @import { Picker } from "./picker.js" */

/** @type {(entry: Entry | undefined, picker: Picker) => void} It hides for a row that is no incident. */
export function drawIncident(entry, picker) {
  const incident = entry?.incident;
  byId("incident").hidden = !incident;
  if (!entry || !incident) return;
  const members = picker.board.tiles.filter(({ cause }) => cause === entry.key);
  const names = members.map(({ name, project }) => [name, project]);
  drawIfChanged("members", names, () =>
    names.map(([name, project]) => element("p", "", name, " ", element("span", "dim", project))),
  );
  drawIfChanged("account", account(incident), (lines) => lines.map(paragraph));
  const continuing = continuingChoices(incident);
  const choices = [...continuing, { label: goLabel(entry, picker), run: () => goTo(entry, picker) }];
  const main = incident.planned ? null : continuing[0];
  drawIfChanged("continuing", [entry.key, choices], () =>
    choices.map((choice) =>
      button(choice.label, choice.run, { className: choice === main ? "button main" : "button" }),
    ),
  );
  setText("incident-name", entry.name);
  byId("incident").style.setProperty("--color", entry.color);
}
