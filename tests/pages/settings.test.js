import assert from "node:assert/strict";
import { test } from "node:test";

import { changesFor, fieldsBySection, readEntry, valueOf } from "../../ui/logic/settings.js";

/** @import { Settings } from "../../ui/types" */

/** @type {Settings} */
const SETTINGS = {
  config: { network: { apis: { north: "https://north.test" }, proxies: [], servers: [], router: {} } },
  config_file: "",
  agents: [
    { name: "ant", display_name: "Ant", is_connected: true, can_skip_permissions: false, checks: [] },
    { name: "bee", display_name: "Busy Bee", is_connected: true, can_skip_permissions: true, checks: [] },
  ],
  answered: [],
  troubles: [],
  shows_bar: false,
  starts_at_login: true,
  launch_terminals: [["slate", "Slate"]],
  consent_terminal: null,
};

/** @param {Settings} settings */
const fieldsByName = (settings) =>
  new Map(
    Object.values(fieldsBySection(settings))
      .flat()
      .map((field) => [field.name, field]),
  );

test("the agents, terminals and APIs on the page are those that the app names", () => {
  const fields = fieldsByName(SETTINGS);
  const named = [...fields.keys()].filter((name) => /^(agents|network)\./.test(name));
  assert.deepEqual(named, [
    "agents.bee.skip_permissions",
    "agents.ant.proxy",
    "agents.bee.proxy",
    "network.apis.north",
  ]);
  assert.equal(fields.get("agents.bee.skip_permissions")?.label, "Start Busy Bee without permission prompts");
  assert.deepEqual(fields.get("launch.terminal")?.choices, [
    ["auto", "The one in use"],
    ["slate", "Slate"],
  ]);
});

test("the badge and the consent are offered only where their terminal runs", () => {
  const [without, withIt] = [null, "Slate"].map((name) => fieldsByName({ ...SETTINGS, consent_terminal: name }));
  const added = [...withIt.values()].filter(({ name }) => !without.has(name)).map(({ label }) => label);
  assert.deepEqual(added, ["Show Slate's badge", "Ask Slate which tab is in front"]);
});

test("a setting's value comes from the config, or from the app for its own switches", () => {
  const values = ["network.apis.north", "app.shows_bar", "app.starts_at_login", "no.such"].map((name) =>
    valueOf(SETTINGS, name),
  );
  assert.deepEqual(values, ["https://north.test", false, true, undefined]);
});

test("one control stands for which tabs are coloured and for titles only", () => {
  const shown = (paint) => valueOf({ ...SETTINGS, config: { ...SETTINGS.config, paint } }, "paint.tabs");
  assert.deepEqual(
    [true, false].map((titles_only) => shown({ tabs: "needs", titles_only })),
    ["none", "needs"],
  );
  assert.deepEqual(changesFor("paint.tabs", "none"), { "paint.titles_only": true });
  assert.deepEqual(changesFor("paint.tabs", "all"), { "paint.tabs": "all", "paint.titles_only": false });
});

test("a form trims its text but not its password, and gives a port as a number", () => {
  const entry = readEntry([
    { name: "host", type: "text", value: " box " },
    { name: "port", type: "text", value: "2222" },
    { name: "password", type: "password", value: " two words " },
    { name: "banner", type: "checkbox", value: "on", checked: true },
  ]);
  assert.deepEqual(entry, { host: "box", port: 2222, password: " two words ", banner: true });
});
