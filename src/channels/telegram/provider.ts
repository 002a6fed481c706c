import { systemClock } from "../../system/clock.ts";
import { SECOND } from "../../system/time.ts";
import type { Provider } from "../channel.ts";
import { targetOf } from "./address.ts";
import { configuredBot, type Settings, until } from "./bot.ts";
import { stream } from "./stream.ts";

const TYPING_LASTS = 5 * SECOND;

export const telegram: Provider<Settings> = {
  // Listening needs no Markdown library.
  send: async (...all) => (await import("./send.ts")).send(...all),
  stream,
  /** The first failure ends it, so that it never adds to a rate limit. */
  async typing(place, settings, conversation, signal) {
    const { api } = configuredBot(place, settings);
    while (!signal.aborted) {
      await api.sendChatAction({ ...targetOf(conversation), action: "typing" }, until(signal));
      await systemClock.sleep(TYPING_LASTS - SECOND / 2, signal);
    }
  },
};
