import type { Job } from "../../queue/jobs.ts";
import { parseJson } from "../../system/json.ts";
import { shorten } from "../../system/text.ts";

/** Gives what is wrong with a value, if anything is. */
export type Check = (value: unknown) => Promise<string | undefined>;

/** By job id. A Zod schema can demand more than its JSON Schema says, but only the calling process has it. */
export const ownChecks = new Map<string, Check>();

/** How an answer fails the schema of its call, in words for the agent. */
export async function violationOf({ id, request: { schema } }: Job, text: string): Promise<string | undefined> {
  if (!schema) return undefined;
  const json = parseJson(text);
  if (json.fault !== undefined) return `it is ${json.fault}`;
  const violation = await (ownChecks.get(id)?.(json.value) ?? checkJsonSchema(schema, json.value));
  return violation && shorten(violation, 2000);
}

async function checkJsonSchema(schema: object, value: unknown): Promise<string | undefined> {
  const { Validator } = await import("@cfworker/json-schema");
  const { errors } = new Validator(structuredClone(schema), "2019-09", false).validate(value);
  return errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`).join(" ") || undefined;
}
