import * as z from "zod";
import type { Check } from "../runtime/output-schema.ts";
import { describe, Failure } from "../system/failure.ts";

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
  /** The checked value, with any defaults and transforms applied. */
  parse(value: unknown): unknown;
}

export function outputSchemaOf(schema: object): OutputSchema {
  if (!("~standard" in schema)) return { json: JSON.parse(JSON.stringify(schema)), parse: (value) => value };
  const standard = schema["~standard"] as Standard;
  return {
    json: jsonSchemaOf(schema, standard),
    check: async (value) => issuesOf(await standard.validate(value)),
    parse(value) {
      const verdict = standard.validate(value);
      if (verdict instanceof Promise) return value;
      if (verdict.issues) throw new Failure(`the answer does not match the schema: ${issuesOf(verdict)}`);
      return verdict.value;
    },
  };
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
