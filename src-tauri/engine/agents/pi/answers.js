import { listen } from "../extensions/listen.js";

const LOOK_AGAIN_MS = 20;

/**
 * Passes on the user's replies, as prompts.
 * @param {import("./extension.js").Agent} agent
 * @param {import("./extension.js").Context} context That of the session in the tab.
 * @param {(text: string) => void} onTaken
 */
export function takeAnswers(agent, context, onTaken) {
  listen("tab", {
    isFor: ({ session }) => session === context.sessionManager.getSessionId(),
    async take({ text = "", until_ms }) {
      const wasIdle = context.isIdle();
      // omp would only queue a follow-up while it is idle, and start no turn.
      agent.sendUserMessage(text, wasIdle ? undefined : { deliverAs: "followUp" });
      // A prompt that is refused throws nothing, so only its effect shows that it was taken.
      while (context.isIdle() === wasIdle && !context.hasPendingMessages()) {
        if (Date.now() > until_ms) throw new Error("the agent began no turn for it");
        await new Promise((resolve) => setTimeout(resolve, LOOK_AGAIN_MS));
      }
      onTaken(text);
    },
  });
}
