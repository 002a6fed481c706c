import {
  type APIMessage,
  GatewayDispatchEvents,
  type GatewayDispatchPayload,
  GatewayIntentBits,
  PermissionFlagsBits as Permission,
} from "@discordjs/core/http-only";
import { Failure } from "../../system/failure.ts";
import { codeMatcher } from "../code-matcher.ts";
import { WELCOME } from "../notices.ts";
import type { Answers, Owner, Pairing, Setup } from "../setup.ts";
import { type Bot, bounded, openBot } from "./bot.ts";
import { QUIET } from "./create.ts";
import { toFailure } from "./errors.ts";
import { listen } from "./gateway.ts";
import { mayReadContent, NO_CONTENT_INTENT } from "./intents.ts";

const PERMISSIONS =
  Permission.ViewChannel |
  Permission.SendMessages |
  Permission.SendMessagesInThreads |
  Permission.AttachFiles |
  Permission.ReadMessageHistory;

export const setup: Setup = {
  guide:
    "At https://discord.com/developers/applications, create an application. On its Bot page, Reset Token gives you a token.",
  questions: [{ key: "token", label: "the bot's token", secret: true }],
  check: (answers, signal) => check(answers, signal).catch(rethrow),
  pair: (answers, pairing, signal) => pair(answers, pairing, signal).catch(rethrow),
  settings: (_, owner) => (owner ? { default: owner.id } : {}),
};

const botOf = ({ token = "", api_url }: Answers) => openBot(token, api_url);

function rethrow(error: unknown): never {
  throw toFailure(error);
}

/** It does not connect to the gateway, where logins are counted. */
async function check(answers: Answers, signal: AbortSignal): Promise<string> {
  const { api } = botOf(answers);
  const { username } = await api.users.getCurrent(bounded(signal));
  const lacksIntent = answers.groups && !mayReadContent(await api.applications.getCurrent(bounded(signal)));
  if (lacksIntent) throw new Failure(NO_CONTENT_INTENT);
  return `The token is that of @${username}.`;
}

async function pair(answers: Answers, { code, show }: Pairing, signal: AbortSignal): Promise<Owner> {
  const bot = botOf(answers);
  const { username } = await bot.api.users.getCurrent(bounded(signal));
  const application = await bot.api.applications.getCurrent(bounded(signal));
  const invitation = `https://discord.com/oauth2/authorize?client_id=${application.id}&scope=bot&permissions=${PERMISSIONS}`;
  const instruction = `Add the bot to a server of yours: ${invitation}\nThen send ${code} to @${username} in a direct message.`;
  const { author, channel_id } = await awaitCode(bot, code, () => show(instruction), signal);
  const welcome = { ...QUIET, content: WELCOME };
  await bot.api.channels.createMessage(channel_id, welcome, bounded(signal)).catch(() => {});
  return { id: author.id, conversation: author.id };
}

async function awaitCode(bot: Bot, code: string, onReady: () => void, signal: AbortSignal): Promise<APIMessage> {
  const isCode = codeMatcher(code);
  const paired = new AbortController();
  let found: APIMessage | undefined;
  function onContact(event?: GatewayDispatchPayload): void {
    if (event?.t !== GatewayDispatchEvents.MessageCreate || event.d.guild_id) return;
    if (!isCode(event.d.author.id, event.d.content)) return;
    found = event.d;
    paired.abort();
  }
  const receiver = { intents: GatewayIntentBits.DirectMessages, onReady, onContact };
  await listen(bot, receiver, AbortSignal.any([signal, paired.signal]));
  if (!found) throw new Failure("Discord closed the connection before the code came; try again");
  return found;
}
