import assert from "node:assert/strict";
import { test } from "node:test";

import { byProject, matching, searchText } from "../../ui/logic/history.js";
import { matcher } from "../../ui/logic/lists.js";

/** @import { Past } from "../../ui/types" */

/** @type {(cwd: string, id: string) => Past} */
const past = (cwd, id) => /** @type {Past} */ ({ cwd, id, title: "The Mémo" });

/** @type {(found: Past[], unfolded?: string) => string} */
const layout = (found, unfolded) =>
  byProject(found, (project) => project === unfolded)
    .map((item) =>
      "past" in item ? item.past.id : "project" in item ? `${item.project}:${item.count}` : `+${item.count}`,
    )
    .join(" ");

test("the project with the newest session comes first", () => {
  assert.equal(layout([past("/b", "1"), past("/a", "2"), past("/b", "3")]), "/b:2 1 3 /a:1 2");
});

test("a project folds its older sessions, but never just one", () => {
  const seven = [..."1234567"].map((id) => past("/a", id));
  assert.equal(layout(seven), "/a:7 1 2 3 4 5 +2");
  assert.equal(layout(seven, "/a"), "/a:7 1 2 3 4 5 6 7");
  assert.equal(layout(seven.slice(0, 6)), "/a:6 1 2 3 4 5 6");
});

test("one search gives the sessions that it names and those in which it was said, in their order", () => {
  const all = [past("/a", "1"), past("/shop", "2"), past("/a", "3")];
  const sessions = all.map((past) => ({ past, text: searchText(past, "/home/al") }));
  const said = { ...all[0], match: "the shop is down" };
  assert.deepEqual(matching(sessions, "shop", []), [all[1]]);
  assert.deepEqual(matching(sessions, "shop", [all[1], said]), [said, all[1]]);
});

test("a past session is found by its title, its id, and its folder in either spelling", () => {
  const text = searchText(past("/home/al/shop", "f00d"), "/home/al");
  for (const query of ["memo", "F00D", "~/shop", "/home/al/shop"]) assert.ok(matcher(query)(text), query);
});
