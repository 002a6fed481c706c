import { decodeUtf8 } from "../system/text.ts";
import type { HarnessExit, LiveOutput } from "./driver.ts";
import { driverOf } from "./drivers.ts";
import { faultOf, seeLog } from "./fault.ts";
import type { Outcome, TurnClient, TurnSpec, UncheckedReply } from "./harness.ts";
import { fromObjectSchema } from "./object-schema.ts";

/** Finds the answer in what a harness printed, or why there is none. */
export function readOutcome<Answer>(spec: TurnSpec, client: TurnClient<Answer>, exit: HarnessExit): Outcome<Answer> {
  const text = decodeUtf8(exit.stdout);
  if (text !== undefined) return outcomeOf(spec, client, exit, driverOf(spec.agent).read?.(text, client) ?? {});
  const message = `the harness printed what is not valid UTF-8; ${seeLog(spec.agent)}`;
  return { fault: faultOf(spec.agent, exit, {}) ?? { kind: "failed", message } };
}

export function outcomeOf<Answer>(
  { agent, schema }: TurnSpec,
  client: TurnClient<Answer>,
  exit: HarnessExit,
  found: LiveOutput,
): Outcome<Answer> {
  const { usage } = found;
  const fault = faultOf(agent, exit, found);
  if (fault) return { usage, fault };

  const { takeSchema } = driverOf(agent).can;
  const check = (one: UncheckedReply) =>
    client.checkReply({ ...one, reply: takeSchema ? fromObjectSchema(schema, one.reply) : one.reply });
  const answer = check(found);
  const earlier = found.earlier?.flatMap((reply) => check({ reply }) ?? []);
  if (answer !== undefined) return { usage, answer, earlier };
  return { usage, fault: { kind: "failed", message: `${describeBadReply(agent)}; ${seeLog(agent)}` } };
}

/** Only whoever wrote a `command` has a use for the schema. */
function describeBadReply({ harness, reply }: TurnSpec["agent"]): string {
  if (harness) return "the model's reply is missing, or is not in the form that was asked for";
  const place = reply ? ` at ${reply.path || "the top of the output"}` : "";
  return `assistant reply${place} is missing or does not match bf schema --kind assistant-reply`;
}
