import * as z from "zod";
import { attachmentSchema } from "../queue/message.ts";
import type { Point } from "./points.ts";

const decision = <Kind extends string, Value extends z.ZodType>(kind: Kind, value: Value) =>
  z.strictObject({ decision: z.literal(kind), value });

const guarded = z.union([z.string(), decision("reject", z.string().min(1))]);
const message = z.object({
  role: z.enum(["user", "assistant"]),
  text: z.string(),
  sender: z.string().default(""),
  time: z.string().default(""),
  attachments: z.array(attachmentSchema).optional(),
});
const args = z.record(z.string(), z.unknown()).refine((value) => !("decision" in value));
const model = z.string().regex(/^[^\s-]\S*$/);

/** What a hook may answer at each point. */
export const ANSWERS = {
  "guard.onInput": guarded,
  "guard.onOutput": guarded,
  "memory.keep": z.array(message),
  "memory.summarize": z.string().min(1),
  "context.build": z.strictObject({ system: z.string().optional(), prompt: z.string().min(1).optional() }),
  "model.choose": model,
  "tools.before": z.union([
    decision("deny", z.string().default("A hook denied this call.")),
    decision("ask", z.string().min(1).default("A hook wants this call checked.")),
    z.strictObject({ name: z.string().optional(), args }).transform((call) => ({ args: call.args })),
    args.transform((edited) => ({ args: edited })),
  ]),
  "tools.after": z.string(),
  "stop.done": z.union([z.string(), decision("done", z.string().optional()), decision("askAgain", z.string().min(1))]),
  "errors.on": z.union([
    decision("retry", z.number().min(0).max(86_400).default(0)),
    decision("switch", model),
    decision("escalate", z.undefined().optional()),
  ]),
} satisfies Record<Point, z.ZodType>;

export type AnswerAt<At extends Point> = z.output<(typeof ANSWERS)[At]>;
