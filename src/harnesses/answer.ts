import type { Agent } from "../config/agent.ts";
import type { Usage } from "../queue/bodies.ts";
import { isObject, parseObject } from "../system/json.ts";
import { logPath } from "../system/log.ts";
import type { Exit } from "../system/processes.ts";
import { decodeUtf8 } from "../system/text.ts";
import type { Report } from "./driver.ts";
import { driverOf } from "./drivers.ts";
import { fromObjectSchema, type Reply, replySchemaOf, unfenced } from "./reply.ts";

export interface Answer extends Partial<Omit<Reply, "say">> {
  /** Empty when the agent stays silent. Under a caller's schema it is JSON, not yet checked. */
  text: string;
  /** What else the harness's JSON held. */
  output?: object;
}

/** Why a turn gave no answer. The message never quotes the output. */
export interface TurnFault {
  kind: "unavailable" | "not-started" | "failed";
  message: string;
}

export type Outcome = { usage?: Usage } & (
  | { answer: Answer; fault?: undefined }
  | { answer?: undefined; fault: TurnFault }
);

type Found = Report & { text?: string; output?: object };

/** Finds the answer in what a harness printed. Whatever the harness claims, the reply is checked here. */
export function outcomeOf(agent: Agent, exit: Exit, schema?: object): Outcome {
  const text = decodeUtf8(exit.stdout);
  const found = text === undefined ? { failure: "printed what is not valid UTF-8" } : find(agent, text);
  const { usage, failure, isOutage } = found;
  const seeLog = `see ${logPath(agent.name)}`;
  const failed = (message: string, kind: TurnFault["kind"] = "failed") => ({ usage, fault: { kind, message } });
  if (!exit.started) return failed(`the harness ${exit.error}`, "not-started");
  if (isOutage) return failed(`the harness ${failure}`, "unavailable");
  if (exit.error && !(agent.harness && failure && exit.error.startsWith("exited")))
    return failed(`the harness ${exit.error}`);
  if (failure) return failed(`the harness ${failure}; ${seeLog}`);

  const answer = schema ? underSchema(agent, found, schema) : asReply(agent, found);
  if (answer) return { usage, answer };
  const place = agent.harness ? "" : ` at ${agent.reply?.path || "the top of the output"}`;
  return failed(`assistant reply${place} is missing or does not match bf schema --kind assistant-reply; ${seeLog}`);
}

function find(agent: Agent, text: string): Found {
  const driver = driverOf(agent);
  if (driver) return driver.read(text);
  const output = parseObject(text);
  const usage = typeof output?.total_cost_usd === "number" ? { usd: output.total_cost_usd } : undefined;
  if (output?.is_error === true) return { usage, failure: "reported an error (is_error) in place of an answer" };
  if (!agent.reply) return { usage, text: text.trimEnd() };
  const reply = output && takeAt(output, agent.reply.path);
  const hasMore = agent.reply.path !== "" && Object.keys(output ?? {}).length > 0;
  return { usage, reply, output: hasMore ? output : undefined };
}

function asReply(agent: Agent, { text, reply, output }: Found): Answer | undefined {
  if (text !== undefined) return { text };
  const checked = replySchemaOf(agent).safeParse(reply);
  if (!checked.success) return undefined;
  const { say, ...asked } = checked.data;
  return { text: say?.trim() ? say : "", ...asked, output };
}

function underSchema(agent: Agent, { text, reply, output }: Found, schema: object): Answer {
  if (text !== undefined) return { text: unfenced(text) };
  return { text: JSON.stringify(agent.harness ? fromObjectSchema(schema, reply) : reply) ?? "", output };
}

/** Takes the value at a JSON Pointer out of `root`. An array keeps a null in its place, so indices stay. */
function takeAt(root: object, pointer: string): unknown {
  const steps = pointer.split("/").slice(1);
  const keys = steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const last = keys.pop();
  if (last === undefined) return root;
  const parent = keys.reduce<unknown>(memberOf, root);
  const value = memberOf(parent, last);
  if (Array.isArray(parent) && value !== undefined) parent[Number(last)] = null;
  if (isObject(parent)) delete parent[last];
  return value;
}

function memberOf(container: unknown, key: string): unknown {
  if (Array.isArray(container)) return /^(0|[1-9]\d*)$/.test(key) ? container[Number(key)] : undefined;
  return isObject(container) && Object.hasOwn(container, key) ? container[key] : undefined;
}
