import * as z from "zod";
import { longerThan } from "../system/text.ts";

const MAX_REASON = 280;

// Every member is required and nullable, because strict structured-output modes refuse optional ones.
export const replySchema = z.strictObject({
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
    .describe("Asks for one later run, or null for none."),
});

export type Reply = z.output<typeof replySchema>;

/** It names no dialect, since Claude Code refuses a `$schema` that it does not know. */
export function replyJsonSchema(): object {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(replySchema);
  return schema;
}
