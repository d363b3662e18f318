import assert from "node:assert/strict";
import { test } from "node:test";

import { HeldKey } from "../../ui/logic/held_key.js";

const ENTER = { key: "Enter", code: "Enter" };

test("a page leaves at once when no key that an agent would take is down", (context) => {
  const [held, leave] = [new HeldKey(), context.mock.fn()];
  held.press({ key: "Shift", code: "ShiftLeft" });
  held.whenUp(leave);
  assert.equal(leave.mock.callCount(), 1);
});

test("a repeating key makes a page leave once, when that key is released", (context) => {
  const [held, leave] = [new HeldKey(), context.mock.fn()];
  for (const repeat of [ENTER, ENTER, ENTER]) {
    held.press(repeat);
    held.whenUp(leave);
  }
  held.release({ key: "Control", code: "ControlLeft" });
  assert.equal(leave.mock.callCount(), 0);
  held.release(ENTER);
  held.release(ENTER);
  assert.equal(leave.mock.callCount(), 1);
});

test("the release of the Command key stands for the one that macOS does not report", (context) => {
  const [held, leave] = [new HeldKey(), context.mock.fn()];
  held.press({ key: "w", code: "KeyW" });
  held.whenUp(leave);
  held.release({ key: "Meta", code: "MetaLeft" });
  assert.equal(leave.mock.callCount(), 1);
});

test("a page that has lost the keyboard no longer waits to leave", (context) => {
  const [held, leave] = [new HeldKey(), context.mock.fn()];
  held.press(ENTER);
  held.whenUp(leave);
  held.forget();
  held.release(ENTER);
  assert.equal(leave.mock.callCount(), 0);
});
