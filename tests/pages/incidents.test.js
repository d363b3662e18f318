import assert from "node:assert/strict";
import { test } from "node:test";

import { account, continuings, withIncidents } from "../../ui/logic/incidents.js";

const NOW = new Date(2030, 0, 1, 15, 2);
const RESET = new Date(2030, 0, 1, 15, 40).toISOString();

const incident = (fields, row) => ({
  row: { key: "limit", reason: "It resets at 15:40", resets_at: RESET, ...row },
  members: ["a", "c"],
  continuable: 2,
  ...fields,
});

test("an incident stands where its first member would, and lists its members only when open", () => {
  const tiles = [
    { key: "x" },
    { key: "a", cause: "limit" },
    { key: "b", cause: "alone" },
    { key: "c", cause: "limit" },
  ];
  const keys = (isOpen) => withIncidents({ tiles, incidents: [incident()] }, () => isOpen).map(({ key }) => key);
  assert.deepEqual([false, true].map(keys).map(String), ["x,limit,b", "x,limit,a,c,b"]);
});

test("the reset is offered while it lies ahead, and only cancelling while prompts are planned", () => {
  const labels = (its, now = NOW) => continuings(its, now).map(({ label }) => label);
  assert.deepEqual(labels(incident()), ["Continue them at 15:40", "Continue them now"]);
  assert.deepEqual(labels(incident(), new Date(RESET)), ["Continue them"]);
  assert.deepEqual(labels(incident({}, { resets_at: null })), ["Continue them"]);
  assert.deepEqual(labels(incident({ planned: 1 })), ["Cancel continuing"]);
  assert.deepEqual(labels(incident({ continuable: 0 })), []);
});

test("the card says when the limit resets and what will happen then", () => {
  assert.deepEqual(account(incident({ planned: 2, continues_at: RESET, resuming_alone: 1 }), NOW), [
    "It resets at 15:40, in 38 min.",
    "2 will be told to continue, a few at a time, from 15:40.",
    "1 will resume at the reset without being told.",
  ]);
});
