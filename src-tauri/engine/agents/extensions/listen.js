import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { program } from "./send.js";

/**
 * @typedef {{id: number, until_ms: number, session: string, text?: string, request?: string, url?: string, body?: object}} Delivery
 * @typedef {object} Taker
 * @property {(delivery: Delivery) => boolean} isFor
 * @property {(delivery: Delivery) => Promise<unknown>} take It fails with the cause.
 */

const RESTART_MS = 1000;
const TAKERS = Symbol.for("dotbar.takers");

/**
 * @param {Map<string, Taker>} takers
 * @param {Delivery} delivery
 */
async function deliver(takers, delivery) {
  const taker = [...takers.values()].find((each) => each.isFor(delivery));
  if (!taker) throw new Error("the tab has gone on to something else");
  if (Date.now() > delivery.until_ms) throw new Error("it came too late");
  await taker.take(delivery);
}

/** @param {Map<string, Taker>} takers */
function startListener(takers) {
  const child = spawn(program(), ["listen"], { stdio: ["pipe", "pipe", "ignore"] });
  for (const handle of [child, child.stdin, child.stdout]) {
    handle.on("error", () => {});
    // The listener must not keep the agent from exiting.
    Reflect.get(handle, "unref")?.call(handle);
  }
  // One that ends by itself has nothing to listen for.
  child.on("exit", (_code, signal) => signal && setTimeout(() => startListener(takers), RESTART_MS).unref());
  /** @param {string} line */
  async function hear(line) {
    /** @type {Delivery} */
    const delivery = JSON.parse(line);
    const error = await deliver(takers, delivery).catch((cause) => String(cause?.message ?? cause));
    child.stdin.write(`${JSON.stringify({ id: delivery.id, error })}\n`);
  }
  createInterface({ input: child.stdout }).on("line", (line) => hear(line).catch(() => {}));
}

/**
 * Takes the user's answers and replies from the Inbox. The process keeps one listener, however often this is loaded.
 * @param {string} name A taker replaces the earlier one of its name.
 * @param {Taker} taker
 */
export function listen(name, taker) {
  if (!Reflect.has(globalThis, TAKERS)) {
    Reflect.set(globalThis, TAKERS, new Map());
    startListener(Reflect.get(globalThis, TAKERS));
  }
  Reflect.get(globalThis, TAKERS).set(name, taker);
}
