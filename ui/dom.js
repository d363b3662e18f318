// Small helpers for building pages. Text is only ever set as text.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @param {string} id
 * @returns {HTMLInputElement}
 */
export function input(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * Touches the page only if the text differs.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Gives `parent` these children, leaving alone those that are in place: moving one would cancel a click on it.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/**
 * @param {...string} parts
 * @returns {string}
 */
export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/**
 * @param {string[]} names
 * @returns {string}
 */
export function listed(names) {
  return new Intl.ListFormat("en-GB").format(names);
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en-GB")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * For searching, where case and accents do not count.
 * @param {string} text
 * @returns {string}
 */
export function plain(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/**
 * Puts a line at the foot of the panel; an empty one takes it away.
 * @param {string} message
 */
export function say(message) {
  setText(byId("message"), message);
}

/** @param {string} text */
export async function copy(text) {
  await navigator.clipboard.writeText(text);
  say(`Copied: ${text}`);
}

/**
 * @param {string} text
 * @param {() => unknown} press
 * @returns {HTMLElement}
 */
export function button(text, press) {
  const made = Object.assign(element("button", "button", text), { type: "button" });
  // The second click of a double click is no second wish.
  made.addEventListener("click", ({ detail }) => detail < 2 && press());
  return made;
}

/**
 * A heading and its lines, or nothing if there are none.
 * @param {string} title
 * @param {HTMLElement[]} lines
 * @returns {HTMLElement[]}
 */
export function section(title, lines) {
  return lines.length ? [element("h2", "", title), ...lines] : [];
}
