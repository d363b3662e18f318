import assert from "node:assert/strict";
import { test } from "node:test";

import { chordLabel, chordOf, shortcutOf } from "../../ui/logic/chords.js";
import { Picks, hold } from "../../ui/logic/requests.js";
import { nextInQueue, withSelectedKept } from "../../ui/logic/sessions.js";
import { accountName, resetTime, windowName } from "../../ui/logic/usage.js";

/** @type {(fields: object) => any} */
const some = (fields) => fields;

test("a card keeps its request, and never swaps it for another while the user has the keyboard", () => {
  const [one, two] = ["one", "two"].map((id) => some({ id, answerable: true }));
  const held = hold(null, [one, two], true, 0);
  assert.deepEqual(hold(held, [two, one], true, 0), { request: one });
  const gone = hold(held, [two], true, 0);
  assert.deepEqual(hold(gone, [two], true, 60e3), { request: one, goneAtMs: 0 });
  assert.deepEqual([hold(gone, [], true, 100), hold(gone, [], true, 60e3)], [gone, null]);
  assert.deepEqual(hold(gone, [two], false, 0), { request: two });
});

test("an answer is complete only once every question has one", () => {
  const picks = new Picks([some({ options: ["Red"] }), some({ options: ["S", "M", "L"], multiple: true })]);
  const steps = [picks.goOn(), picks.pick("Red"), picks.goOn(), ...["L", "M", "S", "M"].map((it) => picks.pick(it))];
  assert.ok(!steps.includes(true));
  assert.equal(picks.write("XL"), true);
  assert.deepEqual(picks.chosen, [["Red"], ["S", "L", "XL"]]);
});

test("a chord needs the platform's modifier, and goes by a key's place where the layout has other signs", () => {
  const named = (/** @type {object} */ press, isMac = false) => chordOf(some({ code: "", ...press }), isMac);
  assert.deepEqual([named({ key: "y" }), named({ key: "y", ctrlKey: true }, true)], ["", ""]);
  assert.deepEqual([named({ key: "y", metaKey: true }, true), named({ key: "s", ctrlKey: true }, true)], ["y", "s"]);
  assert.equal(named({ key: "н", code: "KeyY", ctrlKey: true }), "y");
  assert.equal(named({ key: "z", code: "KeyY", ctrlKey: true }), "z");
  assert.equal(named({ key: "é", code: "Digit2", ctrlKey: true, altKey: true }), "alt+2");
  assert.deepEqual([chordLabel("alt+2", true), chordLabel("y", false)], ["⌥⌘2", "Ctrl+Y"]);
});

test("after an answer comes the need below, then one above, then a finished turn", () => {
  const tiles = Object.entries({ a: "needs", b: "needs", c: "needs", d: "finished", e: "working" }).map(
    ([key, group]) => some({ key, group }),
  );
  assert.equal(nextInQueue(tiles, ["c", "d", "e"], "b"), "c");
  assert.equal(nextInQueue(tiles, ["d", "e"], "c"), "a");
  assert.equal(nextInQueue(tiles.slice(2), ["d", "e"], "c"), "d");
});

test("the selected row stays where it is once it is read, and when its session ends", () => {
  const [a, b] = ["a", "b"].map((key) => some({ key, group: "finished" }));
  const read = [b, { ...a, group: "idle" }];
  assert.deepEqual(withSelectedKept(read, read, [a, b], "a"), [a, b]);
  assert.equal(withSelectedKept([b], [b], [a, b], "a")[0].state, "Ended");
  assert.deepEqual(withSelectedKept([b], [b], [a, b], "b"), [b]);
});

test("a limit is named by its length, its reset by how far off it is, and an account by what sets it apart", () => {
  assert.deepEqual([300, 10080, 1440, 90].map(windowName), ["5 h", "week", "day", "90 min"]);
  const resets = ["2030-01-07T15:40", "2030-01-09T08:00", "2030-01-14T08:00"];
  assert.deepEqual(
    resets.map((time) => resetTime(time, new Date("2030-01-07T12:00"))),
    ["15:40", "Wed 08:00", "14 Jan"],
  );
  const [home, work] = ["/h/.a", "/h/.a-work"].map((folder) => some({ agent: "a", display_name: "A", folder }));
  assert.deepEqual([accountName(home, [home]), accountName(work, [home, work])], ["A", "A (.a-work)"]);
});

test("a recorded shortcut needs more than Shift, and names a letter as its system binds it", () => {
  const dvorak = { key: "b", code: "KeyN", ctrlKey: true, metaKey: true };
  assert.deepEqual([shortcutOf(dvorak, false), shortcutOf(dvorak, true)], ["Ctrl+Super+B", "Ctrl+Cmd+N"]);
  const presses = [
    { key: "N", code: "KeyN", shiftKey: true },
    { key: "Alt", code: "AltLeft", altKey: true },
    { key: "F9", code: "F9" },
    { key: "!", code: "Digit1", altKey: true, shiftKey: true },
  ];
  assert.deepEqual(
    presses.map((press) => shortcutOf(press, false)),
    ["", "", "F9", "Alt+Shift+1"],
  );
});
