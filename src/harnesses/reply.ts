import * as z from "zod";
import type { Agent } from "../config/agent.ts";
import { longerThan } from "../system/text.ts";

const MAX_REASON = 280;

// Every member is required, because strict structured-output modes refuse optional ones.

const speaking = {
  say: z.string().nullable().describe("The message to deliver, or null to stay silent."),
  wake: z
    .strictObject({
      in: z.int().describe("Seconds from now."),
      reason: z
        .string()
        .refine((reason) => !longerThan(reason, MAX_REASON))
        .meta({ maxLength: MAX_REASON, description: "What the later run should do." }),
    })
    .nullable()
    .describe("Asks for one later run, in place of any that is pending, or null for none."),
};

export const NO_WAKES = "Wakes are off here: leave wake null, and do not promise to check or come back later.";

// It still takes a request, so that the answer is not lost over one, and the person can be told that it was not set.
const withoutWake = {
  wake: speaking.wake.describe(NO_WAKES),
};

const learning = {
  feedback: z
    .array(
      z.strictObject({
        topic: z.string().describe("A short slug such as no-emoji. Reuse a listed topic whenever one fits."),
        principle: z.string().describe("The rule that the owner wants, as one imperative sentence."),
        stance: z
          .enum(["supports", "opposes"])
          .describe("Towards the topic's listed principle; supports if it has none."),
        quote: z.string().describe("The owner's exact words, from the message being answered."),
      }),
    )
    .describe("Lasting preferences that the owner has just expressed. Usually empty."),
  applied: z
    .array(z.strictObject({ preference: z.string().describe("Its id."), result: z.enum(["applied", "violated"]) }))
    .describe("The listed preferences that this answer followed, or that the owner says were broken."),
};

const reminding = {
  remind: z
    .array(
      z.strictObject({
        at: z.string().describe("ISO 8601. Without an offset, it is in the context's timezone."),
        text: z.string().describe("What the owner will read then."),
      }),
    )
    .describe("Reminders to send later, as they are. Usually empty."),
  unremind: z.array(z.string()).describe("The ids of pending reminders to drop."),
};

export type Reply = z.output<z.ZodObject<typeof speaking>> &
  Partial<z.output<z.ZodObject<typeof learning & typeof reminding>>>;

/** The settings that add members to a reply. */
export type ReplyOptions = Partial<Pick<Agent, "harness" | "learn" | "reminders" | "wake">>;

const schemas = new Map<string, z.ZodType<Reply>>();

export function replySchemaOf({ harness, learn, reminders, wake }: ReplyOptions): z.ZodType<Reply> {
  // A `command` may read the published schema from a file, and so is told in its context.
  const lacksWake = harness !== undefined && !wake;
  const members = { ...speaking, ...(lacksWake && withoutWake), ...(learn && learning), ...(reminders && reminding) };
  const key = [lacksWake, ...Object.keys(members)].join();
  const schema = schemas.get(key) ?? (z.strictObject(members) as z.ZodType<Reply>);
  schemas.set(key, schema);
  return schema;
}

const jsonSchemas = new Map<z.ZodType, object>();

/** It names no dialect, since Claude Code refuses a `$schema` that it does not know. */
export function replyJsonSchema(options: ReplyOptions): object {
  const reply = replySchemaOf(options);
  const known = jsonSchemas.get(reply);
  if (known) return known;
  const { $schema: _dialect, ...schema } = z.toJSONSchema(reply);
  jsonSchemas.set(reply, schema);
  return schema;
}
