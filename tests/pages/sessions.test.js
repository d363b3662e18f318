import assert from "node:assert/strict";
import { test } from "node:test";

import { matching, measureTimeline, sections, selection, snoozeToggle, splitSuffix } from "../../ui/logic/sessions.js";

/** @import { Tile } from "../../ui/types" */

/** @type {(name: string, fields?: Partial<Tile>) => Tile} */
const tile = (name, fields) => /** @type {Tile} */ ({ key: name, name, remote: null, group: "working", ...fields });

test("a session is found by any of its fields, and not by one that it lacks", () => {
  const tiles = [
    tile("api", { branch: "fix-login", ticket: "PAY-7" }),
    tile("web", { remote: "box", reason: "Login?" }),
  ];
  const found = (/** @type {string} */ query) =>
    matching(tiles, query)
      .map(({ name }) => name)
      .join();
  assert.deepEqual(["login", "pay-7 login", "box", "null"].map(found), ["api,web", "api", "web", ""]);
});

test("a session named after its task is found by its project", () => {
  const tiles = [tile("Fix the refunds", { project: "shop" }), tile("api 2", { project: "" })];
  assert.deepEqual(matching(tiles, "shop"), [tiles[0]]);
});

test("what tells a long name from its namesake is kept apart from the part that may be cut", () => {
  const long = "make the refunds idempotent";
  const names = [`${long} 2`, `${long} (fix/login)`, long, "api 2"];
  assert.deepEqual(names.map(splitSuffix), [
    [long, "2"],
    [long, "(fix/login)"],
    [long, ""],
    ["api 2", ""],
  ]);
});

test("a typed name selects that session before a more urgent one that only mentions it", () => {
  const tiles = [tile("web", { reason: "api is down" }), tile("old-api"), tile("api-docs"), tile("API")];
  const selected = [4, 3, 2, 1, 0].map((count) => selection(tiles.slice(0, count), "Api", [])?.name);
  assert.deepEqual(selected, ["API", "api-docs", "old-api", "web", undefined]);
});

test("the first wanted key that is still listed stays selected", () => {
  assert.equal(selection([tile("a"), tile("b"), tile("c")], "a", [null, "gone", "c", "b"])?.name, "c");
});

test("groups come by urgency, and empty ones are left out", () => {
  const tiles = [tile("a", { group: "idle" }), tile("b", { group: "needs" }), tile("c")];
  assert.deepEqual(
    sections(tiles, new Map()).map(({ title }) => title),
    ["Needs you", "Working", "Idle"],
  );
});

test("idle sessions start folded only on a long bar, and a search unfolds every group", () => {
  const idle = [..."abcdefg"].map((name) => tile(name, { group: "idle" }));
  assert.equal(sections(idle, new Map())[0].isFolded, true);
  assert.equal(sections(idle.slice(1), new Map())[0].isFolded, false);
  assert.equal(sections(idle, new Map([["idle", false]]))[0].isFolded, false);
  assert.equal(sections(idle, new Map(), { isFiltered: false })[0].isFolded, false);
  assert.equal(sections(idle, new Map([["idle", true]]), { isFiltered: false })[0].isFolded, true);
  assert.equal(sections(idle, new Map([["idle", true]]), { isFiltered: true })[0].isFolded, false);
});

test("the snooze button wakes a snoozed session", () => {
  assert.deepEqual(snoozeToggle(tile("a")).action, { snooze: 900 });
  assert.deepEqual(snoozeToggle(tile("a", { group: "snoozed" })).action, { snooze: 0 });
});

test("a timeline's last stretch runs until now", () => {
  const { stretches, summary } = measureTimeline(
    [
      [0, "working"],
      [120e3, "waiting"],
      [150e3, "working"],
    ],
    210e3,
  );
  assert.deepEqual(
    stretches.map(({ length }) => length),
    [120e3, 30e3, 60e3],
  );
  assert.equal(summary, "Last 4 min: 3 min working, 30 s waiting for you");
  assert.equal(measureTimeline([]).summary, "No changes yet");
});
