import * as z from "zod";
import { UsageFailure } from "./failure.ts";
import { isObject } from "./json.ts";
import { checkShape } from "./shape.ts";
import { shorten } from "./text.ts";

/** As a model is shown it. It names no dialect, since some CLIs refuse one that they do not know. */
export function inputSchemaOf(input: z.ZodType): { type: "object" } {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: "input" });
  return { ...schema, type: "object" };
}

export function checkArguments<Input>(input: z.ZodType<Input>, given: unknown): Input {
  const checked = checkShape(input, given ?? {});
  if (checked.fault === undefined) return checked.value;
  throw new UsageFailure(`the arguments are ${checked.fault}${aboutUnknown(input, given)}`);
}

function aboutUnknown(input: z.ZodType, given: unknown): string {
  if (input instanceof z.ZodLazy) return aboutUnknown(input.unwrap() as z.ZodType, given);
  if (!(input instanceof z.ZodObject) || !isObject(given)) return "";
  const known = Object.keys(input.shape);
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown === undefined) return "";
  return `; there is no ${shorten(unknown, 64)}, and it takes ${known.join(", ") || "none"}`;
}
