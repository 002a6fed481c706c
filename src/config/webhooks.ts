import * as z from "zod";
import { suggest } from "../system/suggest.ts";
import { block, enabled, name, seconds, task, word } from "./fields.ts";
import { secret } from "./providers.ts";
import type { Finding } from "./yaml-file.ts";

export const webhook = z.lazy(() =>
  block({
    assistant: name.describe("Runs for its events, and answers to its post channel."),
    secret,
    prompt: task.describe("What to do with the events, in words."),
    model: word.optional().describe("The model of its runs, in place of the assistant's."),
    gather: seconds(0, 86_400).prefault(2).describe("Seconds that a run waits for more events to join its first."),
    per_minute: z.int().min(1).default(600).describe("The most events that it takes in a minute."),
    enabled,
  }),
);

const HOST = "must be an IP address of this machine, such as 127.0.0.1, or 0.0.0.0 for all of them";

export const webhookListener = block({
  host: z.union([z.ipv4(HOST), z.ipv6(HOST), z.literal("localhost")], HOST).default("127.0.0.1"),
  port: z.int().min(0).max(65_535).default(7391).describe("With 0, any free one."),
}).describe("Where bf watch listens for webhooks.");

export type Webhook = z.output<typeof webhook>;

interface WithWebhooks {
  webhooks: Map<string, Webhook>;
  assistants: Map<string, { enabled: boolean }>;
}

export function* webhookFindings({ webhooks, assistants }: WithWebhooks): Generator<Finding> {
  for (const [name, { assistant }] of webhooks) {
    if (assistants.has(assistant)) continue;
    const remedy = suggest(assistant, [...assistants.keys()]);
    yield { path: ["webhooks", name, "assistant"], message: `there is no assistant ${assistant}; ${remedy}` };
  }
}

/** Those that are enabled, and whose assistant is. */
export function activeWebhooks({ webhooks, assistants }: WithWebhooks): Map<string, Webhook> {
  return new Map([...webhooks].filter(([, one]) => one.enabled && assistants.get(one.assistant)?.enabled));
}
