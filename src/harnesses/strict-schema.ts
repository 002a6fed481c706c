import { isObject } from "../system/json.ts";

const KEYWORDS = new Set([
  ...["type", "title", "description", "enum", "const", "anyOf", "$ref", "$defs"],
  ...["properties", "required", "additionalProperties", "items", "minItems", "maxItems"],
  ...["minLength", "maxLength", "minimum", "maximum"],
]);

const MAX_DEPTH = 10;

/** Whether OpenAI's strict structured output surely takes a JSON Schema. In doubt it is no. */
export function isStrictSchema(schema: unknown): boolean {
  return isObject(schema) && schema.anyOf === undefined && isStrict(schema, MAX_DEPTH);
}

function isStrict(schema: unknown, depth: number): boolean {
  if (!isObject(schema) || depth === 0) return false;
  const keywords = Object.keys(schema).filter((keyword) => schema[keyword] !== undefined);
  if (!keywords.every((keyword) => KEYWORDS.has(keyword))) return false;
  if (schema.$ref) return keywords.length === 1;
  const types = [schema.type].flat();
  if (!(schema.type || schema.anyOf) || (types.includes("object") && !isClosed(schema))) return false;
  const members = [schema.properties, schema.$defs, schema.anyOf].flatMap((group) => Object.values(group ?? {}));
  if (types.includes("array")) members.push(schema.items);
  return members.every((member) => isStrict(member, depth - 1));
}

/** Every member is required, and no other is allowed. */
function isClosed({ properties, required, additionalProperties }: Record<string, unknown>): boolean {
  if (!isObject(properties) || !Array.isArray(required) || additionalProperties !== false) return false;
  return Object.keys(properties).every((name) => required.includes(name));
}
