import * as z from "zod";
import type { Check } from "../runtime/runs/output-schema.ts";
import { describe, Failure } from "../system/failure.ts";
import { isObject } from "../system/json.ts";

/** The part of Standard Schema that Zod implements and we use. */
interface Standard {
  validate(value: unknown): Verdict | Promise<Verdict>;
  jsonSchema?: { input(options: { target: string }): object };
}

interface Verdict {
  value?: unknown;
  issues?: { message: string; path?: unknown[] }[];
}

/** A call's schema, whichever way it was written. */
export interface OutputSchema {
  json: object;
  check?: Check;
  /** The checked value, with any defaults and transforms applied. A promise, if the schema has async parts. */
  parse(value: unknown): unknown;
}

/** Whether this is a Zod schema or could be a JSON Schema. A bare shape, without its `z.object`, is neither. */
export function isSchema(value: unknown): value is object {
  return isStandard(value) || (isObject(value) && !Object.values(value).some(isStandard));
}

function isStandard(value: unknown): value is { "~standard": Standard } {
  return value instanceof Object && "~standard" in value;
}

export function outputSchemaOf(schema: object): OutputSchema {
  if (!isStandard(schema)) return { json: JSON.parse(JSON.stringify(schema)), parse: (value) => value };
  const standard = schema["~standard"];
  return {
    json: jsonSchemaOf(schema, standard),
    check: async (value) => issuesOf(await standard.validate(value)),
    parse(value) {
      const verdict = standard.validate(value);
      return verdict instanceof Promise ? verdict.then(acceptedValue) : acceptedValue(verdict);
    },
  };
}

function acceptedValue(verdict: Verdict): unknown {
  if (verdict.issues) throw new Failure(`the answer does not match the schema: ${issuesOf(verdict)}`);
  return verdict.value;
}

function jsonSchemaOf(schema: object, { jsonSchema }: Standard): object {
  try {
    const json =
      jsonSchema?.input({ target: "draft-07" }) ??
      z.toJSONSchema(schema as z.ZodType, { io: "input", target: "draft-7" });
    return JSON.parse(JSON.stringify(json));
  } catch (error) {
    throw new Failure(`schema has no JSON Schema form (${describe(error)}); use Zod 4, or give a JSON Schema`);
  }
}

function issuesOf({ issues }: Verdict): string | undefined {
  return issues?.map(({ path = [], message }) => `${path.join(".") || "the value"}: ${message}`).join("; ");
}
