// What the played agents share. Each line from the test names a method and its arguments.

import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { homedir } from "node:os";
import { createInterface } from "node:readline";

export const read = (path) => readFileSync(`${homedir()}/${path}`, "utf8");
export const load = async (path) => import(`data:text/javascript,${encodeURIComponent(read(path))}`);

/** For each dialog: null while it is open, and then how it was settled. */
export const verdicts = [];
/** What the model has been given as prompts. */
export const prompts = [];

export async function serve(methods) {
  const all = { verdicts: () => verdicts, prompts: () => prompts, ...methods };
  const test = connect(process.env.TEST_SOCKET);
  for await (const line of createInterface({ input: test })) {
    const [name, ...given] = JSON.parse(line);
    test.write(`${JSON.stringify((await all[name](...given)) ?? null)}\n`);
  }
  process.exit();
}
