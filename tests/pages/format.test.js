import assert from "node:assert/strict";
import { test } from "node:test";

import { age, counted, distanceFrom, dotted, duration, listed, size, withTilde } from "../../ui/logic/format.js";

test("parts with no text leave no stray separator", () => {
  assert.equal(dotted("", "a", null, false, 0, undefined, "b"), "a · b");
});

test("names and counts read as English", () => {
  assert.equal(listed(["a", "b", "c"]), "a, b and c");
  assert.deepEqual([counted(0, "tab"), counted(1, "tab"), counted(1200, "tab")], ["0 tabs", "1 tab", "1,200 tabs"]);
});

test("an age is rounded down to its largest unit, and a time to come is now", () => {
  const ages = [-5000, 59_999, 60e3, 3_599_999, 3600e3, 47 * 3600e3].map((ms) => age(0, ms));
  assert.deepEqual(ages, ["now", "now", "1m", "59m", "1h", "1d"]);
});

test("a duration stays in minutes for two hours", () => {
  assert.deepEqual([1400, 60e3, 119 * 60e3, 120 * 60e3].map(duration), ["1 s", "1 min", "119 min", "2 h"]);
});

test("a size turns to gigabytes at a thousand megabytes", () => {
  assert.deepEqual([0, 999e6, 1e9].map(size), ["0.0 MB", "999.0 MB", "1.0 GB"]);
});

test("only the home folder and what is under it get a tilde", () => {
  const folders = ["/home/al", "/home/al/x", "/home/alice"].map((folder) => withTilde(folder, "/home/al"));
  assert.deepEqual(folders, ["~", "~/x", "/home/alice"]);
});

test("a branch's distance is given only when it is known", () => {
  assert.equal(distanceFrom({ name: "origin/x", ahead: 0, behind: 2 }), "origin/x: 0 ahead, 2 behind");
  assert.equal(distanceFrom({ name: "origin/x", ahead: 0, behind: 0 }), "level with origin/x");
  assert.equal(distanceFrom({ name: "origin/gone", ahead: null, behind: null }), "");
  assert.equal(distanceFrom({ name: null, ahead: 1, behind: 1 }), "");
});
