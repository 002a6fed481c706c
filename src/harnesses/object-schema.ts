import { isObject } from "../system/json.ts";

/** Harnesses take only schemas of objects, so any other becomes that of one member. */
export function asObjectSchema(schema: object): object {
  const { $schema: _dialect, $defs, definitions, ...rest } = schema as Record<string, unknown>;
  const root =
    rest.type === "object"
      ? rest
      : { type: "object", properties: { value: rest }, required: ["value"], additionalProperties: false };
  return { ...root, $defs, definitions };
}

export function fromObjectSchema(schema: object, reply: unknown): unknown {
  const isWrapped = !("type" in schema && schema.type === "object");
  return isWrapped && isObject(reply) ? reply.value : reply;
}
