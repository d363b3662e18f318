import { listen } from "../extensions/listen.js";

const LOOK_AGAIN_MS = 20;

/**
 * Passes on the user's replies, as prompts.
 * @param {import("./extension.js").Agent} agent
 * @param {import("./extension.js").Context} context That of the session in the tab.
 * @param {{begun(): number, onReply(text: string): void}} turns
 */
export function takeAnswers(agent, context, turns) {
  listen("tab", {
    isFor: ({ session }) => session === context.sessionManager.getSessionId(),
    async take({ text = "", until_ms }) {
      const [wasIdle, begun] = [context.isIdle(), turns.begun()];
      turns.onReply(text);
      // omp would only queue a follow-up while it is idle, and start no turn.
      agent.sendUserMessage(text, wasIdle ? undefined : { deliverAs: "followUp" });
      // A prompt that is refused throws nothing, so only its effect shows that it was taken.
      while (turns.begun() === begun && (wasIdle || !context.hasPendingMessages())) {
        if (Date.now() > until_ms) throw new Error("the agent began no turn for it");
        await new Promise((resolve) => setTimeout(resolve, LOOK_AGAIN_MS));
      }
    },
  });
}
