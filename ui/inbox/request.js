// The box that shows one request whole, and the buttons that answer it.

import { invoke } from "../backend.js";
import { button, byId, element, fill, setText } from "../dom.js";
import { dotted, duration } from "../logic/format.js";
import { diffBlock } from "../opener.js";
import { IN_PANEL, isAtEnd, keyCap, keyedButton, turnPage } from "./layout.js";
import { prose } from "./prose.js";

/** @import { Child } from "../dom.js" */
/** @import { Picks } from "../logic/requests.js" */
/** @import { Answer, Piece, ShownRequest } from "../types" */
/** @import { Purpose } from "./writing.js" */

/**
 * @typedef {object} Host What the card does for its box.
 * @property {(answer: Answer, receipt: string) => Promise<boolean>} answer
 * @property {() => void} write It shows the text field, for the box's `purpose`.
 * @property {() => void} showNext
 * @property {() => void} jump
 */
/** @typedef {{ isGone: boolean, isSending: boolean, others: number, answersAreOff: boolean }} Standing */

/** What has just appeared takes no key and no click for this long. */
const GUARD_MS = 500;

const box = byId("request");

/** @param {number} index In the panel, a digit with no Alt changes the page. */
const digit = (index) => (index < 9 ? `${IN_PANEL ? "alt+" : ""}${index + 1}` : "");

/** @type {(text: string) => HTMLElement} Each line hangs, so that a line that wraps cannot pass for two. */
const lines = (text) => element("pre", "", ...text.split("\n").map((line) => element("div", "", line || " ")));

/** @type {(request: ShownRequest, plan: Piece[] | undefined) => Child[]} */
function textOf({ form, text }, plan) {
  if (plan) return [element("div", "prose", prose(plan))];
  return form === "diff" ? diffBlock(text) : [text && lines(text)];
}

/** A box is made for one request, and never shows another. */
export class RequestBox {
  /** @type {Purpose | null} The text field is lent to this request. */
  purpose = null;
  scrolled = element("div", "asked");
  #age = element("span", "");
  #controls = element("div", "buttons");
  /** @type {Standing | undefined} */
  #standing;
  #isArmed = false;
  #isRead = false;
  #guards = 0;
  /** @type {Map<HTMLButtonElement, () => boolean>} Each button that answers has its own further condition. */
  #answering = new Map();
  #readOn = keyedButton("Read on", "ArrowDown", () => turnPage(this.scrolled, 1), "button read-on");
  #resizes = new ResizeObserver(() => this.#enable());

  /**
   * @param {ShownRequest} request
   * @param {Piece[] | undefined} plan
   * @param {Picks} picks
   * @param {Host} host
   */
  constructor(request, plan, picks, host) {
    this.request = request;
    this.plan = plan;
    this.picks = picks;
    this.host = host;
    this.scrolled.classList.add(request.form);
    this.scrolled.addEventListener("scroll", () => {
      const wasRead = this.#isRead;
      this.#enable();
      // The end has just appeared, and a click that was meant for "Read on" may still come.
      if (this.#isRead && !wasRead) this.guard();
    });
    this.#resizes.observe(this.scrolled);
    fill(box, this.scrolled, element("div", "above-buttons", this.#readOn), this.#controls);
  }

  remove() {
    this.#resizes.disconnect();
    this.#guards++;
    fill(box);
  }

  /** @param {Standing} standing */
  draw(standing) {
    const before = this.#standing;
    this.#standing = standing;
    box.classList.toggle("gone", standing.isGone);
    if (before?.isGone !== standing.isGone) this.#drawAsked();
    else if (JSON.stringify(before) !== JSON.stringify(standing)) this.#drawControls();
    const { folder, since } = this.request;
    const waited = !standing.isGone && `for ${duration(Math.max(0, Date.now() - Date.parse(since)))}`;
    setText(this.#age, dotted(folder && `in ${folder}`, waited));
  }

  /** The time counts from the frame in which the user can see it. */
  guard() {
    const ours = ++this.#guards;
    this.#isArmed = false;
    this.#enable();
    const arm = () => {
      this.#isArmed ||= ours === this.#guards;
      this.#enable();
    };
    requestAnimationFrame(() => setTimeout(() => setTimeout(arm, GUARD_MS)));
  }

  get #isOpen() {
    return this.request.answerable && !this.#standing?.isGone;
  }

  get #takesAnswers() {
    return this.#isArmed && this.#isOpen && !this.#standing?.isSending;
  }

  #enable() {
    const { scrolled } = this;
    const isInSight = scrolled.clientHeight > 0 && box.getBoundingClientRect().bottom <= window.innerHeight;
    this.#isRead ||= isInSight && isAtEnd(scrolled) && scrolled.scrollWidth <= scrolled.clientWidth + 1;
    scrolled.classList.toggle("more-below", !isAtEnd(scrolled));
    this.#readOn.hidden = this.#isRead || isAtEnd(scrolled);
    for (const [made, isMet] of this.#answering) made.disabled = !this.#takesAnswers || !isMet();
  }

  /** @type {(text: string, chord: string, press: () => unknown, className: string, isMet?: () => boolean) => HTMLButtonElement} */
  #button = (text, chord, press, className, isMet = () => true) => {
    const made = keyedButton(text, chord, press, className);
    this.#answering.set(made, isMet);
    return made;
  };

  /** @type {(label: string, send: (text: string) => Promise<boolean>) => () => void} */
  #lendField = (label, send) => () => {
    this.purpose = { label, request: this.request.id, send: async ({ text }) => this.#takesAnswers && send(text) };
    this.host.write();
  };

  #drawAsked() {
    const { request, picks } = this;
    [this.#isRead, this.purpose] = [false, null];
    this.#answering.clear();
    const heading = element("p", "heading", element("b", "", request.heading), " ", element("span", "dim", this.#age));
    const details = request.details.map(({ name, value }) =>
      element("p", "detail", element("span", "dim", `${name}: `), value),
    );
    const asked = this.#isOpen ? [picks.index] : request.questions.keys();
    const questions = request.questions.length ? [...asked].flatMap((index) => this.#question(index)) : null;
    const isOwnQuestion = questions && request.heading === "Has a question";
    fill(this.scrolled, !isOwnQuestion && heading, ...(questions ?? textOf(request, this.plan)), ...details);
    this.scrolled.scrollTop = 0;
    this.#drawControls();
    this.guard();
  }

  /** @param {(picks: Picks) => boolean} step It says whether the answer is complete. */
  async #step(step) {
    const { picks } = this;
    const before = picks.index;
    if (step(picks)) return this.host.answer({ picks: picks.chosen }, "Answered");
    if (picks.index !== before) this.#drawAsked();
    for (const option of this.scrolled.querySelectorAll("button[value]")) {
      option.ariaPressed = String(picks.chosen[picks.index].includes(option.getAttribute("value") ?? ""));
    }
    this.#enable();
    return true;
  }

  /** @param {number} index */
  #question(index) {
    const { questions, chosen } = this.picks;
    const { question, options, descriptions, multiple, free_text } = questions[index];
    const place = dotted(questions.length > 1 && `${index + 1} of ${questions.length}`, multiple && "one or more");
    const option = (/** @type {string} */ label, /** @type {number} */ at) => {
      const words = element("span", "", label, " ", element("span", "dim", descriptions[at]));
      if (!this.#isOpen) return element("p", "option", words);
      const pick = () => this.#step((picks) => picks.pick(label));
      const made = this.#button("", digit(at), pick, multiple ? "option tick" : "option", () => this.#isRead);
      made.prepend(words);
      return Object.assign(made, { value: label, ariaPressed: String(chosen[index].includes(label)) });
    };
    const own = chosen[index].find((text) => !options.includes(text));
    const write = this.#lendField("Your answer", (text) => this.#step((picks) => picks.write(text)));
    return [
      element("p", "heading", element("b", "", question), " ", element("span", "dim", place)),
      ...options.map(option),
      this.#isOpen && free_text && this.#button(own ?? "Something else…", "r", write, "option dim"),
    ];
  }

  #drawControls() {
    const { request, host } = this;
    const { isGone, isSending, others, answersAreOff } = this.#standing ?? {};
    for (const old of this.#controls.querySelectorAll("button")) this.#answering.delete(old);
    const next = (/** @type {string} */ text, /** @type {string} */ className) =>
      others && keyedButton(text, "n", host.showNext, className);
    const note = (/** @type {string | null} */ text) => element("span", { className: "note", role: "status" }, text);
    const more = next(`${others} more`, "aside dim");
    if (isGone) {
      fill(
        this.#controls,
        note("Answered in the tab, or changed since."),
        next("Show the next request", "button main"),
      );
    } else if (!request.answerable) {
      const jump = button("Answer in the tab", host.jump, { className: "button main" });
      jump.append(keyCap("↵"));
      const turnOn = answersAreOff && button("Turn on answers…", () => invoke("open_connect"));
      fill(this.#controls, jump, turnOn || note(request.why), more);
    } else {
      const answers = request.questions.length ? this.#questionControls() : this.#permissionControls();
      fill(this.#controls, ...answers, isSending && note("Sending…"), more);
    }
    this.#enable();
  }

  #permissionControls() {
    const { request, host } = this;
    /** @type {(text: string, mode: string | null, receipt: string, isMain: boolean) => HTMLElement} */
    const allow = (text, mode, receipt, isMain) => {
      const press = () => host.answer({ allow: { mode } }, receipt);
      // A mode that asks less has no key, so that one meant for another card cannot choose it.
      return this.#button(text, isMain ? "y" : "", press, isMain ? "button main" : "button", () => this.#isRead);
    };
    const modes = request.modes.map(({ id, label }, index) =>
      allow(`Approve, ${label[0].toLowerCase()}${label.slice(1)}`, id, "Approved", index === 0),
    );
    const deny = (/** @type {string | null} */ message) => host.answer({ deny: { message } }, "Denied");
    const [sayWhy, label] = modes.length ? ["Ask for changes…", "What to change"] : ["Deny and say why…", "Why not"];
    return [
      ...(modes.length ? modes : [allow("Allow once", null, "Allowed once", true)]),
      this.#button("Deny", "d", () => deny(null), "button"),
      this.#button(sayWhy, "r", this.#lendField(label, deny), "button"),
    ];
  }

  #questionControls() {
    const { picks, host } = this;
    const [goOn, goBack] = [() => this.#step(() => picks.goOn()), () => this.#step(() => picks.goBack())];
    const hasPicks = () => this.#isRead && picks.chosen[picks.index].length > 0;
    const mayGoOn = picks.asked.multiple || picks.chosen[picks.index].length > 0;
    return [
      mayGoOn && this.#button(picks.isLast ? "Send" : "Next", "y", goOn, "button main", hasPicks),
      picks.index > 0 && this.#button("Back", "b", goBack, "button"),
      this.#button("Decline", "d", () => host.answer({ deny: { message: null } }, "Declined"), "aside dim"),
    ];
  }
}
