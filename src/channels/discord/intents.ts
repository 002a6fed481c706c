import { type APIApplication, ApplicationFlags, GatewayIntentBits } from "@discordjs/core/http-only";

/** These need no permission. On a server, they show the words only of what mentions the bot. */
export const BASIC_INTENTS =
  GatewayIntentBits.Guilds | GatewayIntentBits.GuildMessages | GatewayIntentBits.DirectMessages;

export const NO_CONTENT_INTENT =
  "the bot lacks the Message Content Intent, which groups need; turn it on at the Bot page of Discord's Developer Portal";

export function mayReadContent({ flags = 0 }: { flags?: APIApplication["flags"] | 0 }): boolean {
  return (flags & (ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited)) !== 0;
}
