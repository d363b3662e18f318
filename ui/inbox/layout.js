// The elements of the list and the card, which the Inbox and the panel's Live page share. A page has only the search
// field in its HTML, so that it takes keys while this loads.

import { button, byId, element, input } from "../dom.js";
import { IS_MAC } from "../keys.js";
import { chordLabel } from "../logic/chords.js";

/** @import { Child } from "../dom.js" */

export const root = byId("live");
export const IN_PANEL = root.hasAttribute("data-in-panel");
export const search = input("search");

/** @param {string} chord */
export const keyCap = (chord) =>
  element("kbd", { ariaHidden: "true" }, chord === "↵" ? chord : chordLabel(chord, IS_MAC));

/**
 * A chord presses the button that shows it, so a key works exactly when its button does.
 * @type {(text: string, chord: string, press: () => unknown, className?: string) => HTMLButtonElement}
 */
export function keyedButton(text, chord, press, className = "button") {
  const made = /** @type {HTMLButtonElement} */ (button(text, press, { className }));
  if (chord) made.append(keyCap(chord));
  made.dataset.chord = chord;
  return made;
}

/** @param {number} percent */
export function meter(percent) {
  const bar = element("span", percent >= 90 ? "meter full" : "meter");
  bar.style.setProperty("--used", `${percent}%`);
  return element("span", "gauge", bar, `${Math.round(percent)}%`);
}

/** @param {HTMLElement} scrolled */
export const isAtEnd = ({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight < 2;

/**
 * Pages overlap, so that no line is passed over. It returns whether there was anywhere to go.
 * @type {(scrolled: HTMLElement, direction: number) => boolean}
 */
export function turnPage(scrolled, direction) {
  const before = scrolled.scrollTop;
  scrolled.scrollTop += direction * scrolled.clientHeight * 0.8;
  return scrolled.scrollTop !== before;
}

/** @type {(tag: keyof HTMLElementTagNameMap, id: string, className?: string, ...children: Child[]) => HTMLElement} */
const part = (tag, id, className = "", ...children) => element(tag, { id, className }, ...children);

/** @type {(role: string, ariaLabel: string | null, made: HTMLElement) => HTMLElement} */
const named = (role, ariaLabel, made) => Object.assign(made, { role, ariaLabel });

/** @type {(id: string, title: string, ...children: Child[]) => HTMLElement} */
const view = (id, title, ...children) => named("region", title, part("div", id, "view", ...children));

const actions = view(
  "view-actions",
  "Actions",
  named("group", "Kinds", part("div", "kinds", "buttons")),
  part("p", "no-calls", "dim"),
  part("div", "calls"),
  element("button", { id: "latest", className: "button main", hidden: true }, "Latest ↓"),
);
const inRepository = ["fetch", "checks", "pulls", "whole", "uncommitted", "worktrees"].map((id) => part("div", id));
const git = view("view-git", "Git & PR", part("div", "branch"), part("div", "in-repository", "", ...inRepository));
const why = view(
  "view-why",
  "Why this status",
  part("p", "place"),
  part("p", "memory", "dim"),
  named("img", "Timeline", part("div", "timeline")),
  part("p", "totals", "dim"),
  part("p", "decided"),
  part("div", "evidence"),
);
const card = part(
  "section",
  "card",
  "",
  part(
    "div",
    "about",
    "",
    part("div", "naming", "title", part("h1", "name"), part("span", "chips")),
    part("p", "where", "dim"),
  ),
  element("input", {
    id: "new-name",
    ariaLabel: "New name",
    placeholder: "New name, then Enter; empty gives its own back",
    hidden: true,
  }),
  named("region", "Last exchange", part("div", "said", "", part("div", "prompt"), part("div", "answer", "prose"))),
  part("div", "links", "dim"),
  actions,
  git,
  why,
  part(
    "div",
    "bottom",
    "",
    part("div", "need", "ask"),
    named("group", "Request", part("div", "request", "ask")),
    named("alert", null, part("p", "refusal", "trouble")),
    part("p", "no-reply", "dim"),
    part("label", "writing", "", element("textarea", { id: "words", rows: 1 }), part("span", "writing-keys")),
  ),
);
card.setAttribute("aria-labelledby", "name");
card.hidden = true;
const incident = part(
  "section",
  "incident",
  "",
  part("div", "stop", "ask", part("h1", "incident-name"), part("div", "account"), part("div", "continuing", "buttons")),
  part("div", "members"),
);
incident.setAttribute("aria-labelledby", "incident-name");
incident.hidden = true;

search.after(named("status", null, part("span", "receipt", "added")), part("span", "summary", "dim"));
root.append(
  named("listbox", "Sessions", part("div", "list")),
  card,
  incident,
  part("p", "nothing", "dim"),
  part("footer", "foot", "dim", named("group", "Limits", part("div", "limits")), part("div", "hints")),
  element("dialog", { id: "menu", ariaLabel: "More" }, named("menu", "More", part("div", "menu-items"))),
);
