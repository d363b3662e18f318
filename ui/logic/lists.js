// What the lists share: searching, grouping and moving the selection.

/** @type {Record<string, number>} Each key moves the selection by this many rows. */
export const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };

/** @param {string} text Its case and accents are dropped, since they do not count in a search. */
export const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {string} query Each of its words must be somewhere in a plain text that the result accepts. */
export function matcher(query) {
  const words = plain(query).split(/\s+/);
  return (/** @type {string} */ text) => words.every((word) => text.includes(word));
}

/** @type {<Item>(items: Item[], index: number) => Item | undefined} An index beyond an end gives that end. */
export const nearest = (items, index) => items[Math.max(0, Math.min(items.length - 1, index))];

/**
 * The groups come in the order of their first items. `Map.groupBy` would need macOS 14.4.
 * @type {<Item>(items: Item[], keyOf: (item: Item) => string) => [string, Item[]][]}
 */
export function grouped(items, keyOf) {
  const groups = new Map(items.map((item) => [keyOf(item), /** @type {typeof items} */ ([])]));
  for (const item of items) groups.get(keyOf(item))?.push(item);
  return [...groups];
}
