// Small helpers for building pages. Text is only ever set as text.

/** @typedef {Node | string | false | 0 | null | undefined} Child A falsy one is left out. */
/** @typedef {HTMLElement | string} Target A string is an element's id. */

/** @param {Target} target */
export function byId(target) {
  const found = typeof target === "string" ? document.getElementById(target) : target;
  if (!found) throw new Error(`the page has no #${target}`);
  return found;
}

/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A string is the class.
 * @param {...Child} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? { className: properties } : properties);
  made.append(...present(children));
  return made;
}

/** @type {(target: Target, text: string | null | undefined) => void} It touches the page only if the text differs. */
export function setText(target, text) {
  if (byId(target).textContent !== (text ?? "")) byId(target).textContent = text ?? "";
}

/** @param {Record<string, string | null | undefined>} texts Each key is an element's id. */
export const setTexts = (texts) => Object.entries(texts).forEach(([id, text]) => setText(id, text));

/** @type {(target: Target, ...children: Child[]) => void} */
export const fill = (target, ...children) => byId(target).replaceChildren(...present(children));

/**
 * Gives `parent` these children, leaving alone those that are in place: moving one would cancel a click on it.
 * @type {(parent: Element, children: Element[]) => void}
 */
export function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Rebuilds a part only when its data has changed, so that selection, focus and a click in progress survive.
 * @type {<Data>(part: Target, data: Data, make: (data: Data) => Child[]) => void}
 */
export function drawIfChanged(part, data, make) {
  const text = JSON.stringify(data);
  if (drawn.get(byId(part)) === text) return;
  drawn.set(byId(part), text);
  fill(part, ...make(data));
}

/** @param {Record<string, () => unknown>} handlers Each key is an element's id. */
export function onClicks(handlers) {
  for (const [id, press] of Object.entries(handlers)) byId(id).addEventListener("click", () => press());
}

/** @param {string} message It shows at the foot of the panel, until an empty one takes it away. */
export const say = (message) => setText("message", message);

/** @param {Promise<string>} text WebKit lets a page write only during a click or a key, so the writing begins before it has come. */
export async function copy(text) {
  const item = new ClipboardItem({ "text/plain": text.then((ready) => new Blob([ready], { type: "text/plain" })) });
  const [copied] = await Promise.all([text, navigator.clipboard.write([item])]);
  say(`Copied: ${copied}`);
}

/** @type {(text: string, press: () => unknown, properties?: Partial<HTMLButtonElement>) => HTMLElement} */
export function button(text, press, properties) {
  const made = element("button", { className: "button", type: "button", ...properties }, text);
  // A double click presses the button only once.
  made.addEventListener("click", ({ detail }) => detail < 2 && press());
  return made;
}

/** @type {(title: string, lines: Child[]) => Child[]} A section with no lines has no heading either. */
export const section = (title, lines) => (lines.some(Boolean) ? [element("h2", "", title), ...lines] : []);

/** @type {(subject: Child[], tone: string, ...outcome: Child[]) => HTMLElement} The outcome stands at the right. */
export const line = (subject, tone, ...outcome) =>
  element("p", "line", element("span", "", ...subject), element("span", `outcome ${tone}`, ...outcome));

/** @param {string} sentence It has its commands between backticks. */
export function paragraph(sentence) {
  const parts = sentence.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
  return element("p", "dim", ...parts);
}

/** @param {string | null} text */
export const small = (text, className = "") => text && element("small", className, text);

/** @param {string | null} text */
export const trouble = (text) => text && element("p", "trouble", text);

const NOTCH_PIXELS = 70;

/** @param {number} notches It scrolls the innermost part under the pointer that can scroll. */
export function turnWheel(notches) {
  const scrolls = (/** @type {Element} */ part) =>
    part.scrollHeight > part.clientHeight && /auto|scroll/.test(getComputedStyle(part).overflowY);
  [...document.querySelectorAll(":hover")]
    .reverse()
    .find(scrolls)
    ?.scrollBy(0, notches * NOTCH_PIXELS);
}
