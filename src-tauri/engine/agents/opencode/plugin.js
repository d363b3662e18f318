import { send } from "../extensions/send.js";
import { takeAnswers } from "./answers.js";

/**
 * @typedef {{sessionID?: string, providerID?: string, modelID?: string, summary?: unknown, tokens?: {total?: number}}} Message
 * @typedef {{id: string, parentID?: string, title?: string, role?: string} & Message} Info
 * @typedef {{type: string, text?: string, synthetic?: boolean, sessionID?: string, time?: {end?: number}}} Part
 * @typedef {{id?: string, requestID?: string, tool?: {callID: string}}} Request
 * @typedef {{sessionID?: string, info?: Info, part?: Part, status?: {type: string}} & Request} Properties
 * @typedef {{type: string, properties: Properties}} BusEvent
 * @typedef {{tool: string, sessionID: string, callID: string}} Call
 */

const FORWARDED = /^(session\.(status|idle|error)|(permission|question)\.(asked|replied|rejected))$/;

/** @param {{client: import("./answers.js").Client, directory: string}} plugin */
export const Dotbar = async ({ client, directory }) => {
  /** @type {Map<string, Info>} */
  const sessions = new Map();
  /** @type {Map<string, string>} */
  const answers = new Map();
  /** @type {Set<string>} The sessions that are in a turn. */
  const busy = new Set();
  /** @type {Map<string, number | undefined>} The size of each model's window. */
  const windows = new Map();
  /** @type {Map<string | undefined, {tokens?: number, contextWindow?: number}>} */
  const contexts = new Map();
  /** The session that the user last prompted. Any other that runs counts as its subagent. */
  let front = "";
  /** @type {Map<string, {name: string, args: object}>} A request names its call, but not all that it would do. */
  const calls = new Map();
  const noteForAnswers = takeAnswers(client, directory, {
    isKnown: (id) => id === front || sessions.has(id),
    isBusy: (id) => busy.has(id),
  });

  /**
   * @param {string} name
   * @param {string | undefined} id
   * @param {object} fields
   */
  function tell(name, id = front, fields = {}) {
    front ||= sessions.get(id)?.parentID ?? id;
    const session_title = sessions.get(front)?.title;
    const agent_id = id === front ? undefined : id;
    const about = { sessionID: front, agent_id, session_title, cwd: directory, context: contexts.get(id) };
    send(() => ({ ...fields, hook_event_name: name, ...about }), name.endsWith(".asked"));
  }

  /** @param {BusEvent} event */
  function hear({ type, properties }) {
    const { info, part, status, sessionID = "" } = properties ?? {};
    if (type === "session.status" && status?.type !== "idle") busy.add(sessionID);
    if (type === "session.idle") busy.delete(sessionID);
    // No event ends a call that failed.
    if (type === "session.idle" && !busy.size) calls.clear();
    noteForAnswers?.({ type, properties });
    if (info && (type === "session.created" || type === "session.updated")) {
      const isRetitled = info.id === front && info.title !== sessions.get(front)?.title;
      sessions.set(info.id, { id: info.id, parentID: info.parentID, title: info.title });
      if (isRetitled) tell("session.updated", front);
    } else if (type === "message.updated" && info?.tokens?.total) {
      const contextWindow = windows.get(`${info.providerID}/${info.modelID}`);
      // A summary's count is that of the conversation that it replaces.
      contexts.set(info.sessionID, info.summary ? {} : { tokens: info.tokens.total, contextWindow });
    } else if (part?.type === "text" && part.time?.end && part.sessionID === front) {
      answers.set(front, part.text ?? "");
    } else if (FORWARDED.test(type)) {
      const answer = answers.get(sessionID);
      if (type === "session.idle") answers.delete(sessionID);
      tell(type, sessionID || front, {
        ...properties,
        answer,
        call: calls.get(`${sessionID} ${properties?.tool?.callID}`),
      });
    }
  }

  tell("launched");
  return {
    /** @param {{event: BusEvent}} input */
    event: async ({ event }) => void send(() => void hear(event)),
    /**
     * @param {{sessionID: string}} input
     * @param {{parts: Part[]}} output
     */
    "chat.message": async ({ sessionID }, output) =>
      void send(() => {
        if (!sessions.get(sessionID)?.parentID) front = sessionID;
        const typed = output.parts.find((part) => part.type === "text" && !part.synthetic);
        answers.delete(sessionID);
        return void tell("chat.message", sessionID, { prompt: typed?.text, is_queued: busy.has(sessionID) });
      }),
    /** @param {{model: {id: string, providerID: string, limit: {context: number}}}} input */
    "chat.params": async ({ model }) =>
      void send(() => void windows.set(`${model.providerID}/${model.id}`, model.limit.context)),
    /**
     * @param {Call} call
     * @param {{args: object}} output
     */
    "tool.execute.before": async ({ tool, sessionID, callID }, output) => {
      calls.set(`${sessionID} ${callID}`, { name: tool, args: output?.args });
      tell("tool.execute.before", sessionID, { tool, callID, args: output?.args });
    },
    /** @param {Call} call */
    "tool.execute.after": async ({ sessionID, callID }) => {
      calls.delete(`${sessionID} ${callID}`);
      tell("tool.execute.after", sessionID, { callID });
    },
  };
};
