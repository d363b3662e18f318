import { spawn } from "node:child_process";
import { homedir } from "node:os";

const WAIT_MS = 1000;
const TEXT_LIMIT = 4000;
/** A message may end in a question, for which `status` reads this much of its end. */
const END_KEPT = 3000;
const QUEUE_LIMIT = 200;

const QUEUE = Symbol.for("dotbar.queue");
/** @type {{last: Promise<void>, length: number}} The process shares it, since an agent may load this anew for each session. */
const queue = Reflect.get(globalThis, QUEUE) ?? { last: Promise.resolve(), length: 0 };
Reflect.set(globalThis, QUEUE, queue);

/**
 * @param {string} _key
 * @param {unknown} value
 */
function shortened(_key, value) {
  if (typeof value !== "string" || value.length <= TEXT_LIMIT + END_KEPT) return value;
  return `${value.slice(0, TEXT_LIMIT)}…\n${value.trimEnd().slice(-END_KEPT)}`;
}

export function program() {
  return `${homedir()}/{program}`;
}

/**
 * @param {string} json
 * @returns {Promise<void>}
 */
function callHook(json) {
  return new Promise((resolve) => {
    const hook = spawn(program(), ["hook", "{agent}"], { stdio: ["pipe", "ignore", "ignore"] });
    const timer = setTimeout(() => hook.kill("SIGKILL"), WAIT_MS);
    const finish = () => resolve(clearTimeout(timer));
    hook.on("error", finish).on("exit", finish);
    hook.stdin.on("error", () => {}).end(json);
  });
}

/**
 * Events are dated when the hook starts, so they go one at a time. Nothing here can fail or hold the agent.
 * @param {() => object | undefined} describe Gives the payload, or nothing to send none.
 * @param {boolean} isWhole A request is never shortened, since the user approves what is sent here.
 * @returns {Promise<void>} Resolves once it is sent, or after a second.
 */
export function send(describe, isWhole = false) {
  try {
    const payload = describe();
    if (!payload || queue.length >= QUEUE_LIMIT) return Promise.resolve();
    const json = JSON.stringify(payload, isWhole ? undefined : shortened);
    queue.length++;
    queue.last = queue.last
      .then(() => callHook(json))
      .catch(() => {})
      .then(() => void queue.length--);
    return Promise.race([queue.last, new Promise((resolve) => setTimeout(resolve, WAIT_MS).unref())]).then(() => {});
  } catch {
    return Promise.resolve();
  }
}
