// How numbers, times and lists are worded.

/** @type {[number, string][]} */
const UNITS = [
  [86400e3, "d"],
  [3600e3, "h"],
  [60e3, "m"],
];

export const UNTITLED = "Untitled session";

/** @param {...(string | false | 0 | null | undefined)} parts Only those that have text are joined. */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {string[]} names */
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en-GB")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} sinceMs */
export function age(sinceMs, nowMs = Date.now()) {
  const unit = UNITS.find(([length]) => nowMs - sinceMs >= length);
  return unit ? `${Math.floor((nowMs - sinceMs) / unit[0])}${unit[1]}` : "now";
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 60e3) return `${Math.round(ms / 1e3)} s`;
  return ms < 120 * 60e3 ? `${Math.round(ms / 60e3)} min` : `${Math.round(ms / 3600e3)} h`;
}

/** @param {number} ms */
export const dateAndTime = (ms) => new Date(ms).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {number} bytes */
export const size = (bytes) => (bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`);

/** @param {string} path */
export const lastName = (path) => path.split("/").filter(Boolean).pop() ?? path;

/** @type {(folder: string, home: string) => string} */
export const withTilde = (folder, home) =>
  `${folder}/`.startsWith(`${home}/`) ? `~${folder.slice(home.length)}` : folder;

/** @param {{ name?: string | null, ahead?: number | null, behind?: number | null }} distance */
export function distanceFrom({ name, ahead, behind }) {
  if (!name || typeof ahead !== "number") return "";
  return ahead || behind ? `${name}: ${ahead} ahead, ${behind} behind` : `level with ${name}`;
}

/** @param {string} text The app's errors begin in lower case and have no full stop. */
export const sentence = (text) => text && text[0].toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
