// Plays Claude Code: it runs the installed hooks and loads the installed plugin.

import { spawn, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { load, prompts, read, serve, verdicts } from "./host.js";

const { hooks } = JSON.parse(read(".claude/settings.json"));
const calls = [];
const waiting = [];
const handlers = {};
let [session, isBusy, usage] = ["session-1", false, {}];

const commandOf = (event) => hooks[event][0].hooks[0].command;
const payload = (name, fields) => JSON.stringify({ hook_event_name: name, session_id: session, ...fields });
const hook = (name, fields) => void spawnSync("sh", ["-c", commandOf(name)], { input: payload(name, fields) });

function begin(prompt) {
  isBusy = true;
  prompts.push(prompt);
  hook("UserPromptSubmit", { prompt });
}

function settle(index, verdict) {
  if (verdicts[index]) return;
  verdicts[index] = verdict;
  hook("PostToolUse", calls[index]);
}

function ask(command, agent_id) {
  const index = verdicts.push(null) - 1;
  calls.push({ tool_name: "Bash", tool_input: { command }, agent_id });
  const child = spawn("sh", ["-c", commandOf("PermissionRequest")]);
  let printed = "";
  child.stdin.end(payload("PermissionRequest", calls[index]));
  child.stdout.on("data", (text) => (printed += text));
  child.on("close", () => {
    if (!printed) return;
    const { behavior, message, interrupt, ...more } = JSON.parse(printed).hookSpecificOutput.decision;
    settle(index, [behavior, !interrupt && message, ...Object.keys(more)].filter(Boolean).join(": "));
  });
}

const $ = {
  clock: { now: async () => Date.now(), sleep },
  session: { id: async () => session, usage: async () => usage },
  prompt: { submit: ({ text }) => new Promise((resolve) => (isBusy ? waiting.push(text) : resolve(begin(text)))) },
  process: {
    async *spawn({ argv: [program, ...words] }) {
      for await (const text of spawn(program, words).stdout) yield { stream: "stdout", text: String(text) };
    },
    run: async ([program, ...words], { stdin }) => spawnSync(program, words, { input: stdin }),
  },
};

const plugin = await load(".claude/skills/dotbar/hooks/register.js").catch(() => null);
plugin?.register((event, handler) => (handlers[event] = handler));
const fire = (name, event) => handlers[name]?.($, event, () => {});
hook("SessionStart", { source: "startup" });
fire("session.start", { isInteractive: true });

serve({
  begin,
  ask,
  settleInTab: (index) => settle(index, "tab"),
  finish() {
    isBusy = false;
    hook("Stop", { last_assistant_message: "Done." });
    waiting.splice(0, 1).forEach(begin);
  },
  leaveUntold: () => void (session = "session-2"),
  measure(figures) {
    usage = figures;
    fire("session.measure", {});
  },
});
