import { send } from "../extensions/send.js";
import { takeAnswers } from "./answers.js";

/**
 * @typedef {object} Context
 * @property {boolean} hasUI
 * @property {string} [mode]
 * @property {string} cwd
 * @property {() => boolean} isIdle
 * @property {() => boolean} hasPendingMessages
 * @property {() => object | undefined} [getContextUsage]
 * @property {{getSessionId(): string, getSessionFile(): string | undefined, getSessionName?(): string | undefined}} sessionManager
 *
 * @typedef {{role: string, content?: unknown, stopReason?: string, errorMessage?: string}} Message
 * @typedef {Record<string, unknown> & {messages?: Message[], toolCallId?: string, args?: unknown}} AgentEvent
 *
 * @typedef {object} Agent
 * @property {(name: string, handle: (event: AgentEvent, context: Context) => unknown) => void} on
 * @property {(text: string, options?: {deliverAs: string}) => void} sendUserMessage
 */

// pi and omp each ignore the names that only the other has.
const EVENTS =
  `session_start session_switch session_shutdown session_info_changed input agent_start agent_end agent_settled
  tool_execution_start tool_execution_end ui_prompt_start ui_prompt_end tool_approval_requested tool_approval_resolved
  session_before_compact session_compact session_compact_failed auto_compaction_end model_select session_tree`.split(
    /\s+/,
  );
/** The agent goes through all messages to count its context, so it is asked only where that has changed. */
const MEASURED =
  /^(session_(start|switch|compact|tree)|tool_execution_start|agent_end|auto_compaction_end|model_select)$/;
const FIELDS = "reason source text kind title aborted willContinue toolCallId toolName".split(" ");
/** omp loads this once more for each subagent, in the same process. */
const HAS_TERMINAL = Symbol.for("dotbar.hasTerminal");

/** @param {Agent} agent */
export default function (agent) {
  /** @type {Map<unknown, unknown>} An approval names its call, but not what the call would do. */
  const argumentsOf = new Map();
  let turnsBegun = 0;

  /**
   * @param {string} name
   * @param {AgentEvent} event
   * @param {Context} context
   */
  function describe(name, event, context) {
    const { hasUI, mode = "tui", cwd, sessionManager, isIdle, getContextUsage } = context;
    if (!hasUI || mode !== "tui") {
      // A run with no terminal UI overwrites its own arguments, so only it can say that it owns no tab.
      const isHeadless = name === "session_start" && !Reflect.get(globalThis, HAS_TERMINAL);
      return isHeadless ? { hook_event_name: "session_shutdown", reason: "quit" } : undefined;
    }
    Reflect.set(globalThis, HAS_TERMINAL, true);
    if (name === "session_start" || name === "session_switch") {
      // The agent tells of a reply as an extension's input, but it is the user's.
      const onReply = (/** @type {string} */ text) => send(() => describe("input", { text }, context));
      takeAnswers(agent, context, { begun: () => turnsBegun, onReply });
    }
    if (name === "agent_start") turnsBegun++;
    if (event.args) argumentsOf.set(event.toolCallId, event.args);
    const args = argumentsOf.get(event.toolCallId);
    if (name === "tool_execution_end") argumentsOf.delete(event.toolCallId);
    const { content, stopReason, errorMessage } = event.messages?.findLast(({ role }) => role === "assistant") ?? {};
    return {
      ...Object.fromEntries(FIELDS.map((field) => [field, event[field]])),
      hook_event_name: name,
      session_id: sessionManager.getSessionId(),
      transcript_path: sessionManager.getSessionFile(),
      session_title: sessionManager.getSessionName?.(),
      cwd,
      args,
      idle: isIdle(),
      context: MEASURED.test(name) ? (getContextUsage?.() ?? {}) : undefined,
      last_message: { content, stopReason, errorMessage },
    };
  }

  for (const name of EVENTS) {
    agent.on(name, (event, context) => {
      const isRequest = name === "tool_approval_requested" || event?.toolName === "ask";
      const sent = send(() => describe(name, event, context), isRequest);
      // Only at the end is there reason to wait: the hook must still find the agent above it.
      return name === "session_shutdown" ? sent : undefined;
    });
  }
}
