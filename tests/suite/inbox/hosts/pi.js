// Plays pi or omp, by the name that it is run under: it loads the installed extension.

import { basename } from "node:path";
import { load, prompts, serve, verdicts } from "./host.js";

const name = basename(process.argv0);
const handlers = {};
const waiting = [];
let [session, isBusy, isBroken, usage] = ["session-1", false, false, undefined];

const context = {
  hasUI: true,
  cwd: process.cwd(),
  isIdle: () => !isBusy,
  hasPendingMessages: () => waiting.length > 0,
  getContextUsage: () => usage,
  sessionManager: { getSessionId: () => session, getSessionFile: () => "/none" },
};
const fire = (event, fields = {}) => void handlers[event](fields, context);

function begin(text) {
  isBusy = true;
  prompts.push(text);
  fire("agent_start");
}

function sendUserMessage(text, options) {
  if (isBroken) return;
  const isFollowUp = options?.deliverAs === "followUp";
  if (isFollowUp && (isBusy || name === "omp")) waiting.push(text);
  else if (!isBusy) begin(text);
}

const extension = await load(`.${name}/agent/extensions/dotbar-${name}.js`);
const start = () => {
  extension.default({ on: (event, handle) => (handlers[event] = handle), sendUserMessage });
  fire("session_start");
};
start();

serve({
  begin,
  ask(command) {
    const call = { toolCallId: String(verdicts.push(null) - 1), toolName: "bash" };
    fire("tool_execution_start", { ...call, args: { command } });
    if (name === "omp") fire("tool_approval_requested", call);
    else fire("ui_prompt_start", { kind: "confirm", title: command });
  },
  settleInTab(index) {
    verdicts[index] = "tab";
    fire(name === "omp" ? "tool_approval_resolved" : "ui_prompt_end", { toolCallId: String(index) });
  },
  finish() {
    isBusy = false;
    fire("agent_end", { messages: [] });
    fire("agent_settled");
    waiting.splice(0, 1).forEach(begin);
  },
  leaveUntold: () => void (session = "session-2"),
  reload: start,
  dropPrompts: () => void (isBroken = true),
  measure: (tokens, contextWindow) => void (usage = { tokens, contextWindow }),
});
