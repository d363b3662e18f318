// The Inbox's window, which is kept and hidden between uses.

import { invoke, listen } from "./backend.js";
import { say, turnWheel } from "./dom.js";
import * as inbox from "./inbox/main.js";
import { whenKeyIsUp } from "./keys.js";

/**
 * The field is emptied on closing: on opening, that could wipe the first keys.
 * @param {import("./types").InboxState} state
 */
function show({ is_open, key }) {
  if (!is_open) {
    say("");
    inbox.reset();
  } else if (key) inbox.picker.startOver(key);
  inbox.setShown(is_open);
  if (is_open) invoke("inbox_ready");
}

await inbox.start({
  leave: () => whenKeyIsUp(() => invoke("close_inbox")),
  checkNetwork: (key) => whenKeyIsUp(() => invoke("open_panel", { page: "network", key })),
});
await listen({ inbox: show, wheel: turnWheel });
show(await invoke("inbox_state"));
