import { listen } from "../extensions/listen.js";

/**
 * @typedef {{data?: any, error?: {message?: string, data?: {message?: string}}, response: {ok: boolean, status: number}}} Outcome
 * @typedef {{_client: Record<"get" | "post", (call: {url: string, body?: object}) => Promise<Outcome>>}} Client
 * @typedef {{role: string, agent?: string, model?: {variant?: string}, variant?: string}} Message
 */

/**
 * Passes on the user's answers and replies. The public client has no call for a question, so its inner one is used.
 * @param {Client} client
 * @param {string} directory One process has a plugin for each.
 * @param {{isKnown(session: string): boolean, isBusy(session: string): boolean}} sessions
 * @returns {((event: import("./plugin.js").BusEvent) => void) | undefined} It is to be given every event.
 */
export function takeAnswers(client, directory, sessions) {
  /** @type {Set<string | undefined>} The ids of the requests that are open. */
  const open = new Set();
  /** @type {{session: string, text: string}[]} opencode would give these to the model in the middle of its turn. */
  const waiting = [];

  /** @param {Promise<Outcome>} call */
  async function dataOf(call) {
    const { data, error, response } = await call;
    if (response.ok) return data;
    throw new Error(`opencode says: ${error?.data?.message ?? error?.message ?? `error ${response.status}`}`);
  }

  /**
   * Without its agent, a prompt to a session that only plans would run as one that builds.
   * @param {{session: string, text: string, until_ms?: number}} reply
   */
  async function prompt({ session, text, until_ms = Infinity }) {
    const url = `/session/${encodeURIComponent(session)}`;
    /** @type {{info: Message}[]} */
    const messages = await dataOf(client._client.get({ url: `${url}/message` }));
    const last = messages.findLast(({ info }) => info.role === "user")?.info;
    if (!last) throw new Error("this session has had no prompt in its tab");
    if (Date.now() > until_ms) throw new Error("it came too late");
    const { agent, model, variant = model?.variant } = last;
    const body = { agent, model, variant, parts: [{ type: "text", text }] };
    await dataOf(client._client.post({ url: `${url}/prompt_async`, body }));
  }

  listen(directory, {
    isFor: ({ session, request }) => (request ? open.has(request) : sessions.isKnown(session)),
    async take({ session, until_ms, url, body, text }) {
      if (url) await dataOf(client._client.post({ url, body }));
      if (text === undefined) return;
      if (sessions.isBusy(session)) waiting.push({ session, text });
      else await prompt({ session, text, until_ms });
    },
  });

  return ({ type, properties }) => {
    if (type.endsWith(".asked")) open.add(properties.id);
    if (/\.(replied|rejected)$/.test(type)) open.delete(properties.requestID);
    const next = type === "session.idle" ? waiting.findIndex(({ session }) => session === properties.sessionID) : -1;
    if (next >= 0) waiting.splice(next, 1).forEach((reply) => prompt(reply).catch(() => {}));
  };
}
