// Plays opencode: it loads the installed plugin, and serves the calls of its client.

import { load, prompts, serve, verdicts } from "./host.js";

const MODEL = { providerID: "mock", modelID: "small" };
const requests = [];
let isBusy = false;

const fire = (type, properties) => plugin.event({ event: { type, properties } });
const outcome = (status, data) => ({ data, response: { ok: status < 400, status } });

function begin(text) {
  prompts.push(isBusy ? `in mid-turn: ${text}` : text);
  plugin["chat.message"]({ sessionID: "root" }, { parts: [{ type: "text", text }] });
  isBusy = true;
  fire("session.status", { sessionID: "root", status: { type: "busy" } });
}

function raise(kind, sessionID, fields) {
  const id = `req_${verdicts.push(null) - 1}`;
  requests.push({ kind, sessionID, requestID: id });
  fire(`${kind}.asked`, { id, sessionID, ...fields });
}

function settle(index, verdict) {
  if (verdicts[index] !== null) return false;
  verdicts[index] = verdict;
  const { kind, ...about } = requests[index];
  const isRejected = verdict.startsWith("deny");
  const type = kind === "question" && isRejected ? "question.rejected" : `${kind}.replied`;
  fire(type, { ...about, reply: isRejected ? "reject" : "once" });
  return true;
}

async function post({ url, body }) {
  if (url === "/session/root/prompt_async") {
    const isAsBefore = body.agent === "plan" && body.model.modelID === MODEL.modelID;
    begin(isAsBefore ? body.parts[0].text : "a prompt in another mode");
    return outcome(204);
  }
  const [, index, verb] = /^\/\w+\/req_(\d+)\/(\w+)$/.exec(url);
  const word = { once: "allow", reject: "deny" }[body.reply ?? verb] ?? body.reply ?? JSON.stringify(body.answers);
  return outcome(settle(index, body.message ? `${word}: ${body.message}` : word) ? 200 : 404);
}

const get = async () => outcome(200, [{ info: { role: "user", agent: "plan", model: MODEL } }, { info: {} }]);
const { Dotbar, ...more } = await load(".config/opencode/plugins/dotbar-opencode.js");
if (Object.keys(more).length) throw new Error("opencode would call each export as a plugin");
const plugin = await Dotbar({ directory: process.cwd(), client: { _client: { get, post } } });

function askFor(permission, metadata, call, child) {
  const [sessionID, callID] = [child ?? "root", `call_${verdicts.length}`];
  if (child) fire("session.created", { info: { id: child, parentID: "root" } });
  if (!call.isUntold) plugin["tool.execute.before"]({ tool: call.tool, sessionID, callID }, { args: call.args });
  raise("permission", sessionID, { permission, metadata, patterns: call.patterns ?? ["*"], tool: { callID } });
}

serve({
  begin,
  askFor,
  ask: (command, child) => askFor("bash", { command }, { tool: "bash", args: { command } }, child),
  question: (questions) => raise("question", "root", { questions }),
  settleInTab: (index) => void settle(index, "tab"),
  finish() {
    isBusy = false;
    fire("session.idle", { sessionID: "root" });
  },
  async measure(total, context) {
    await plugin["chat.params"]({ model: { id: MODEL.modelID, providerID: MODEL.providerID, limit: { context } } });
    fire("message.updated", { info: { sessionID: "root", ...MODEL, tokens: { total } } });
  },
});
