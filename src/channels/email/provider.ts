import type { Provider } from "../channel.ts";
import type { Settings } from "./account.ts";
import { stream } from "./receive.ts";

export const email: Provider<Settings> = {
  // Listening needs no Markdown library.
  send: async (...all) => (await import("./send.ts")).send(...all),
  stream,
};
