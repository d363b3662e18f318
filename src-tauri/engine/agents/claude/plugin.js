/**
 * @typedef {{id: number, until_ms: number, session: string, text: string}} Reply
 * @typedef {{context?: {tokens?: number, window?: number, breakdown?: {rawMaxTokens?: number}}, rateLimits?: unknown}} Usage
 * @typedef {object} Claude The part of the plugins' API that is used here.
 * @property {{now(): Promise<number>, sleep(ms: number): Promise<void>}} clock
 * @property {{id(): Promise<string>, usage(options: {breakdown: string}): Promise<Usage>}} session
 * @property {{submit(prompt: {text: string, asUser: boolean}): Promise<{drop?: string}>}} prompt
 * @property {{
 *   spawn(child: {argv: string[]}): AsyncIterable<{stream: string, text: string}>,
 *   run(argv: string[], options: {stdin: string}): Promise<unknown>,
 * }} process
 * @typedef {(claude: Claude, event: any, next: (event: any) => unknown) => unknown} Handler
 */

/** A prompt that is refused fails sooner than this. One that waits for a turn's end says nothing until then. */
const REFUSED_WITHIN_MS = 400;

/** @param {string[]} words */
function status(...words) {
  return ["/bin/sh", "-c", 'exec "$HOME/{program}" "$@"', "status", ...words];
}

/**
 * @param {Claude} $
 * @param {Reply} reply
 * @returns {Promise<string | undefined>} Why it was not taken.
 */
async function submit($, reply) {
  if ((await $.session.id()) !== reply.session) return "the tab shows another conversation now";
  if ((await $.clock.now()) > reply.until_ms) return "it came too late";
  const submitted = $.prompt.submit({ text: reply.text, asUser: true }).then((taken) => taken?.drop, String);
  return (await Promise.race([submitted, $.clock.sleep(REFUSED_WITHIN_MS)])) ?? undefined;
}

/** @param {Claude} $ */
async function listen($) {
  let unread = "";
  for await (const { stream, text } of $.process.spawn({ argv: status("listen", "--no-input") })) {
    if (stream !== "stdout") continue;
    const lines = (unread + text).split("\n");
    unread = lines.pop() ?? "";
    for (const line of lines) {
      /** @type {Reply} */
      const reply = JSON.parse(line);
      const error = await submit($, reply).catch(String);
      await $.process.run(status("listen", "--confirm"), { stdin: JSON.stringify({ id: reply.id, error }) });
    }
  }
}

/**
 * Claude measures its context against the window at which it compacts, which no hook and no file tells.
 * @param {Claude} $
 */
async function measure($) {
  const session_id = await $.session.id();
  const { context, rateLimits } = await $.session.usage({ breakdown: "summary" });
  const contextWindow = context?.breakdown?.rawMaxTokens ?? context?.window;
  const told = {
    hook_event_name: "Measure",
    session_id,
    context: { tokens: context?.tokens, contextWindow },
    rateLimits,
  };
  await $.process.run(status("hook", "claude"), { stdin: JSON.stringify(told) });
}

/** @param {(event: string, handler: Handler) => void} on */
export function register(on) {
  let isInteractive = false;
  on("session.start", ($, event, next) => {
    isInteractive = event.isInteractive;
    if (isInteractive) listen($).catch(() => {});
    return next(event);
  });
  on("session.measure", ($, event, next) => {
    if (isInteractive) measure($).catch(() => {});
    return next(event);
  });
}
