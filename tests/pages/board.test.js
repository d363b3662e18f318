import assert from "node:assert/strict";
import { test } from "node:test";

import { changed } from "../../ui/logic/board.js";

test("a change takes tiles out, puts others in their places and keeps the rest as they are", () => {
  const [a, b, c, d, e] = [..."abcde"].map((key) => ({ key }));
  const first = changed(null, { removed: [], added: [b, c, d].map((tile, place) => [place, tile]), rest: {} });
  const added = [
    [0, a],
    [2, e],
  ];
  const second = changed(first, { removed: [0, 2], added, rest: { summary: "3 working", tiles: [] } });
  assert.deepEqual(second, { summary: "3 working", tiles: [a, c, e] });
  assert.equal(second.tiles[1], c);
  assert.deepEqual(first.tiles, [b, c, d]);
});
