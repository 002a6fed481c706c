import { once } from "node:events";
import { Failure } from "../../system/failure.ts";
import { codeMatcher } from "../code-matcher.ts";
import type { Answers, Owner, Pairing, Setup } from "../setup.ts";
import { classifyError, webClient } from "./api.ts";
import { isDirect, postIn } from "./post.ts";
import { createSocket } from "./socket.ts";

const APP_TOKEN = "the app-level token (xapp-…)";
const BOT_TOKEN = "the bot token (xoxb-…)";

export const setup: Setup = {
  guide:
    "At https://api.slack.com/apps, create an app from the manifest in docs/slack.md and install it, which gives the bot token. Under Basic Information, generate an app-level token with the scope connections:write.",
  questions: [
    { key: "app_token", label: APP_TOKEN, secret: true },
    { key: "bot_token", label: BOT_TOKEN, secret: true },
  ],
  check,
  pair,
  settings: (_answers, owner) => (owner ? { default: owner.conversation ?? owner.id } : {}),
};

function failAbout(token: string) {
  return (thrown: unknown): never => {
    throw new Failure(classifyError(thrown, token).error);
  };
}

async function check({ app_token = "", bot_token = "", api_url }: Answers, signal: AbortSignal): Promise<string> {
  await webClient(app_token, api_url, signal).apps.connections.open().catch(failAbout(APP_TOKEN));
  const { user, team, bot_id } = await webClient(bot_token, api_url, signal).auth.test().catch(failAbout(BOT_TOKEN));
  if (!bot_id) throw new Failure(`that is not a bot token; give ${BOT_TOKEN}, from OAuth & Permissions`);
  return `Reached @${user} in the workspace ${team}.`;
}

async function pair(
  { app_token = "", api_url }: Answers,
  { code, show }: Pairing,
  signal: AbortSignal,
): Promise<Owner> {
  const socket = await createSocket(app_token, api_url, signal);
  const isCode = codeMatcher(code);
  const paired = new Promise<Owner>((resolve, reject) => {
    socket.onEnvelope(async (event) => {
      const post = postIn(event);
      if (!post || !isDirect(post) || !isCode(post.user, post.text)) return;
      // After the ACK, or Slack would hand the code to the assistant.
      setImmediate(resolve, { id: post.user, conversation: post.channel });
    }, reject);
  });
  try {
    await socket.open().catch(failAbout(APP_TOKEN));
    show(`In Slack, open the app's Messages tab and send ${code}`);
    const closed = new Promise<undefined>((resolve) => socket.onClose(() => resolve(undefined)));
    const owner = await Promise.race([paired, closed, once(signal, "abort").then(() => signal.throwIfAborted())]);
    if (!owner) throw new Failure("Slack closed the connection before the code came; try again");
    return owner;
  } finally {
    await socket.close();
  }
}
