import assert from "node:assert/strict";
import { test } from "node:test";

import { grouped, matcher, nearest, plain } from "../../ui/logic/lists.js";

test("every word of a query must match, in any order, case and accent", () => {
  const text = plain("Café Refund\nmain");
  const queries = ["", " MAIN  cafe ", "réfund", "refund trunk"];
  assert.deepEqual(
    queries.map((query) => matcher(query)(text)),
    [true, true, true, false],
  );
});

test("a step beyond an end stops at that end", () => {
  assert.deepEqual(
    [-8, 1, 8].map((index) => nearest(["a", "b", "c"], index)),
    ["a", "b", "c"],
  );
  assert.equal(nearest([], 0), undefined);
});

test("groups keep the order of their first items", () => {
  const groups = grouped(["b1", "a1", "b2"], (item) => item[0]);
  assert.deepEqual(
    groups.map(([key, items]) => `${key}: ${items}`),
    ["b: b1,b2", "a: a1"],
  );
});
