import type { WebClient } from "@slack/web-api";
import type { Inbox } from "../channel.ts";
import type { Settings } from "./api.ts";

/** What lasts as long as one socket. */
export interface Session {
  root: string;
  settings: Settings;
  web: WebClient;
  inbox: Inbox;
  signal: AbortSignal;
  /** The user id of our bot, once Slack has told it. */
  bot?: string;
  /** The posts whose thread could not be read, so that the next one there quotes it. */
  withoutThread?: Set<string>;
}
