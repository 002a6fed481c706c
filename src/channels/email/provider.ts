import type { Provider } from "../channel.ts";
import type { Settings } from "./account.ts";

export const provider: Provider<Settings> = {
  loadSender: () => import("./send.ts"),
  loadSetup: () => import("./setup.ts"),
  stream: async (...all) => (await import("./receive.ts")).stream(...all),
};
