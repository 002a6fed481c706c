import type { Provider } from "../channel.ts";
import type { Settings } from "./api.ts";

export const provider: Provider<Settings> = {
  loadSender: async () => ({ ...(await import("./send.ts")), ...(await import("./upload.ts")) }),
  loadSetup: () => import("./setup.ts"),
  loadActivity: async (context) => (await import("./activity.ts")).activityMessages(context),
  stream: async (...all) => (await import("./stream.ts")).stream(...all),
};
