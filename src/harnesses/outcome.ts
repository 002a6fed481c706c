import { decodeUtf8 } from "../system/text.ts";
import type { HarnessExit } from "./driver.ts";
import { driverOf } from "./drivers.ts";
import { faultOf, seeLog } from "./fault.ts";
import type { Outcome, TurnClient, TurnSpec } from "./harness.ts";
import { fromObjectSchema } from "./object-schema.ts";

/** Finds the answer in what a harness printed, or why there is none. */
export function outcomeOf<Answer>(
  { agent, schema }: TurnSpec,
  client: TurnClient<Answer>,
  exit: HarnessExit,
): Outcome<Answer> {
  const driver = driverOf(agent);
  const text = decodeUtf8(exit.stdout);
  const found = text === undefined ? {} : driver.read(text, client);
  const { usage } = found;
  const fault = faultOf(agent, exit, found);
  if (fault) return { usage, fault };
  const failed = (reason: string): Outcome<Answer> => ({
    usage,
    fault: { kind: "failed", message: `${reason}; ${seeLog(agent)}` },
  });
  if (text === undefined) return failed("the harness printed what is not valid UTF-8");

  const reply = driver.can.takeSchema ? fromObjectSchema(schema, found.reply) : found.reply;
  const answer = client.checkReply({ ...found, reply });
  if (answer !== undefined) return { usage, answer };
  const place = agent.reply ? ` at ${agent.reply.path || "the top of the output"}` : "";
  return failed(`assistant reply${place} is missing or does not match bf schema --kind assistant-reply`);
}
