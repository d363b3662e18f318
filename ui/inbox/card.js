// The card: who the session is, the last exchange, and what it waits for.

import { invoke } from "../backend.js";
import { button, byId, drawIfChanged, element, setText } from "../dom.js";
import { badgeElement, badgesOf } from "../leftovers.js";
import { dotted, duration, lastName, sentence } from "../logic/format.js";
import { resetTime } from "../logic/usage.js";
import { Polls } from "../poll.js";
import { Answering } from "./answering.js";
import { isAtEnd, meter, turnPage } from "./layout.js";
import { prose } from "./prose.js";
import * as reading from "./reading.js";
import * as views from "./views.js";

/** @import { Entry } from "../logic/sessions.js" */
/** @import { DrawnCard } from "../types" */
/** @typedef {Omit<import("./answering.js").Host, "refresh"> & { checkNetwork: () => void }} Host */

/** The board tells of most changes at once. This finds the others, such as new words in a transcript. */
const PAUSE_MS = 1500;
const PAST_PAUSE_MS = 600e3;
/** While the selection moves faster than this, no card is read. */
const PASSING_MS = 80;

const said = byId("said");

/** @param {string} text A long one is cut until it is asked for. */
function promptOf(text) {
  const quote = element("blockquote", "cut", text);
  const unfold = () => {
    quote.classList.remove("cut");
    more.remove();
    drawOverflow();
  };
  const more = button("Show the whole prompt", unfold, { className: "link dim" });
  queueMicrotask(() => (more.hidden = quote.scrollHeight <= quote.clientHeight + 1));
  return [quote, more];
}

function drawOverflow() {
  said.classList.toggle("more-below", !isAtEnd(said));
  said.classList.toggle("more-above", said.scrollTop > 0);
}

/** @param {Entry} entry */
function drawAbout({ key, name, project, folder, branch, agent, remote, ticket, ticket_url, context }) {
  setText("name", name);
  const openTicket = () => invoke("open_ticket", { key });
  drawIfChanged("chips", [key, remote, ticket, ticket_url], () => [
    remote && element("span", "remote", remote),
    ticket &&
      (ticket_url ? button(ticket, openTicket, { className: "ticket link" }) : element("span", "ticket", ticket)),
  ]);
  const where = dotted(project || lastName(folder), branch, agent, context && "context");
  drawIfChanged("where", [where, context?.percent, badgesOf(key)], () => [
    where,
    context && meter(context.percent),
    ...badgesOf(key).map(badgeElement),
  ]);
  byId("where").title = folder;
}

export class Card {
  /** @type {Answering | undefined} */
  answering;
  /** @type {Entry | undefined} */
  #entry;
  /** @type {DrawnCard | null} */
  #drawn = null;
  #problem = "";
  #isChosen = false;
  #movedAtMs = 0;
  #polls = new Polls();

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    said.addEventListener("scroll", drawOverflow);
    new ResizeObserver(drawOverflow).observe(said);
    window.addEventListener("blur", () => reading.watch(undefined, false));
    // The click or the key that brings the window forward answers nothing.
    window.addEventListener("focus", () => this.answering?.box?.guard());
  }

  /** @type {(entry: Entry | undefined, isChosen: boolean) => void} With no entry, the card asks for nothing. */
  show = (entry, isChosen) => {
    const before = this.#entry;
    [this.#entry, this.#isChosen] = [entry, isChosen];
    byId("card").hidden = !entry;
    if (entry?.key !== before?.key) this.#startOver();
    else if (JSON.stringify(entry) !== JSON.stringify(before)) this.#read();
    this.#draw();
  };

  #startOver() {
    const entry = this.#entry;
    [this.#drawn, this.#problem, byId("new-name").hidden] = [null, "", true];
    this.answering?.remove();
    this.answering = entry && new Answering(entry, { ...this.host, refresh: () => this.#read() });
    views.follow(entry && entry.group !== "past" ? entry.key : "");
    this.#read(performance.now() - this.#movedAtMs < PASSING_MS ? PASSING_MS : 0);
    this.#movedAtMs = performance.now();
  }

  #read(firstMs = 0) {
    this.#polls.stop();
    if (!this.#entry) return;
    const [{ key }, isPast] = [this.#entry, this.#entry.group === "past"];
    const ask = () => (isPast ? invoke("past_card", { id: key }) : invoke("card", { key }));
    /** @type {(drawn: DrawnCard | null, problem?: string) => void} */
    const take = (drawn, problem = drawn?.card.problem ?? "") => {
      const isFirst = !this.#drawn;
      [this.#drawn, this.#problem] = [drawn, problem];
      this.#draw();
      // What led to a request is said last.
      if (isFirst) said.scrollTop = drawn?.card.requests.length ? said.scrollHeight : 0;
    };
    // What was said still stands, but no request is known to be open.
    const fail = (/** @type {string} */ why) => {
      const closed = { requests: [], can_reply: false, why_no_reply: null };
      take(this.#drawn && { ...this.#drawn, card: { ...this.#drawn.card, ...closed } }, why);
    };
    this.#polls.start(isPast ? PAST_PAUSE_MS : PAUSE_MS, ask, take, fail, firstMs);
  }

  #draw() {
    const [entry, drawn, problem] = [this.#entry, this.#drawn, sentence(this.#problem)];
    if (entry) {
      drawAbout(entry);
      this.answering?.draw(entry, drawn);
      this.#drawNeed(entry);
    }
    const { prompt } = drawn?.card ?? {};
    const isSilent = drawn && !drawn.answer.length && !drawn.card.requests.length && entry?.group !== "needs";
    const silence =
      entry?.mark === "done" || entry?.mark === "seen" ? entry.reason : !prompt && "Nothing has been said yet.";
    drawIfChanged("prompt", [entry?.key, prompt], () => (prompt ? promptOf(prompt) : []));
    drawIfChanged("answer", [entry?.key, drawn?.answer, problem, isSilent && silence], () => [
      drawn && prose(drawn.answer),
      problem ? element("p", "dim", problem) : isSilent && silence && element("p", "dim", silence),
      entry && !drawn && !problem && element("p", "dim loading", "Reading…"),
    ]);
    drawOverflow();
    reading.watch(drawn ? entry : undefined, this.#isChosen);
  }

  /** @param {Entry} entry Where no request says what it is about, its state does. */
  #drawNeed({ group, mark, state, reason, since_ms, color, cut_off, resets_at }) {
    const isQuiet = group === "past" || ["done", "seen", "idle"].includes(mark);
    const isKnown = Boolean(this.#drawn || this.#problem);
    byId("card").style.setProperty("--color", color);
    byId("need").hidden = isQuiet || !isKnown || Boolean(this.answering?.box);
    byId("need").classList.toggle("calm", group !== "needs" || mark === "cleared");
    const lasted = `${group === "snoozed" ? "· unchanged for" : "for"} ${duration(Date.now() - since_ms)}`;
    const since = element("span", "dim", state !== "Ended" && lasted);
    const hasReset = Date.parse(resets_at ?? "") <= Date.now();
    const limit = resets_at && (hasReset ? "The limit has reset." : `The limit resets at ${resetTime(resets_at)}.`);
    drawIfChanged("need", [state, reason, cut_off, limit], () => [
      element("p", "", element("b", "", state), " ", since),
      reason && reason !== state && element("p", "", reason.replace(`${state} · `, "")),
      limit && element("p", "dim", limit),
      cut_off && button("Check the network", this.host.checkNetwork, { className: "link" }),
    ]);
    setText(/** @type {HTMLElement} */ (byId("need").querySelector(".dim")), since.textContent);
  }

  /** @param {number} direction The exchange and the request scroll as one text would. */
  turnPage(direction) {
    const parts = [views.scrolled(), this.answering?.box?.scrolled];
    (direction > 0 ? parts : parts.reverse()).some((part) => part && turnPage(part, direction));
    reading.touch();
  }
}
