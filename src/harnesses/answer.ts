import type { Agent } from "../config/agent.ts";
import type { Usage } from "../queue/bodies.ts";
import { isObject, parseObject } from "../system/json.ts";
import { decodeUtf8 } from "../system/text.ts";
import type { Report } from "./driver.ts";
import { claudeReport } from "./drivers/claude-output.ts";
import { driverOf } from "./drivers.ts";
import { faultOf, seeLog, type TurnFault } from "./fault.ts";
import type { HarnessExit } from "./harness.ts";
import { jsonValuesIn } from "./output.ts";
import { fromObjectSchema, type Reply, replySchemaOf, unfenced } from "./reply.ts";

export interface Answer extends Partial<Omit<Reply, "say">> {
  /** Empty when the agent stays silent. Under a caller's schema it is JSON, not yet checked. */
  text: string;
  /** What else the harness's JSON held. */
  output?: object;
}

export type Outcome = { usage?: Usage } & (
  | { answer: Answer; fault?: undefined }
  | { answer?: undefined; fault: TurnFault }
);

type Found = Report & { text?: string; output?: object };

/** Finds the answer in what a harness printed. Whatever the harness claims, the reply is checked here. */
export function outcomeOf(agent: Agent, exit: HarnessExit, schema?: object): Outcome {
  const text = decodeUtf8(exit.stdout);
  const found: Found = text === undefined ? {} : find(agent, text, schema);
  const { usage } = found;
  const fault = faultOf(agent, exit, found);
  if (fault) return { usage, fault };
  const failed = (reason: string): Outcome => ({
    usage,
    fault: { kind: "failed", message: `${reason}; ${seeLog(agent)}` },
  });
  if (text === undefined) return failed("the harness printed what is not valid UTF-8");

  const answer = schema ? underSchema(agent, found, schema) : asReply(agent, found);
  if (answer) return { usage, answer };
  const place = agent.harness ? "" : ` at ${agent.reply?.path || "the top of the output"}`;
  return failed(`assistant reply${place} is missing or does not match bf schema --kind assistant-reply`);
}

function find(agent: Agent, text: string, schema?: object): Found {
  const driver = driverOf(agent);
  if (driver) return driver.read(text);
  const outputs = (agent.reply ? jsonValuesIn(text) : [parseObject(text)]).filter(isObject);
  const failure = outputs.find((output) => output.is_error === true);
  if (failure) return { error: { words: "" }, ...claudeReport(failure), usage: costOf(failure) };
  if (!agent.reply) return { usage: costOf(outputs[0]), text: text.trimEnd() };

  const { path } = agent.reply;
  const candidates = outputs.map((output) => replyIn(output, path));
  const valid = candidates.filter((found) => (schema ? found.reply !== undefined : asReply(agent, found)));
  // Of two replies, nothing tells which was meant.
  const [only, another] = valid;
  return only && !another ? only : { usage: candidates.at(-1)?.usage };
}

function replyIn(output: Record<string, unknown>, path: string): Found {
  const usage = costOf(output);
  const reply = takeAt(output, path);
  const hasMore = path !== "" && Object.keys(output).length > 0;
  return { usage, reply, output: hasMore ? output : undefined };
}

function costOf(output?: Record<string, unknown>): Usage | undefined {
  return typeof output?.total_cost_usd === "number" ? { usd: output.total_cost_usd } : undefined;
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
