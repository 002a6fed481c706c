import { CHAT, dispatchGroupOf } from "../../config/agent.ts";
import type { Config } from "../../config/schema.ts";

export interface Subscription {
  assistant: string;
  channel: string;
  /** Seconds between reads. */
  every: number;
}

/** The inputs of the enabled assistants, and of the chat: all, or those of these dispatch groups. */
export function subscriptions(config: Config, mode: "stream" | "read", groups?: string[]): Subscription[] {
  const listeners = [...config.assistants, [CHAT, { ...config.chat, enabled: true }] as const];
  const served = listeners.filter(([assistant]) => !groups || groups.includes(dispatchGroupOf(assistant)));
  return served.flatMap(([assistant, { enabled, inputs }]) =>
    inputs
      .filter(({ channel }) => enabled && channel.mode === mode)
      .map(({ channel }) => ({ assistant, channel: channel.name, every: channel.every })),
  );
}
