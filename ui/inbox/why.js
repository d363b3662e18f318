// The view "Why this status": where a session runs, its memory, its last hours, and the evidence for its dot.

import { invoke } from "../backend.js";
import { byId, element, fill, setTexts, setText } from "../dom.js";
import { age, dotted, sentence } from "../logic/format.js";
import { measureTimeline } from "../logic/sessions.js";
import { Polls } from "../poll.js";

/** @import { Detail } from "../types" */

const PAUSE_MS = 2000;
/** @type {Record<string, string>} */
const SOURCES = {
  declared: "what was declared",
  hook: "the agent's hooks",
  agent_file: "the agent's own file",
  process_table: "the process table",
  silence: "its silence since it started",
  nothing: "nothing, since its hooks do not run",
  inbox: "Dotbar",
  owner: "its process",
};

const polls = new Polls();

/** @param {Detail["timeline"]} timeline */
function drawTimeline(timeline) {
  const { stretches, summary } = measureTimeline(timeline);
  const bars = stretches.map(({ kind }) => element("span", kind));
  bars.forEach((bar, index) => (bar.style.flexGrow = String(stretches[index].length)));
  fill("timeline", ...bars);
  setText("totals", summary);
}

/** @param {Detail["evidence"]} evidence Its cells are kept, so that text that is selected in one stays so. */
function drawEvidence(evidence) {
  const table = byId("evidence");
  while (table.children.length > evidence.length) table.lastChild?.remove();
  evidence.forEach(({ source, says, age_ms }, index) => {
    if (!table.children[index])
      table.append(element("p", "", ...["dim", "dim", ""].map((tone) => element("span", tone))));
    const texts = [age(Date.now() - age_ms), SOURCES[source], says];
    table.children[index].querySelectorAll("span").forEach((cell, column) => setText(cell, texts[column]));
  });
}

/** @type {(detail: Detail | null, problem?: string) => void} */
function draw(detail, problem = "") {
  const decided = detail ? `Decided by ${SOURCES[detail.decided_by]}.` : sentence(problem);
  setTexts({ place: dotted(detail?.folder, detail?.terminal), memory: detail?.usage, decided });
  drawTimeline(detail?.timeline ?? []);
  drawEvidence(detail?.evidence ?? []);
}

/** @param {string} key With an empty one, the view stops asking. */
export function follow(key) {
  polls.stop();
  if (!key) return;
  draw(null);
  const ask = () => invoke("detail", { key });
  polls.start(PAUSE_MS, ask, draw, (why) => draw(null, why));
}
