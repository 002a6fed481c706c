import { randomBytes } from "node:crypto";
import * as z from "zod";
import type { ProviderSettings } from "../config/providers.ts";
import { requireSecret } from "../config/secrets.ts";
import type { AttemptFailure } from "../queue/states.ts";
import { Failure } from "../system/failure.ts";
import { parseShape } from "../system/shape.ts";
import { HOUR, MINUTE, SECOND } from "../system/time.ts";
import type { Part, Provider, ProviderContext, SendResult } from "./channel.ts";
import { httpFetch } from "./http.ts";
import { plainParts } from "./markdown/plain.ts";
import { networkFailure } from "./network.ts";
import { numberedTitle } from "./parts.ts";
import type { Setup } from "./setup.ts";

const PUBLIC_SERVER = "https://ntfy.sh";
/** One byte more, and the server makes it an attachment or refuses it. */
const MAX_BYTES = 4095;
const WRONG_TOKEN: AttemptFailure = {
  kind: "waiting",
  error: "ntfy refused the token, or needs one for this topic; run bf channel add ntfy --with-token",
  after: 5 * MINUTE,
};

const published = z.object({ id: z.string().min(1) });

type Settings = ProviderSettings["ntfy"];

export const provider: Provider<Settings> = {
  loadSender: async () => ({ split, sendPart }),
  loadSetup: async () => ({ setup }),
};

const split = (text: string) => plainParts(text, (part) => Buffer.byteLength(part) <= MAX_BYTES);

function sendPart(
  { brain, settings }: ProviderContext<Settings>,
  part: Part,
  signal: AbortSignal,
): Promise<SendResult> {
  const topic = { ...settings, token: settings.token && requireSecret(brain, settings.token) };
  return publish(topic, numberedTitle("Brainframe", part), part.text, signal);
}

/** `token` is the secret itself. The text goes in the body alone, and not as Markdown, in which an image would be fetched unasked. */
async function publish(to: Settings, title: string, body: string, signal: AbortSignal): Promise<SendResult> {
  const { topic, token, api_url = PUBLIC_SERVER } = to;
  if (token && /[^!-~]/.test(token)) return { failure: WRONG_TOKEN };
  const headers = { title, ...(token && { authorization: `Bearer ${token}` }) };
  try {
    const address = `${api_url.replace(/\/+$/, "")}/${topic}`;
    const response = await httpFetch(address, { method: "POST", headers, body, signal, redirect: "manual" });
    if (!response.ok) {
      await response.body?.cancel();
      return { failure: classifyResponse(response) };
    }
    const answer = parseShape(published, Buffer.from(await response.arrayBuffer()));
    if (answer.fault === undefined) return { receipt: { id: answer.value.id, conversation: "" } };
    return { failure: { kind: "doubtful", error: "the server did not answer as ntfy does; check api_url" } };
  } catch (error) {
    return { failure: networkFailure("ntfy", error) };
  }
}

function classifyResponse({ status, headers }: Response): AttemptFailure {
  if (status === 401 || status === 403) return WRONG_TOKEN;
  if (status === 429) {
    const asked = Number(headers.get("retry-after")) * SECOND;
    return {
      kind: "waiting",
      error: "ntfy's rate limit is reached",
      after: asked > 0 ? Math.min(asked, HOUR) : MINUTE,
    };
  }
  if (status === 503) return { kind: "harmless", error: "ntfy is unavailable" };
  if (status >= 500) return { kind: "doubtful", error: `ntfy failed with status ${status}` };
  return { kind: "final", error: `ntfy refused the message with status ${status}; check api_url and topic` };
}

const setup: Setup = {
  guide: "Install the ntfy app and subscribe to a topic. Anyone who knows its name can read it, so keep it random.",
  questions: [
    { key: "topic", label: "the topic", suggest: () => `bf-${randomBytes(10).toString("hex")}` },
    { key: "token", label: "an access token", secret: true, optional: true },
  ],
  async check({ topic = "", token, api_url }, signal) {
    const result = await publish({ topic, token, api_url }, "Brainframe", "This topic is connected.", signal);
    if (!result.receipt) throw new Failure(result.failure.error);
    return `Sent a test. Subscribe to the topic ${topic} on ${api_url ?? PUBLIC_SERVER} to see it.`;
  },
  settings: ({ topic }) => ({ topic }),
};
