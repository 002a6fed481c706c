import type { Provider } from "../channel.ts";
import type { Settings } from "./api.ts";

/** A send needs no socket library, and listening needs none for Markdown. */
export const slack: Provider<Settings> = {
  send: async (...all) => (await import("./send.ts")).send(...all),
  stream: async (...all) => (await import("./stream.ts")).stream(...all),
};
