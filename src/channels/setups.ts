import type { ProviderKind } from "../config/providers.ts";
import type { Setup } from "./setup.ts";

export const setups: Record<ProviderKind, () => Promise<Setup>> = {
  desktop: async () => (await import("./desktop.ts")).setup,
  email: async () => (await import("./email/setup.ts")).setup,
  ntfy: async () => (await import("./ntfy.ts")).setup,
  slack: async () => (await import("./slack/setup.ts")).setup,
  telegram: async () => (await import("./telegram/setup.ts")).setup,
};
