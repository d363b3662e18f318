// The foot of the card: its request, its text field, and what became of an answer or a reply.

import { invoke } from "../backend.js";
import { button, byId, drawIfChanged, say, setText } from "../dom.js";
import { sentence } from "../logic/format.js";
import { Picks, following, hold } from "../logic/requests.js";
import { search } from "./layout.js";
import { RequestBox } from "./request.js";
import * as writing from "./writing.js";

/** @import { Held } from "../logic/requests.js" */
/** @import { Entry } from "../logic/sessions.js" */
/** @import { Answer, Draft, DrawnCard } from "../types" */

/**
 * @typedef {object} Host
 * @property {(entry: Entry, receipt: string, isDone: boolean) => void} onSent With `isDone`, the card has no request left.
 * @property {() => void} refresh
 * @property {() => void} jump
 */

/** @type {Set<string>} These requests' answers are on their way. */
const sending = new Set();
/** @type {Set<string>} A card that was read before one of these was answered still lists it. */
const answered = new Set();
/** @type {Map<string, Picks>} They wait here while the user looks at another session. */
const halfAnswered = new Map();

/** It serves one session, for as long as that is selected. */
export class Answering {
  /** @type {RequestBox | null} */
  box = null;
  /** @type {Held | null} */
  #held = null;
  /** @type {DrawnCard | null} */
  #drawn = null;
  #isShown = true;

  /**
   * @param {Entry} entry
   * @param {Host} host
   */
  constructor(entry, host) {
    this.entry = entry;
    this.host = host;
  }

  remove() {
    this.#isShown = false;
    this.box?.remove();
    // The next keys must not go on into another session's reply.
    if (document.activeElement === writing.field) search.focus();
    writing.show(null);
    setText("refusal", "");
  }

  get #open() {
    return this.#drawn?.card.requests.filter(({ id }) => !answered.has(id)) ?? [];
  }

  /** @type {(entry?: Entry, drawn?: DrawnCard | null) => void} */
  draw = (entry = this.entry, drawn = this.#drawn) => {
    if (!this.#isShown) return;
    [this.entry, this.#drawn] = [entry, drawn];
    if (answered.has(this.#held?.request.id ?? "")) this.#held = null;
    if (!sending.has(this.#held?.request.id ?? "")) this.#held = hold(this.#held, this.#open, document.hasFocus());
    this.#drawBox();
    const canReply = !this.box && Boolean(drawn?.card.can_reply);
    const purpose = this.box?.purpose ?? { label: "Reply", request: "", send: (draft) => this.#reply(draft) };
    const shown = { key: entry.key, sessionId: drawn?.card.session_id, purpose };
    writing.show(entry.group === "past" ? null : { ...shown, isOffered: canReply || Boolean(this.box?.purpose) });
    const turnOn = () => button("Turn on answers…", () => invoke("open_connect"), { className: "link" });
    drawIfChanged("no-reply", this.box ? [] : [drawn?.answers_are_off, drawn?.card.why_no_reply], ([isOff, why]) =>
      isOff ? ["You can reply from here. ", turnOn()] : [typeof why === "string" && why],
    );
  };

  #drawBox() {
    const { request, goneAtMs } = this.#held ?? {};
    if (JSON.stringify(request) !== JSON.stringify(this.box?.request)) {
      this.box?.remove();
      this.box = request ? this.#makeBox(request) : null;
    }
    byId("request").hidden = !request;
    this.box?.draw({
      isGone: goneAtMs !== undefined,
      isSending: sending.has(this.box.request.id),
      others: this.#open.filter(({ id }) => id !== request?.id).length,
      answersAreOff: Boolean(this.#drawn?.answers_are_off),
    });
  }

  /** @param {Held["request"]} request */
  #makeBox(request) {
    const { id, questions } = request;
    const picks = halfAnswered.get(id) ?? new Picks(questions);
    if (questions.length) halfAnswered.set(id, picks);
    return new RequestBox(request, this.#drawn?.plans[id], picks, {
      answer: (answer, receipt) => this.#answer(id, answer, receipt),
      jump: this.host.jump,
      write: () => {
        this.draw();
        writing.focus();
      },
      showNext: () => {
        const next = following(this.#open, id);
        this.#held = next ? { request: next } : null;
        setText("refusal", "");
        this.draw();
      },
    });
  }

  /** @param {string} why It is said on the card, or at the window's foot if the user has moved on. */
  #refuse(why) {
    if (this.#isShown) setText("refusal", sentence(why));
    else say(`${this.entry.name}: ${sentence(why)}`);
    return false;
  }

  /** @type {(sent: Promise<unknown>) => Promise<boolean>} */
  #outcome = (sent) => {
    say("");
    setText("refusal", "");
    return sent.then(
      () => true,
      (why) => this.#refuse(String(why)),
    );
  };

  /** @type {(id: string, answer: Answer, receipt: string) => Promise<boolean>} */
  #answer = async (id, answer, receipt) => {
    sending.add(id);
    if (document.activeElement !== writing.field) search.focus();
    this.draw();
    const isTaken = await this.#outcome(invoke("answer", { key: this.entry.key, id, answer }));
    sending.delete(id);
    if (isTaken) answered.add(id);
    if (isTaken) halfAnswered.delete(id);
    return this.#conclude(isTaken, receipt);
  };

  /** @param {Draft} draft */
  async #reply({ session_id, text }) {
    if (!this.#drawn) return this.#refuse("Nothing was sent, since the card has not loaded");
    if (this.#held?.goneAtMs) return this.#refuse("Nothing was sent, since the request has just been settled");
    if (this.#held) return this.#refuse("Nothing was sent. A request is open, and a reply does not answer it");
    return this.#conclude(await this.#outcome(invoke("reply", { key: this.entry.key, session_id, text })), "Replied");
  }

  /** @type {(isTaken: boolean, receipt: string) => boolean} */
  #conclude = (isTaken, receipt) => {
    if (isTaken && this.#isShown) search.focus();
    this.draw();
    this.host.refresh();
    if (isTaken) this.host.onSent(this.entry, receipt, this.#isShown && !this.#open.length);
    return isTaken;
  };
}
