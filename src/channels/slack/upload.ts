import type { WebClient } from "@slack/web-api";
import { requireSecret } from "../../config/secrets.ts";
import { Failure } from "../../system/failure.ts";
import { MINUTE } from "../../system/time.ts";
import { withTimeout } from "../../system/timeout.ts";
import type { SendResult } from "../channel.ts";
import type { Document } from "../document.ts";
import { httpFetch } from "../http.ts";
import { destinationOf } from "../parts.ts";
import { type Context, classifyError, webClient } from "./api.ts";

const MEMBER = /^[UW]/;

export async function sendDocument(
  { brain, settings }: Context,
  conversation: string,
  document: Document,
  signal: AbortSignal,
): Promise<SendResult> {
  const web = webClient(requireSecret(brain, settings.bot_token), settings.api_url, signal);
  const [destination = "", thread] = destinationOf(conversation, settings).split(":");
  let mayBeShown = false;
  try {
    const id = await upload(web, document, signal);
    const channel_id = await channelOf(web, destination);
    const place = thread ? { channel_id, thread_ts: thread } : { channel_id };
    mayBeShown = true;
    await web.files.completeUploadExternal({ files: [{ id, title: document.name }], ...place });
    return { receipt: { id, conversation: [channel_id, thread].filter(Boolean).join(":") } };
  } catch (thrown) {
    const failure = classifyError(thrown, settings.bot_token);
    // Nobody sees a file before it is shared, so its text can take its place.
    return { failure: mayBeShown || failure.kind === "waiting" ? failure : { ...failure, kind: "final" } };
  }
}

/** Gives the file's id. */
async function upload(web: WebClient, { name, text }: Document, signal: AbortSignal): Promise<string> {
  const request = { filename: name, length: Buffer.byteLength(text) };
  const { upload_url = "", file_id = "" } = await web.files.getUploadURLExternal(request);
  const response = await httpFetch(upload_url, { method: "POST", body: text, signal: withTimeout(signal, MINUTE) });
  await response.body?.cancel();
  if (!response.ok) throw new Failure(`Slack answered HTTP ${response.status}`);
  return file_id;
}

/** Unlike a message, a file cannot be sent to a member's id. */
async function channelOf(web: WebClient, destination: string): Promise<string> {
  if (!MEMBER.test(destination)) return destination;
  return (await web.conversations.open({ users: destination })).channel?.id ?? destination;
}
